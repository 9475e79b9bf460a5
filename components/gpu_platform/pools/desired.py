"""Pools as nodes and node labels."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from gpu_platform.core.nodes import HOST_MIG_LAYOUT, HOSTNAME_LABEL, POOL_LABEL, SHARING_LABEL, Node
from gpu_platform.core.pools import Mig, PoolSpec
from gpu_platform.core.site import Site

Labels = Mapping[str, str]
LabelsOf = Callable[[str, PoolSpec], Labels]


class PoolPlan(NamedTuple):
    spec: PoolSpec
    labels: Labels
    kept_labels: Labels  # These stay when a node leaves the stack, because it has no GPUs without them.
    nodes: tuple[Node, ...]


def plan_pools(site: Site, labels_of: LabelsOf, kept_labels_of: LabelsOf = lambda *_: {}) -> dict[str, PoolPlan]:
    plans = {}
    for name, pool in site.pools.items():
        labels = {POOL_LABEL: name, SHARING_LABEL: pool.mode, **labels_of(name, pool)}
        kept = kept_labels_of(name, pool)
        plans[name] = PoolPlan(pool, labels, kept, tuple(_nodes(site, name, pool, {**labels, **kept})))
    return plans


def _nodes(site: Site, name: str, pool: PoolSpec, ours: Labels) -> Iterator[Node]:
    card, taints = pool.card, pool.node_taints
    labels = {"kubernetes.io/os": "linux", "kubernetes.io/arch": card.arch, **pool.selector, **ours}
    sharing_line = site.at("pools", name, "sharing").line
    annotations = {}
    if isinstance(pool.sharing, Mig):
        annotations[HOST_MIG_LAYOUT] = ",".join(
            f"{key}={count}" for key, count in sorted(pool.sharing.profiles.items())
        )
    for node_name in sorted(pool.nodes) or [""]:
        yield Node(
            # No real node can have a name with a star, so a group never collides with a named node.
            name=node_name or f"{name}-*",
            source=site.at("pools", name),
            labels={**labels, HOSTNAME_LABEL: node_name} if node_name else labels,
            card=card,
            gpus=pool.gpus_per_node,
            taints=taints,
            annotations=annotations,
            count=1 if node_name else pool.size,
            autoscaled=not node_name,
            os=pool.os,
            host_reserve_gib=pool.host_reserve_gib,
            label_sources=dict.fromkeys(ours, sharing_line) if sharing_line else None,
        )
