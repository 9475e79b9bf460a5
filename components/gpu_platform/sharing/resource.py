import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.sharing.desired import SharingPlan


class GpuSharing(Component):
    """The sharing ConfigMaps. An edit makes a new one; whatever names it then rolls, and the old one goes last."""

    def __init__(self, name: str, plan: SharingPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("GpuSharing", name, None, opts)
        namespace = self.apply("namespace", plan.namespace) if plan.namespace else None
        if plan.plugin_config:
            self.apply("plugin-config", plan.plugin_config, after=[namespace])
        if plan.mig_config:
            self.apply("mig-config", plan.mig_config, after=[namespace])
        self.register_outputs({})
