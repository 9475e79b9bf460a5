"""A Blueprint together with what follows from it: which programs run where, and what each node advertises."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.nodes import Node

DRA_CLASS = "gpu.nvidia.com"
Capacity = dict[str, dict[str, int]]


class Offer(NamedTuple):
    """One resource, as one node advertises it. DRA devices count under their class name."""

    resource: str
    amount: int
    mode: str  # whole, time-slicing, mps, mig, dra, vgpu or cgpu.
    by: Daemon | None = None  # None when it was observed and not predicted.
    per_container: int | None = None  # A container that asks for more is refused or never placed.
    unit_mib: int | None = None  # For a resource that counts memory.
    note: str = ""  # Shown beside the capacity, and in the stack's outputs.


@dataclass(frozen=True, eq=False)
class Forecast(Blueprint):
    """Its nodes carry the labels that the discovery programs will add."""

    daemons: tuple[Daemon, ...] = ()
    running: Mapping[str, tuple[Daemon, ...]] = field(default_factory=dict)  # By node name.
    offers: Mapping[str, tuple[Offer, ...]] = field(default_factory=dict)  # By node name; absent when not known.
    on_any_gpu_node: tuple[Daemon, ...] = ()  # Those that need no special label: all we can say with no node list.

    def daemons_of(self, *programs: Program) -> list[Daemon]:
        return [daemon for daemon in self.daemons if daemon.program in programs]

    def daemons_on(self, node: Node, *programs: Program) -> list[Daemon]:
        return [daemon for daemon in self.running.get(node.name, ()) if daemon.program in programs]

    def placed(self, *programs: Program) -> Iterator[tuple[Node, Daemon]]:
        """Each GPU node, with each of these programs that reaches it."""
        if self.daemons_of(*programs):
            for node in self.nodes:
                yield from ((node, daemon) for daemon in self.daemons_on(node, *programs) if daemon.serves(node))

    def offers_on(self, node: Node) -> tuple[Offer, ...]:
        return self.offers.get(node.name, ())

    def capacity(self, *, by_pool: bool = True) -> Capacity:
        totals: Capacity = {}
        for node in self.nodes:
            if node.has_gpu or self.offers_on(node):
                group = totals.setdefault((by_pool and node.pool) or node.name, {})
                # Two plugins that register one name replace each other, so the amounts do not add up.
                for resource, amount in {offer.resource: offer.amount for offer in self.offers_on(node)}.items():
                    group[resource] = group.get(resource, 0) + amount * node.count
        return totals

    def total(self, resource: str) -> int:
        return sum(group.get(resource, 0) for group in self.capacity().values())
