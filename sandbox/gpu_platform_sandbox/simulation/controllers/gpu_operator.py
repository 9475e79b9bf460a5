"""NVIDIA's GPU Operator: labels GPU nodes, keeps the operands in step with the ClusterPolicy, and reports on them."""

import hashlib
import json

from gpu_platform_sandbox.data import Obj, dig, labels_of, name_of, namespace_of, version_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Kind
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.controllers.operands import DEPLOY, Operands, enabled
from gpu_platform_sandbox.simulation.kubelet import changes
from gpu_platform_sandbox.simulation.pod_status import timestamp
from gpu_platform_sandbox.simulation.programs.mig_manager import LABEL as MIG_CONFIG
from gpu_platform_sandbox.simulation.programs.node_setup import FEATURE
from gpu_platform_sandbox.simulation.roles import Role, roles_of

OPERAND_KINDS = (kinds.RUNTIME_CLASS, kinds.DAEMON_SET, kinds.SERVICE, kinds.SERVICE_MONITOR)

_MANAGER = "gpu-operator"
_HASH = "nvidia.com/last-applied-hash"
_PRESENT = "nvidia.com/gpu.present"
_PCI_LABELS = [f"{FEATURE}/pci-{device}10de.present" for device in ("", "0300_", "0302_")]
_ON_EVERY_GPU_NODE = [
    f"{DEPLOY}.{name}"
    for name in [
        "driver",
        "container-toolkit",
        "device-plugin",
        "gpu-feature-discovery",
        "dcgm",
        "dcgm-exporter",
        "node-status-exporter",
        "operator-validator",
        "client",
    ]
]


def owner_uid(obj: Obj) -> str | None:
    owners = dig(obj, "metadata", "ownerReferences", default=[])
    return next((owner["uid"] for owner in owners if owner["kind"] == "ClusterPolicy"), None)


def reconcile(cluster: Cluster) -> None:
    pods, policies = cluster.running(Role.OPERATOR), cluster.all(kinds.CLUSTER_POLICY)
    if not pods or not policies:
        return
    policy, namespace = policies[0], namespace_of(pods[0])
    spec = policy.get("spec", {})
    gpu_nodes = [labels_of(node) for node in cluster.all(kinds.NODE) if _has_gpu(labels_of(node))]
    monitors = cluster.serves(kinds.SERVICE_MONITOR)
    wanted = Operands(spec, namespace, _os_of(gpu_nodes[0])).objects(monitors) if gpu_nodes else []
    if gpu_nodes:
        _write_operands(cluster, policy, wanted)
    relabelled = False
    for node in cluster.all(kinds.NODE):
        if labels := node_labels(labels_of(node), spec):
            cluster.patch(kinds.NODE, node, {"metadata": {"labels": labels}}, _MANAGER, guarded=True)
            relabelled = True
    waiting = [name_of(obj) for kind, obj in wanted if kind == kinds.DAEMON_SET and not _is_ready(cluster, obj)]
    # From 26.7 a ServiceMonitor that cannot be created is skipped in silence.
    strict = () < version_of(roles_of(pods[0])[Role.OPERATOR]["image"].rpartition(":")[2]) < (26, 7)
    if (
        strict
        and not monitors
        and enabled(spec, "dcgmExporter")
        and dig(spec, "dcgmExporter", "serviceMonitor", "enabled")
    ):
        waiting.append("the ServiceMonitor CRD")
    if relabelled:
        waiting.append("node labels")
    _report(cluster, policy, namespace, *_verdict(cluster, bool(gpu_nodes), waiting))


def _has_gpu(labels: dict[str, str]) -> bool:
    return any(labels.get(key) == "true" for key in _PCI_LABELS)


def _os_of(labels: dict[str, str]) -> str:
    return "".join(labels.get(f"{FEATURE}/system-os_release.{key}", "") for key in ("ID", "VERSION_ID"))


