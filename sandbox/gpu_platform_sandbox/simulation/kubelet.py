"""Makes the cluster agree with the model of one node."""

import time
from collections.abc import Mapping

from gpu_platform_sandbox.data import DOMAIN, Obj, dig, labels_of, name_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.host import Effects, Host
from gpu_platform_sandbox.simulation.node_model import NodeState, limits_of, quantity, run_node
from gpu_platform_sandbox.simulation.pod_status import pod_status, reported_state
from gpu_platform_sandbox.simulation.programs.dra import DRIVER
from gpu_platform_sandbox.simulation.roles import Role

ADVERTISERS = f"{DOMAIN}/advertisers"


def sync_node(cluster: Cluster, host: Host) -> float:
    """Returns the time at which the node will next change by itself."""
    node = cluster.get(kinds.NODE, host.machine.name)
    if node is None:
        return float("inf")
    state = run_node(cluster, host, node, time.monotonic())
    # The node goes first, so that whoever sees a ready pod also sees what it did.
    _write_resources(cluster, host, node, state.effects)
    _write_metadata(cluster, host, node, state)
    _write_devices(cluster, node, state.effects.devices)
    _evict_for_new_driver(cluster, host, state)
    for pod, outcome in state.pods:
        if reported_state(pod) != outcome:
            cluster.patch(kinds.POD, pod, {"status": pod_status(pod, outcome)}, "kubelet")
    for pod in cluster.pods_on(host.machine.name):
        if pod["metadata"].get("deletionGracePeriodSeconds"):
            cluster.delete(kinds.POD, pod)
    return state.next_change


def changes(current: Mapping[str, str], wanted: Mapping[str, str | None]) -> dict[str, str | None]:
    return {key: value for key, value in wanted.items() if current.get(key) != value}


def _write_resources(cluster: Cluster, host: Host, node: Obj, effects: Effects) -> None:
    host.resources |= effects.resources.keys()
    allocatable = dig(node, "status", "allocatable", default={})
    wanted = {name: effects.resources.get(name, 0) for name in host.resources}
    if any(name not in allocatable or quantity(allocatable[name]) != count for name, count in wanted.items()):
        counts = {name: str(count) for name, count in wanted.items()}
        cluster.patch(kinds.NODE, node, {"status": {"capacity": counts, "allocatable": counts}}, "kubelet")


def _write_metadata(cluster: Cluster, host: Host, node: Obj, state: NodeState) -> None:
    effects = state.effects
    if Role.NFD_WORKER in effects.running and cluster.running(Role.NFD_MASTER):
        host.features |= effects.features
    features = {key: value for labels in host.features.values() for key, value in labels.items()}
    labels = changes(labels_of(node), dict.fromkeys(host.published) | features | effects.labels)
    wanted = {**effects.annotations, ADVERTISERS: ",".join(state.advertisers) or None}
    annotations = changes(dig(node, "metadata", "annotations", default={}), wanted)
    if labels or annotations:
        cluster.patch(kinds.NODE, node, {"metadata": {"labels": labels, "annotations": annotations}}, "node-agents")
    host.published = set(features)


def _write_devices(cluster: Cluster, node: Obj, devices: list[Obj]) -> None:
    name = f"{name_of(node)}-{DRIVER}"
    current = cluster.get(kinds.RESOURCE_SLICE, name)
    if current and not devices:
        cluster.delete(kinds.RESOURCE_SLICE, current)
    elif devices != dig(current, "spec", "devices", default=[]):
        generation = dig(current, "spec", "pool", "generation", default=0) + 1
        pool = {"name": name_of(node), "generation": generation, "resourceSliceCount": 1}
        spec = {"driver": DRIVER, "nodeName": name_of(node), "pool": pool, "devices": devices}
        owner = {"apiVersion": "v1", "kind": "Node", "name": name_of(node), "uid": node["metadata"]["uid"]}
        wanted = kinds.RESOURCE_SLICE.new(name, metadata={"ownerReferences": [owner]}, spec=spec)
        cluster.apply(kinds.RESOURCE_SLICE, wanted, "gpu-kubelet-plugin")


def _evict_for_new_driver(cluster: Cluster, host: Host, state: NodeState) -> None:
    """A kernel module cannot be replaced while it is in use, so the operator removes its users first."""
    driver = state.effects.driver
    if driver and host.loaded_driver not in (None, driver):
        for pod, _ in state.pods:
            if pod["spec"].get("resourceClaims") or any(map(limits_of, pod["spec"]["containers"])):
                cluster.delete(kinds.POD, pod)
    host.loaded_driver = driver or host.loaded_driver
