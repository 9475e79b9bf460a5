"""Which planned node each live node is."""

from collections.abc import Iterator

from gpu_platform.core.nodes import Node
from gpu_platform.desired import Stack
from gpu_platform_cli.running.observation import Observation


def members_of(stack: Stack, seen: Observation) -> Iterator[tuple[Node, Node]]:
    """Each live node of a pool with its planned one: by name, or else by a group's selector."""
    named = {node.name: node for node in stack.blueprint.nodes if not node.autoscaled}
    groups = [(pool.spec.selector, pool.nodes[0]) for pool in stack.pools.values() if not pool.spec.nodes]
    for live in seen.nodes.values():
        selecting = [planned for selector, planned in groups if selector.items() <= live.labels.items()]
        selecting.sort(key=lambda planned: planned.pool != live.pool)
        if planned := named.get(live.name) or next(iter(selecting), None):
            yield live, planned
