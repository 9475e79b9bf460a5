import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.dra.desired import DraPlan


class DraDriver(Component):
    """NVIDIA's DRA driver, and a claim template for one card in each namespace that asks for it."""

    def __init__(self, name: str, plan: DraPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("DraDriver", name, None, opts)
        namespace = self.apply("namespace", plan.namespace)
        self.release = self.install("release", plan.release, after=[namespace])
        homes = {key: self.apply(f"namespace-{key}", home) for key, home in plan.claim_namespaces.items()}
        for key, template in plan.claim_templates.items():
            self.apply(f"claim-template-{key}", template, after=[homes.get(key)])
        self.register_outputs({"namespace": plan.namespace.name, "version": plan.release.version})
