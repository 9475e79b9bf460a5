"""Programs that act on the whole cluster. Each does nothing unless its own pod is running."""

from collections.abc import Callable

from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.controllers import collector, gpu_operator, nfs, volcano

CONTROLLERS: dict[str, Callable[[Cluster], None]] = {
    "gpu-operator": gpu_operator.reconcile,
    "volcano": volcano.reconcile,
    "nfs": nfs.reconcile,
    "collector": collector.reconcile,
}