def node_labels(labels: dict[str, str], spec: Obj) -> dict[str, str | None]:
    """The changes to one node's labels. A value that somebody else has set is kept."""
    none = dict.fromkeys([*_ON_EVERY_GPU_NODE, f"{DEPLOY}.mig-manager"])
    if not _has_gpu(labels):
        return changes(labels, none | {_PRESENT: "false"}) if labels.get(_PRESENT) == "true" else {}
    if labels.get(f"{DEPLOY}.operands") == "false":
        return changes(labels, none | {_PRESENT: "true"})
    defaults = dict.fromkeys(_ON_EVERY_GPU_NODE, "true")
    if labels.get("nvidia.com/mig.capable") == "true":
        defaults[f"{DEPLOY}.mig-manager"] = "true"
        if enabled(spec, "migManager") and dig(spec, "migManager", "config", "default") == "all-disabled":
            defaults[MIG_CONFIG] = "all-disabled"
    return changes(labels, {key: value for key, value in defaults.items() if not labels.get(key)} | {_PRESENT: "true"})


def _write_operands(cluster: Cluster, policy: Obj, wanted: list[tuple[Kind, Obj]]) -> None:
    uid = policy["metadata"]["uid"]
    owner = {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "name": name_of(policy), "uid": uid}
    for kind, obj in wanted:
        digest = hashlib.sha256(json.dumps([uid, obj], sort_keys=True).encode()).hexdigest()[:10]
        current = cluster.get(kind, name_of(obj), namespace_of(obj))
        if current and kind == kinds.RUNTIME_CLASS:
            continue
        if dig(current, "metadata", "annotations", _HASH) != digest:
            obj["metadata"].setdefault("annotations", {})[_HASH] = digest
            obj["metadata"]["ownerReferences"] = [owner | {"controller": True}]
            cluster.apply(kind, obj, _MANAGER)
    names = {(kind, name_of(obj)) for kind, obj in wanted}
    for kind in OPERAND_KINDS:
        for obj in cluster.all(kind):
            if owner_uid(obj) == uid and (kind, name_of(obj)) not in names:
                cluster.delete(kind, obj)


def _is_ready(cluster: Cluster, wanted: Obj) -> bool:
    daemons = cluster.get(kinds.DAEMON_SET, name_of(wanted), namespace_of(wanted))
    status = dig(daemons, "status", default={})
    # Counted here, since the DaemonSet's own status lags behind a change of labels.
    pod = dig(daemons, "spec", "template", "spec", default={})
    desired = sum(_reaches(pod, node) for node in cluster.all(kinds.NODE))
    current = status.get("observedGeneration", 0) == dig(daemons, "metadata", "generation")
    done = status.get("numberAvailable", 0) == status.get("updatedNumberScheduled", 0) >= desired
    return bool(current and done and not status.get("numberUnavailable"))


def _reaches(pod: Obj, node: Obj) -> bool:
    if not pod.get("nodeSelector", {}).items() <= labels_of(node).items():
        return False
    taints = [taint for taint in dig(node, "spec", "taints", default=[]) if taint["effect"] != "PreferNoSchedule"]
    return all(any(_tolerates(toleration, taint) for toleration in pod.get("tolerations", ())) for taint in taints)


def _tolerates(toleration: Obj, taint: Obj) -> bool:
    covers = all(toleration.get(field) in (None, "", taint[field]) for field in ("key", "effect"))
    return covers and (toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value"))


def _verdict(cluster: Cluster, has_gpus: bool, waiting: list[str]) -> tuple[str, str]:
    if has_gpus and waiting:
        return "OperandNotReady", f"ClusterPolicy is not ready, waiting for: {', '.join(waiting)}"
    if has_gpus:
        return "Reconciled", "ClusterPolicy is ready as all resources have been successfully reconciled"
    if any(key.startswith(FEATURE) for node in cluster.all(kinds.NODE) for key in labels_of(node)):
        return "NoGPUNodes", "No GPU node found, watching for new nodes to join the cluster."
    return "NFDLabelsMissing", "No NFD labels found, polling for new nodes."


def _report(cluster: Cluster, policy: Obj, namespace: str, reason: str, message: str) -> None:
    if any(condition.get("message") == message for condition in dig(policy, "status", "conditions", default=[])):
        return
    ready = reason != "OperandNotReady"
    said, silent = {"reason": reason, "message": message}, {"reason": "Ready" if ready else "Error", "message": ""}
    conditions = [
        {"type": "Ready", "status": str(ready), "lastTransitionTime": timestamp()} | (said if ready else silent),
        {"type": "Error", "status": str(not ready), "lastTransitionTime": timestamp()} | (silent if ready else said),
    ]
    status = {"state": "ready" if ready else "notReady", "namespace": namespace, "conditions": conditions}
    cluster.patch(kinds.CLUSTER_POLICY, policy, {"status": status}, _MANAGER, guarded=True)
