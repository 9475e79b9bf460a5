import asyncio
from typing import cast

import pulumi

from gpu_platform.core.mocked import is_mocked
from gpu_platform.core.resource import Component
from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform.volcano.admission import wait_for_admission
from gpu_platform.volcano.desired import VolcanoPlan

ADMISSION_TIMEOUT_SECONDS = 180


class Volcano(Component):
    """The Volcano release, protected, and its queues."""

    def __init__(self, name: str, plan: VolcanoPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("Volcano", name, None, opts)
        self.namespace = self.apply("namespace", plan.namespace)
        self.release = self.install("release", plan.release, after=[self.namespace])
        # depends_on takes the Output of a resource too, and holds the dependant back until it resolves.
        accepting = cast(pulumi.Resource, self.release.id.apply(lambda _: self._once_accepting(plan)))
        self.queues: dict[str, pulumi.CustomResource] = {}
        for key in _parents_first(plan):
            parent = self.queues.get(plan.queues[key].get("spec", "parent").text)
            self.queues[key] = self.apply(f"queue-{key}", plan.queues[key], after=[self.release, accepting, parent])
        # Without a preview, `destroy` deletes until it meets something protected, and jobs need their queues.
        # Protecting each queue instead would also refuse the removal of one from the stack.
        guard = self.child_options(list(self.queues.values()), protect=plan.release.protected or None)
        pulumi.ComponentResource("gpu-platform:index:QueueGuard", f"{name}-queue-guard", None, guard).register_outputs(
            {}
        )
        self.register_outputs(
            {"namespace": plan.namespace.name, "version": plan.release.version, "queues": list(plan.queues)}
        )

    async def _once_accepting(self, plan: VolcanoPlan) -> pulumi.Resource:
        if not plan.queues or pulumi.runtime.is_dry_run() or is_mocked():
            return self.release
        built_in = [key for key, queue in plan.queues.items() if queue.patch]
        try:
            with LiveCluster(plan.context) as cluster:
                obstacle = await asyncio.to_thread(wait_for_admission, cluster, built_in, ADMISSION_TIMEOUT_SECONDS)
        except ClusterError as error:
            # In another program the provider may reach the cluster by a kubeconfig that we cannot see.
            pulumi.log.warn(f"the queues are applied without waiting for Volcano's webhook: {error}", self)
            return self.release
        if obstacle:
            raise pulumi.RunError(
                f"Volcano did not accept queues within {ADMISSION_TIMEOUT_SECONDS} s: {obstacle}\n"
                f"See `kubectl get pods -n {plan.namespace.name}`, then run `pulumi up` again."
            )
        return self.release


def _parents_first(plan: VolcanoPlan) -> list[str]:
    """The webhook refuses a queue whose parent is missing, and the deletion of one that has children."""

    def depth(key: str) -> int:
        above: set[str] = set()
        while key in plan.queues and key not in above:
            above.add(key)
            key = plan.queues[key].get("spec", "parent").text
        return len(above)

    return sorted(plan.queues, key=depth)
