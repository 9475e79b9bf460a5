"""Kubernetes objects that are added, deleted or edited."""

import re
from collections.abc import Iterator

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.daemons import Daemon
from gpu_platform.core.objects import OUR_LABELS
from gpu_platform.core.source import KeyPath, dotted
from gpu_platform.review.impact.effects import NO_POD_CHANGES, PODS_RESTART
from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, RESTART, Change, unclassified
from gpu_platform.review.impact.service_values import CLASS_REMOVED
from gpu_platform.review.impact.sides import Sides, differing

_WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet")
# The kinds that no pod template depends on, each with the id of its changes.
_PASSIVE = {
    "Queue": "queue",
    "Namespace": "namespace",
    "Service": "service",
    "ResourceClaimTemplate": "claim-template",
    "RuntimeClass": "runtime-class",
    **dict.fromkeys(("StorageClass", "PersistentVolume", "PersistentVolumeClaim"), "storage"),
    **dict.fromkeys(("ServiceMonitor", "PodMonitor"), "scraping"),
    "PrometheusRule": "alerts",
    **dict.fromkeys(("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"), "permissions"),
    "NetworkPolicy": "permissions",
}
_LOST_WITH = {
    "Queue": ("queue-removed", "Its Jobs are left with no queue, and are never scheduled again."),
    "StorageClass": ("storage-removed", CLASS_REMOVED),
    "PersistentVolume": ("storage-removed", "Its claim loses it. A retained volume's files stay on the server."),
    "PersistentVolumeClaim": ("storage-removed", "Pods can no longer mount it. Retained files stay on the server."),
    "Namespace": ("namespace-removed", "Everything in it is deleted."),
}
_SOURCE_OF_VOLUME = (("spec", "nfs", "server"), ("spec", "nfs", "path"), ("spec", "csi", "volumeHandle"))
_FIXED_IN_CLAIM = [("spec", key) for key in ("accessModes", "storageClassName", "volumeName", "volumeMode")]
_QUEUE_EDITED = "Running jobs stay, unless the scheduler reclaims what is now above the queue's share."
_SET_BY_THE_CLUSTER = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
_CONTENT_HASH = re.compile(r"-[0-9a-f]{10}$")


def object_changes(sides: Sides) -> Iterator[Change]:
    before, after = ({_identity(found): found for found in plan.objects} for plan in (sides.old, sides.new))
    for identity in sorted({*before, *after}):
        old, new = before.get(identity), after.get(identity)
        if old and new:
            yield from _edit(sides, old, new)
        elif old:
            yield deletion(sides, old)
        elif new and (kind := _kind_of(sides, new)):
            yield Change(kind, NONE, f"{_title(new)} is added", NO_POD_CHANGES, at=new.source)
        elif new:
            yield unclassified(f"{new.title} is added", sides.kept, new.source)


def _title(found: KubeObject) -> str:
    return _CONTENT_HASH.sub("", found.title) if found.kind in ("ConfigMap", "PersistentVolume") else found.title


def _identity(found: KubeObject) -> tuple[str, ...]:
    """An object that is named by its content stays the same one when that changes."""
    return _title(found), found.group, found.namespace or ""


def _kind_of(sides: Sides, found: KubeObject) -> str | None:
    """The id of this object's changes; None when no rule knows what reads it."""
    ours = OUR_LABELS.items() <= found.labels.items()
    daemons = (*sides.old.daemons, *sides.new.daemons)
    if found.kind in _WORKLOADS:
        return "platform-pods" if ours or any(one.origin == found.title for one in daemons) else None
    if found.kind == "ConfigMap":
        read = any(one.config and one.config.name.text == found.name for one in daemons)
        return "config" if ours or read else None
    return _PASSIVE.get(found.kind)


def deletion(sides: Sides, old: KubeObject) -> Change:
    kind, summary = _kind_of(sides, old), f"{_title(old)} is deleted"
    if old.patch or old.retained:
        return _abandoned(old, kind or "retained")
    if kind is None:
        return unclassified(summary, sides.kept, None)
    if old.kind in _LOST_WITH:
        return Change(_LOST_WITH[old.kind][0], DATA_LOSS, summary, _LOST_WITH[old.kind][1])
    if old.kind in _WORKLOADS:
        return Change(kind, RESTART, summary, "Its pods are deleted.")
    if old.kind == "ResourceClaimTemplate":
        return Change(kind, NONE, summary, "Running pods keep their claims, but new pods that name it stay Pending.")
    return Change(kind, NONE, summary, NO_POD_CHANGES)


def _abandoned(old: KubeObject, kind: str) -> Change:
    return Change(kind, NONE, f"{old.title} leaves the stack", "It stays in the cluster.")


def _edit(sides: Sides, old: KubeObject, new: KubeObject) -> Iterator[Change]:
    paths = [path for path in differing(old.body, new.body) if _is_intent(path)]
    if not paths:
        return
    kind, summary = _kind_of(sides, new), f"{_title(new)} changes"
    at, keys = new.locate(paths[0]), tuple(map(dotted, paths))
    if kind is None:
        yield unclassified(summary, sides.kept, at, keys)
    elif new.kind == "PersistentVolume" and any(path in _SOURCE_OF_VOLUME for path in paths):
        reason = "The volume is replaced by another folder. Retained files stay in the old one."
        yield Change("storage-replaced", DATA_LOSS, summary, reason, at=at, keys=keys)
    elif new.kind == "PersistentVolumeClaim" and any(path[:2] in _FIXED_IN_CLAIM for path in paths):
        reason = "The claim is deleted and made again, which waits until every pod that mounts it has stopped."
        yield Change("storage-replaced", EVICT, summary, reason, at=at, keys=keys)
    elif new.kind == "Queue":
        yield Change(kind, NONE, summary, _QUEUE_EDITED, at=at, keys=keys)
    elif new.kind in _WORKLOADS and any(path[:2] == ("spec", "template") for path in paths):

        def its_own(daemon: Daemon) -> bool:
            return daemon.origin == new.title

        yield Change(kind, RESTART, summary, PODS_RESTART, sides.running(its_own) or (), at, keys)
    else:
        renamed = "What that does to its users is listed by itself." if old.name != new.name else NO_POD_CHANGES
        yield Change(kind, NONE, summary, renamed, at=at, keys=keys)


def _is_intent(path: KeyPath) -> bool:
    return path[0] != "status" and not (path[0] == "metadata" and path[-1] in _SET_BY_THE_CLUSTER)
