"""What only the cluster can tell, checked before the first resource."""

from collections.abc import Collection

from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.nodes import HOSTNAME_LABEL, Node
from gpu_platform.core.rules import Finding
from gpu_platform.core.source import Source, closest
from gpu_platform.core.versions import parse_version
from gpu_platform.desired import Stack
from gpu_platform.live import LiveCluster
from gpu_platform.review.rulebook import CLUSTER_VERSION, NODE_EMPTY, NODE_NOT_FOUND
from gpu_platform.review.verdict import apply_waivers

# Without the refresh, Pulumi takes our labels off the missing node by a patch, which brings back an empty Node.
_IF_IT_LEFT = "see `kubectl get nodes`; if it has left, remove it here and run `pulumi up --refresh`"


def preflight(stack: Stack, cluster: LiveCluster) -> list[Finding]:
    nodes = [node_from_object(body, Source(cluster.context)) for body in cluster.items("/api/v1/nodes")]
    waivable = version_mismatch(stack, cluster.version()) + empty_nodes(stack, nodes)
    return apply_waivers(waivable, stack.blueprint.waivers)[0] + missing_nodes(stack, nodes)


def version_mismatch(stack: Stack, actual: str) -> list[Finding]:
    declared, minor = stack.site.kubernetes, parse_version(actual)[:2]
    if parse_version(declared)[:2] == minor:
        return []
    message = f"the stack declares Kubernetes {declared}, and the cluster runs {actual}"
    fix = f'set kubernetes: "{".".join(map(str, minor))}", or waive {CLUSTER_VERSION.id} during an upgrade'
    return [CLUSTER_VERSION.finding(stack.site.at("cluster", "kubernetes"), message, fix)]


def _is_empty(node: Node) -> bool:
    return not node.kubelet and HOSTNAME_LABEL not in node.labels


def empty_nodes(stack: Stack, nodes: Collection[Node]) -> list[Finding]:
    return [
        NODE_EMPTY.finding(
            stack.site.at("pools"),
            f"the Node {node.name} has no kubelet, as when a node that had left is removed without --refresh",
            f"kubectl delete node {node.name}",
            node=node.name,
            object=f"Node/{node.name}",
        )
        for node in filter(_is_empty, nodes)
    ]


def missing_nodes(stack: Stack, nodes: Collection[Node]) -> list[Finding]:
    present = {node.name for node in nodes if not _is_empty(node)}
    unclaimed = present - {node for pool in stack.spec.pools.values() for node in pool.nodes}
    return [
        NODE_NOT_FOUND.finding(
            stack.site.at("pools", name, "nodes", index),
            f"the node {node} of pool {name} does not exist in the cluster",
            f"did you mean {guess!r}?" if (guess := closest(node, unclaimed)) else _IF_IT_LEFT,
            node=node,
            pool=name,
        )
        for name, pool in stack.spec.pools.items()
        for index, node in enumerate(pool.nodes)
        if node not in present
    ]
