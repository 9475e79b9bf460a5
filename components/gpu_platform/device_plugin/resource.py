import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.device_plugin.desired import DevicePluginPlan


class DevicePlugins(Component):
    """NVIDIA's device plugin with feature discovery, and AMD's with its node labeller."""

    def __init__(self, name: str, plan: DevicePluginPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("DevicePlugins", name, None, opts)
        runtime_class = self.apply("runtime-class", plan.runtime_class) if plan.runtime_class else None
        versions = {}
        if plan.nvidia:
            namespace = self.apply("nvidia-namespace", plan.nvidia.namespace)
            self.install("nvidia", plan.nvidia.release, after=[namespace, runtime_class])
            versions["nvidiaVersion"] = plan.nvidia.release.version
        if plan.amd:
            namespace = self.apply("amd-namespace", plan.amd.namespace)
            self.install("amd", plan.amd.release, after=[namespace])
            versions["amdVersion"] = plan.amd.release.version
        self.register_outputs(versions)
