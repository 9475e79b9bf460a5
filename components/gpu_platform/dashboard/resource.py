import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.dashboard.desired import DashboardPlan


class VolcanoDashboard(Component):
    """Volcano's web page: read-only, and inside the cluster, unless the plan says otherwise."""

    def __init__(self, name: str, plan: DashboardPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("VolcanoDashboard", name, None, opts)
        namespace = self.apply("namespace", plan.namespace)
        account = self.apply("account", plan.access.account, after=[namespace])
        role = self.apply("role", plan.access.role)
        binding = self.apply("binding", plan.access.binding, after=[account, role])
        self.deployment = self.apply("deployment", plan.deployment, after=[binding])
        self.service = self.apply("service", plan.service, after=[self.deployment])
        self.register_outputs({"namespace": plan.namespace.name, "command": plan.command})
