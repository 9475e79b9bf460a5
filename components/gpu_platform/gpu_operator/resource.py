import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.gpu_operator.desired import OperatorPlan


class GpuOperator(Component):
    """The GPU Operator's release. Helm's wait ends before any GPU is usable; GpuPlatform waits for that."""

    def __init__(self, name: str, plan: OperatorPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("GpuOperator", name, None, opts)
        namespace = self.apply("namespace", plan.namespace)
        self.release = self.install("release", plan.release, after=[namespace])
        self.register_outputs({"namespace": plan.namespace.name, "version": plan.release.version})
