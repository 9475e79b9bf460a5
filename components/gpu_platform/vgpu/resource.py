from collections.abc import Sequence

import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.vgpu.desired import VgpuPlan


class VgpuPlugin(Component):
    """Volcano's vGPU device plugin. Volcano must depend on `device_config`, which its scheduler reads once.

    `runtime` is what the plugin's pods need on the nodes. It is kept apart from `depends_on`, because whatever the
    protected Volcano release depends on cannot be destroyed either.
    """

    def __init__(
        self,
        name: str,
        plan: VgpuPlan,
        opts: pulumi.ResourceOptions | None = None,
        *,
        runtime: Sequence[pulumi.Resource | None] = (),
    ) -> None:
        super().__init__("VgpuPlugin", name, None, opts)
        self.device_config = self.apply("device-config", plan.device_config)
        node_config = self.apply("node-config", plan.node_config)
        account = self.apply("account", plan.access.account)
        role = self.apply("role", plan.access.role)
        binding = self.apply("binding", plan.access.binding, after=[account, role])
        self.daemon_set = self.apply(
            "daemon-set", plan.daemon_set, after=[self.device_config, node_config, binding, *runtime]
        )
        self.register_outputs({"memoryUnitMiB": plan.factor})
