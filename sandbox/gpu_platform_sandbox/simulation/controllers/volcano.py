"""What Volcano's programs do when they start. Its scheduling and its webhooks' rules are not imitated."""

import base64

from gpu_platform_sandbox.data import dig, name_of, namespace_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.roles import Role

_CA_BUNDLE = base64.b64encode(b"simulated").decode()


def reconcile(cluster: Cluster) -> None:
    for pod in cluster.running(Role.VOLCANO_ADMISSION):
        _publish_certificate(cluster, namespace_of(pod))
    if cluster.running(Role.VOLCANO_SCHEDULER) and cluster.serves(kinds.QUEUE):
        for name in ("root", "default"):
            if not cluster.get(kinds.QUEUE, name):
                spec = {"weight": 1, "reclaimable": name != "root"}
                cluster.create(kinds.QUEUE, kinds.QUEUE.new(name, spec=spec), "vc-scheduler")
    for queue in cluster.all(kinds.QUEUE) if cluster.running(Role.VOLCANO_CONTROLLERS) else ():
        if name_of(queue) != "root" and not dig(queue, "spec", "parent"):
            cluster.patch(kinds.QUEUE, queue, {"spec": {"parent": "root"}}, "vc-controller-manager", guarded=True)
        if not dig(queue, "status", "state"):
            cluster.patch(kinds.QUEUE, queue, {"status": {"state": "Open"}}, "vc-controller-manager")


def _publish_certificate(cluster: Cluster, namespace: str) -> None:
    for kind in kinds.WEBHOOKS:
        for config in cluster.all(kind):
            hooks = config.get("webhooks", [])
            ours = all(dig(hook, "clientConfig", "service", "namespace") == namespace for hook in hooks)
            if ours and not all(dig(hook, "clientConfig", "caBundle") for hook in hooks):
                trusted = [hook | {"clientConfig": hook["clientConfig"] | {"caBundle": _CA_BUNDLE}} for hook in hooks]
                cluster.patch(kind, config, {"webhooks": trusted}, "vc-webhook-manager", guarded=True)
