"""What a list of nodes says about its cluster, and about the nodes that a stack plans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gpu_platform.core.blueprint import Cluster
from gpu_platform.core.nodes import HOSTNAME_LABEL, Node
from gpu_platform.core.versions import parse_version

if TYPE_CHECKING:
    from gpu_platform.core.pools import PoolSpec

# For each distribution: a mark in the kubelet's version, and the prefixes of labels and annotations that it writes.
_DISTRIBUTIONS = {
    "rke2": ("+rke2", ("rke2.io/",)),
    "k3s": ("+k3s", ("k3s.io/",)),
    "k0s": ("+k0s", ("node.k0sproject.io/",)),
    "microk8s": (None, ("microk8s.io/", "node.kubernetes.io/microk8s-")),
    "ack": ("-aliyun", ("ack.aliyun.com", "alibabacloud.com/nodepool-id", "aliyun.accelerator/")),
    "kubeadm": (None, ("kubeadm.alpha.kubernetes.io/",)),
}
# The platform rewrites these, so what a node carries today says nothing about the plan.
_PLANNED_LABELS = ("nvidia.com/", "gpu-platform/", "volcano.sh/")


def infer_cluster(nodes: Sequence[Node]) -> Cluster:
    """The version and the distribution, each None where the nodes do not show it."""
    if not nodes:
        return Cluster()
    # No kubelet may be newer than the API server, so the newest is the nearest to it.
    newest = max(nodes, key=lambda node: parse_version(node.kubelet))
    version = parse_version(newest.kubelet)[:3]
    return Cluster(
        locate=lambda _: newest.source,
        kubernetes=".".join(map(str, version)) if len(version) > 1 else None,
        distribution=_distribution(nodes),
    )


def _distribution(nodes: Sequence[Node]) -> str | None:
    kubelets = {node.kubelet or "" for node in nodes}
    keys = {key for node in nodes for key in (*node.labels, *node.annotations)}
    for name, (mark, prefixes) in _DISTRIBUTIONS.items():
        if (mark and any(mark in kubelet for kubelet in kubelets)) or any(key.startswith(prefixes) for key in keys):
            return name
    return None


def with_observed(planned: Sequence[Node], observed: Sequence[Node], pools: Mapping[str, "PoolSpec"]) -> list[Node]:
    """A stack's nodes with what a node list adds to them, then the listed nodes that are in no pool.

    An autoscaled pool keeps its planned size.
    """
    unclaimed = {node.name: node for node in observed}
    named = [_informed(node, unclaimed.pop(node.name, None)) for node in planned if not node.autoscaled]
    groups = []
    for group in (node for node in planned if node.autoscaled):
        wanted = pools[group.pool or ""].selector.items()
        members = [unclaimed.pop(name) for name, node in list(unclaimed.items()) if wanted <= node.labels.items()]
        groups.append(_informed(group, members[0] if members else None))
    return [*sorted([*named, *groups], key=lambda node: node.pool or ""), *unclaimed.values()]


def _informed(planned: Node, seen: Node | None) -> Node:
    if seen is None:
        return planned
    labels = {key: value for key, value in seen.labels.items() if not key.startswith(_PLANNED_LABELS)}
    if planned.autoscaled:
        labels.pop(HOSTNAME_LABEL, None)
    return replace(
        planned,
        labels={**labels, **planned.labels},
        annotations={**seen.annotations, **planned.annotations},
        taints=planned.taints if planned.autoscaled else tuple(dict.fromkeys((*planned.taints, *seen.taints))),
        allocatable={name: amount for name, amount in seen.allocatable.items() if "/" not in name},
        os=seen.os or planned.os,
        runtime=seen.runtime,
        kubelet=seen.kubelet,
    )
