"""Sets of nodes as the bits of an integer, so that a selector costs the same on five nodes as on five thousand."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, islice
from operator import or_
from typing import TypeVar

from gpu_platform.core.catalogue import CARDS, bare_product, find_card
from gpu_platform.core.node_objects import PRODUCT_LABEL
from gpu_platform.core.nodes import Node, Taint
from gpu_platform.core.placement import Placement, Requirement, Toleration
from gpu_platform.review.fit.obstacles import listed
from gpu_platform.review.fit.requests import whole_units

NAME_FIELD = "metadata.name"
NodeSet = int
Key = TypeVar("Key", bound=Hashable)


def union(sets: Iterable[NodeSet]) -> NodeSet:
    return reduce(or_, sets, 0)


def is_planned(node: Node) -> bool:
    """A node of a stack file, of which we know the hardware and our own labels, and no more."""
    return not node.allocatable and not node.kubelet


class NodeIndex:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.all: NodeSet = (1 << len(nodes)) - 1
        self.label_keys = {NAME_FIELD}.union(*(node.labels for node in nodes))
        self.planned = self.split(is_planned).get(True, 0)
        self.autoscaled = self.split(lambda node: node.autoscaled).get(True, 0)
        self.by_pool = self.split(lambda node: node.pool)
        self.by_label = cache(self._by_label)
        self.meeting = cache(self._meeting)
        self.blocking_taints = cache(self._blocking_taints)
        self._ranked = cache(self._rank)
        self._by_taints = self.split(lambda node: node.taints)

    def split(self, key: Callable[[Node], Key]) -> dict[Key, NodeSet]:
        sets: dict[Key, NodeSet] = {}
        for position, node in enumerate(self.nodes):
            found = key(node)
            sets[found] = sets.get(found, 0) | 1 << position
        return sets

    def members(self, nodes: NodeSet) -> Iterator[Node]:
        while nodes:
            lowest = nodes & -nodes
            yield self.nodes[lowest.bit_length() - 1]
            nodes ^= lowest

    def first(self, nodes: NodeSet) -> Node:
        return next(self.members(nodes))

    def samples(self, nodes: NodeSet, most: int = 20) -> list[Node]:
        """One node of each pool, and the first few of those in none."""
        pools = [self.first(members & nodes) for pool, members in self.by_pool.items() if pool and members & nodes]
        return pools + list(islice(self.members(nodes & self.by_pool.get(None, 0)), most))

    def places(self, nodes: NodeSet) -> Iterator[str]:
        """Pools by name, then the nodes that are in none."""
        yield from (pool for pool, members in self.by_pool.items() if pool and members & nodes)
        yield from (node.name for node in self.members(nodes & self.by_pool.get(None, 0)))

    def describe(self, nodes: NodeSet) -> str:
        pools = [f"pool {pool}" for pool, members in self.by_pool.items() if pool and members & nodes]
        loose = nodes & self.by_pool.get(None, 0)
        titles = pools + [node.title for node in islice(self.members(loose), 3)]
        return listed(titles, len(pools) + loose.bit_count())

    def selected(self, placement: Placement) -> NodeSet:
        terms = union(self.meeting_all(term) for term in placement.terms if term) if placement.terms else self.all
        return self.meeting_all(placement.selector) & terms

    def meeting_all(self, requirements: Iterable[Requirement]) -> NodeSet:
        return reduce(lambda nodes, one: nodes & self.meeting(one), requirements, self.all)

    def short_of(self, resource: str, amount: int) -> NodeSet:
        """The nodes that are known to have less cpu or memory than this."""
        sizes, up_to = self._ranked(resource)
        return up_to[bisect_left(sizes, amount)]

    def _by_label(self, key: str) -> dict[str | None, NodeSet]:
        if key not in self.label_keys and not key.startswith("kubernetes.io/"):
            return {None: self.all}
        return self.split(lambda node: _label(node, key))

    def _meeting(self, requirement: Requirement) -> NodeSet:
        by_value = self.by_label(requirement.key)
        if requirement.operator not in ("In", "NotIn"):
            return union(nodes for value, nodes in by_value.items() if requirement.holds(value))
        named = union(by_value.get(value, 0) for value in requirement.values)
        if requirement.operator == "NotIn":
            return self.all & ~named
        if requirement.key == PRODUCT_LABEL:
            # A stack file says A100-80GB, which leaves open whether the label reads SXM4 or PCIe.
            models = set(map(_model, requirement.values))
            named |= self.planned & union(nodes for value, nodes in by_value.items() if _model(value) in models)
        return named

    def _blocking_taints(self, tolerations: tuple[Toleration, ...]) -> dict[Taint, NodeSet]:
        placement = Placement(tolerations=tolerations)
        blocked: dict[Taint, NodeSet] = {}
        for nodes in self._by_taints.values():
            for taint in placement.untolerated(self.first(nodes)):
                blocked[taint] = blocked.get(taint, 0) | nodes
        return blocked

    def _rank(self, resource: str) -> tuple[list[int], list[NodeSet]]:
        by_size = self.split(lambda node: _host_size(node, resource))
        sizes = sorted(filter(None, by_size))
        return sizes, list(accumulate((by_size[size] for size in sizes), or_, initial=0))


def _label(node: Node, key: str) -> str | None:
    if key == NAME_FIELD:
        return node.name
    if key in node.labels or not is_planned(node):
        return node.labels.get(key)
    known_card = node.card if node.card and node.card.name in CARDS else None
    implied = {"os": "linux", "arch": known_card.arch if known_card else None}
    return implied.get(key.removeprefix("kubernetes.io/")) if key.startswith("kubernetes.io/") else None


def _model(label: str | None) -> tuple[str | None, str]:
    """The card that a product label means, and the suffix that sharing gave it."""
    card = find_card(label) if label and label.upper() not in CARDS else None
    return (card.name, label.removeprefix(bare_product(label))) if card and label else (label, "")


def _host_size(node: Node, resource: str) -> int:
    unified = node.card.memory_mib if resource == "memory" and node.card and node.card.unified_memory else None
    return whole_units(resource, node.allocatable.get(resource) or f"{unified or 0}Mi")
