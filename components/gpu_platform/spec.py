"""The whole stack spec: what a user writes under `gpu-platform:spec`."""

from typing import Annotated, Literal

from pydantic import Field

from gpu_platform.ack.spec import AckSpec
from gpu_platform.core.model import Model, Whole, matching
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.spec import PoolName, SiteSpec
from gpu_platform.dashboard.spec import DashboardSpec
from gpu_platform.dra.spec import DraSpec
from gpu_platform.hosts.spec import HostsSpec
from gpu_platform.monitoring.spec import MonitoringSpec
from gpu_platform.storage.spec import StorageSpec
from gpu_platform.vgpu.spec import VgpuSpec
from gpu_platform.volcano.spec import VolcanoSpec

ProfileName = Literal["dgx-spark", "generic-nvidia", "ack"]


class OperatorSpec(Model):
    """The GPU Operator."""

    enabled: bool | None = Field(
        None, description="False takes the route without it: the host owns driver and toolkit, and charts the rest."
    )


class ToolkitSpec(Model):
    """The container toolkit, which gives the runtime its `nvidia` handler."""

    owner: Literal["operator", "host", "cloud"] | None = Field(None, description="Who installs it.")


class DevicePluginSpec(Model):
    """The device plugin."""

    owner: Literal["operator", "standalone", "cloud"] | None = Field(None, description="Who runs it.")


class ExporterSpec(Model):
    """dcgm-exporter."""

    owner: Literal["operator", "standalone", "cloud", "none"] | None = Field(None, description="Who runs it.")


class VolcanoSection(VolcanoSpec):
    """Volcano: gang scheduling, queues and a dashboard."""

    dashboard: DashboardSpec = Field(default_factory=DashboardSpec.model_construct)


class WaitSpec(Model):
    """The wait, at the end of `pulumi up`, for the GPUs to be usable."""

    enabled: bool = Field(True, description="False ends the update when Helm does.")
    timeout_seconds: Whole = Field(1800, ge=1, le=86400, description="The default allows for a driver build.")


class WaiverSpec(Model):
    """Accepts the findings of one rule."""

    rule: str = Field(description="The rule's id.")
    reason: Annotated[str, matching(r"\s*\S[\s\S]*", "a reason", "say why the finding is safe here")] = Field(
        description="Why it is safe here."
    )
    pool: PoolName | None = Field(None, description="Only for this pool.")
    object: str | None = Field(None, description="Only for this object, as Kind/name.")


class PlatformSpec(SiteSpec):
    """One environment's GPUs: the hardware, how it is shared, and what runs beside it."""

    profile: ProfileName = Field(description="Sets the defaults, and who owns driver, toolkit, plugin and exporter.")
    pools: dict[PoolName, PoolSpec] = Field(min_length=1, description="The GPU nodes, by pool name.")
    operator: OperatorSpec = Field(default_factory=OperatorSpec.model_construct)
    toolkit: ToolkitSpec = Field(default_factory=ToolkitSpec.model_construct)
    device_plugin: DevicePluginSpec = Field(default_factory=DevicePluginSpec.model_construct)
    exporter: ExporterSpec = Field(default_factory=ExporterSpec.model_construct)
    dra: DraSpec = Field(default_factory=DraSpec.model_construct)
    volcano: VolcanoSection = Field(default_factory=VolcanoSection.model_construct)
    vgpu: VgpuSpec = Field(default_factory=VgpuSpec.model_construct)
    storage: StorageSpec = Field(default_factory=StorageSpec.model_construct)
    monitoring: MonitoringSpec = Field(default_factory=MonitoringSpec.model_construct)
    ack: AckSpec = Field(default_factory=AckSpec.model_construct)
    hosts: HostsSpec = Field(default_factory=HostsSpec.model_construct)
    wait: WaitSpec = Field(default_factory=WaitSpec.model_construct)
    waivers: tuple[WaiverSpec, ...] = Field((), description="Findings that are accepted, each with a reason.")
