"""The two sides of a comparison, with their nodes paired up."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gpu_platform.core.daemons import Daemon
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.source import KeyPath
from gpu_platform.core.tree import leaves
from gpu_platform.review.impact.model import Move

# We assume these, or we and the discovery programs write them.
_NOT_SELECTING = ("kubernetes.io/os", "kubernetes.io/arch", "gpu-platform/", "nvidia.com/", "feature.node.", "ack.")


class Sides(NamedTuple):
    old: Forecast
    new: Forecast
    moves: tuple[Move, ...]

    @classmethod
    def of(cls, old: Forecast, new: Forecast) -> "Sides":
        return cls(old, new, tuple(_pair(*([node for node in plan.nodes if node.has_gpu] for plan in (old, new)))))

    @property
    def kept(self) -> tuple[Move, ...]:
        """The nodes that are in the stack before and after."""
        return tuple(move for move in self.moves if move.old and move.new)

    def running(self, wanted: Callable[[Daemon], bool]) -> tuple[Move, ...] | None:
        """The nodes that run such a daemon before and after. None when a side has none at all."""
        old, new = (set(filter(wanted, plan.daemons)) for plan in (self.old, self.new))
        if not (old and new):
            return None
        return tuple(
            move
            for move in self.moves
            if move.old
            and move.new
            and {daemon.program for daemon in self.old.running[move.old.name] if daemon in old}
            & {daemon.program for daemon in self.new.running[move.new.name] if daemon in new}
        )


def group_selector(group: Node) -> dict[str, str]:
    """The labels that an autoscaled group's nodes carry without us."""
    ours = group.label_sources or {}
    return {key: value for key, value in group.labels.items() if key not in ours and not key.startswith(_NOT_SELECTING)}


def _pair(old: Sequence[Node], new: Sequence[Node]) -> Iterator[Move]:
    """By name first. Then an autoscaled group takes the nodes, or the renamed group, that it stands for."""
    unpaired_old, unpaired_new = ({node: node.count for node in nodes} for nodes in (old, new))

    def pair(before: Node, after: Node) -> Iterator[Move]:
        if before in unpaired_old and after in unpaired_new:
            size = min(unpaired_old[before], unpaired_new[after])
            for unpaired, node in ((unpaired_old, before), (unpaired_new, after)):
                unpaired[node] -= size
                if not unpaired[node]:
                    del unpaired[node]
            yield Move(before, after, size)

    by_name = {node.name: node for node in new}
    for node in (node for node in old if node.name in by_name):
        yield from pair(node, by_name[node.name])
    old_names = {node.name for node in old}
    lone_old = [node for node in old if node.name not in by_name]
    lone_new = [node for node in new if node.name not in old_names]
    for group in (node for node in lone_new if node.autoscaled):
        for node in filter(_member_of(group), lone_old):
            yield from pair(node, group)
    for group in (node for node in lone_old if node.autoscaled):
        for node in filter(_member_of(group), lone_new):
            yield from pair(group, node)
    yield from (Move(node, None, size) for node, size in unpaired_old.items())
    yield from (Move(None, node, size) for node, size in unpaired_new.items())


def _member_of(group: Node) -> Callable[[Node], bool]:
    selector = group_selector(group).items()
    return lambda node: node.pool == group.pool or bool(selector and selector <= node.labels.items())


def known_to_differ(old: object, new: object) -> bool:
    """What is not known on one side has not changed."""
    return old is not None and new is not None and old != new


def differing(old: Any, new: Any) -> list[KeyPath]:
    """The paths at which two trees differ. A list is one value, and an empty map is the same as none."""
    before, after = (
        {path: json.dumps(value, sort_keys=True, default=str) for path, value in leaves(tree) if value != {}}
        for tree in (old, new)
    )
    return sorted((path for path in {*before, *after} if before.get(path) != after.get(path)), key=str)
