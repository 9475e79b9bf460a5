import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.storage.desired import StoragePlan


class SharedStorage(Component):
    """NFS for jobs: a StorageClass, static volumes, or both. Deleting it leaves every file on the server."""

    def __init__(self, name: str, plan: StoragePlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("SharedStorage", name, None, opts)
        homes = {key: self.apply(f"namespace-{key}", home) for key, home in plan.namespaces.items()}
        self.release = plan.release and self.install(
            "release", plan.release, after=[homes.get(plan.release.namespace or "")]
        )
        for key, static in plan.volumes.items():
            volume = self.apply(f"volume-{key}", static.volume)
            self.apply(f"claim-{key}", static.claim, after=[volume, homes.get(static.claim.namespace or "")])
        self.register_outputs({"provisioners": plan.provisioners, "claims": list(plan.volumes)})
