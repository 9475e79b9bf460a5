"""The result of a comparison."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import total_ordering
from typing import NamedTuple

from gpu_platform.core.daemons import Program
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Finding
from gpu_platform.core.source import Source


@total_ordering
class Disruption(Enum):
    """In rising order."""

    NONE = "none"  # No platform pod template changes.
    RESTART = "restart"  # Platform pods restart or stop; GPU workloads keep running.
    EVICT = "evict"  # GPU workloads on those nodes stop.
    DATA_LOSS = "data-loss"  # Users' objects or volumes are deleted.

    def __str__(self) -> str:
        return self.value

    def __lt__(self, other: "Disruption") -> bool:
        return _RISING.index(self) < _RISING.index(other)


_RISING = NONE, RESTART, EVICT, DATA_LOSS = tuple(Disruption)
UNCLASSIFIED = "unclassified"


class Move(NamedTuple):
    """A node before and after, or `count` alike nodes of an autoscaled group. None where it is not in the stack."""

    old: Node | None
    new: Node | None
    size: int = 1

    @property
    def node(self) -> Node:
        """The side that has a real name, if either does."""
        return min(filter(None, (self.new, self.old)), key=lambda node: node.autoscaled)

    @property
    def pools(self) -> set[str]:
        return {node.pool for node in (self.old, self.new) if node and node.pool} or {self.node.name}


class Change(NamedTuple):
    kind: str  # A stable id.
    disruption: Disruption
    summary: str  # What changes. It never quotes a raw value, which could be a secret.
    reason: str  # Why it has this class.
    moves: tuple[Move, ...] = ()
    at: Source | None = None
    keys: tuple[str, ...] = ()  # The values or fields behind it.
    restarts: tuple[Program, ...] = ()

    @property
    def pools(self) -> list[str]:
        return sorted({pool for move in self.moves for pool in move.pools})


class PoolImpact(NamedTuple):
    before: Mapping[str, int]
    after: Mapping[str, int]
    disruption: Disruption
    reasons: tuple[str, ...]  # Of the changes that decide its class.
    moves: tuple[Move, ...]  # The nodes affected.

    @property
    def node_count(self) -> int:
        return sum(move.size for move in self.moves)

    @property
    def node_names(self) -> list[str]:
        """An autoscaled group's nodes have none."""
        return sorted(move.node.name for move in self.moves if not move.node.autoscaled)


class VersionChange(NamedTuple):
    name: str
    before: str | None
    after: str | None


class Impact(NamedTuple):
    pools: Mapping[str, PoolImpact]
    changes: tuple[Change, ...] = ()  # The worst first.
    versions: tuple[VersionChange, ...] = ()
    new_findings: tuple[Finding, ...] = ()
    resolved_findings: tuple[Finding, ...] = ()
    standing_findings: tuple[Finding, ...] = ()  # On both sides.

    @property
    def disruption(self) -> Disruption:
        return worst(change.disruption for change in self.changes)


def worst(levels: Iterable[Disruption]) -> Disruption:
    return max(levels, default=NONE)


def unclassified(summary: str, moves: Iterable[Move], at: Source | None, keys: Iterable[str] = ()) -> Change:
    reason = "No rule understands this change, so it counts as evict."
    return Change(UNCLASSIFIED, EVICT, summary, reason, tuple(moves), at, tuple(keys))
