"""The `vgpu` section."""

from pydantic import Field

from gpu_platform.core.model import Model, VersionText, Whole
from gpu_platform.core.versions import VGPU_PLUGIN_VERSION


class VgpuSpec(Model):
    """Settings for all pools with mode vgpu: the plugin has one configuration per cluster."""

    memory_factor: Whole | None = Field(
        None,
        ge=1,
        le=2**20,
        description="MiB per unit of volcano.sh/vgpu-memory. The default follows from the largest node; pin it"
        " once pods depend on it.",
    )
    split_count: Whole = Field(10, ge=1, le=100, description="The most containers that may share one card.")
    version: VersionText = Field(VGPU_PLUGIN_VERSION, description="The tag of the device plugin's image.")
