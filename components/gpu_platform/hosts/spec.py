from typing import Annotated, Literal

from pydantic import Field

from gpu_platform.core.model import Model, Text, VersionText, matching, one_of
from gpu_platform.core.versions import CONTAINER_TOOLKIT_VERSION
from gpu_platform.hosts.eviction import SIGNALS

Signal = Annotated[str, one_of(SIGNALS, "an eviction signal")]
Threshold = Annotated[
    Text,
    matching(r"[0-9]{1,2}(\.[0-9]{1,3})?%|[0-9]{1,15}(k|[MGT]|[KMGT]i)?", "a threshold", "write it like 10% or 2Gi"),
]


class EvictionSpec(Model):
    """The kubelet's hard eviction thresholds, and its memory reserve on unified memory."""

    enabled: bool = Field(True, description="False leaves the kubelet's settings alone.")
    hard: dict[Signal, Threshold] = Field({}, description="By signal. The signals left out keep their defaults.")


class HostsSpec(Model):
    """The files that `render` writes to prepare each pool's hosts."""

    runtime: Literal["containerd", "docker"] = Field("containerd", description="The runtime that the kubelet uses.")
    toolkit_version: VersionText = Field(
        CONTAINER_TOOLKIT_VERSION, description="The container toolkit to install, where the host has none as new."
    )
    eviction: EvictionSpec = Field(default_factory=EvictionSpec.model_construct, description="Eviction thresholds.")
