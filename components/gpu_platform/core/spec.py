"""The parts of the spec that every feature reads."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from gpu_platform.core.model import DnsLabel, Model, ObjectName, Registry, Text, VersionText, matching, one_of
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.versions import CHARTS

Distribution = Literal["kubeadm", "k3s", "rke2", "microk8s", "ack"]
ChartName = Annotated[str, one_of(CHARTS, "a chart that this project installs")]
PoolName = Annotated[
    Text,
    matching(
        r"[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?", "a valid pool name", "use up to 40 lower-case letters, digits and '-'"
    ),
]


class ClusterSpec(Model):
    """The cluster that the stack is for."""

    context: Text = Field(min_length=1, description="The kubeconfig context. No other is ever used.")
    kubernetes: Annotated[
        Text,
        matching(r"v?1\.[0-9]{1,2}(\.[0-9]{1,3}([-+][-+.\w]*)?)?", "a Kubernetes version", 'write it like "1.34"'),
        AfterValidator(lambda version: version.removeprefix("v")),
    ] = Field(description='The version, quoted: "1.34". A preview fails on a cluster of another minor.')
    distribution: Distribution | None = Field(
        None, description="Decides containerd's paths. The profile has a default."
    )


class DriverSpec(Model):
    """The NVIDIA driver."""

    owner: Literal["operator", "host", "cloud"] | None = Field(None, description="Who installs it.")
    version: VersionText | None = Field(None, description="The version to install, or the one that the hosts have.")


class MirrorSpec(Model):
    """Where images and charts come from, when not from upstream."""

    registry: Registry | None = Field(None, description="Replaces the registry host of every image.")
    pull_secrets: tuple[ObjectName, ...] = Field((), description="Existing pull Secrets, in each namespace in use.")
    charts: str | None = Field(None, min_length=1, description="A folder, a chart repository or an oci:// address.")


class ReleaseSpec(Model):
    """A Helm release's identity, to match an existing install."""

    name: DnsLabel | None = Field(None, max_length=53, description="The default is the chart's name.")
    namespace: DnsLabel | None = Field(None, description="Created if it is missing, and never deleted.")


class SiteSpec(Model):
    """The cluster and its hardware: all that one component needs to work alone."""

    cluster: ClusterSpec = Field(description="The cluster that the stack is for.")
    pools: dict[PoolName, PoolSpec] = Field({}, description="The GPU nodes, by pool name.")
    driver: DriverSpec = Field(default_factory=DriverSpec.model_construct, description="The NVIDIA driver.")
    mirror: MirrorSpec = Field(default_factory=MirrorSpec.model_construct, description="Mirrors of images and charts.")
    versions: dict[ChartName, VersionText] = Field(
        {}, description="By chart name. The default is the newest pinned version that suits the cluster."
    )
    releases: dict[ChartName, ReleaseSpec] = Field({}, description="By chart name: its release's name and namespace.")
    values: dict[ChartName, dict[str, Any]] = Field(
        {}, description="By chart name: raw Helm values, merged last and checked like the rest."
    )
