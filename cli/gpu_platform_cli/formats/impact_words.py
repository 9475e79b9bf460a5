"""Phrases that the terminal and the Markdown form of an impact share."""

from collections.abc import Iterator, Sequence

from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, RESTART, UNCLASSIFIED, Impact, PoolImpact

_BAR_WIDTH = 8
_MEANINGS = {
    NONE: "nothing restarts",
    RESTART: "platform pods restart, GPU workloads keep running",
    EVICT: "GPU workloads stop",
    DATA_LOSS: "users' objects or volumes are deleted",
}


def meaning(impact: Impact) -> str:
    if not impact.changes:
        return "nothing changes in the cluster"
    deciding = [change for change in impact.changes if change.disruption is impact.disruption]
    if all(change.kind == UNCLASSIFIED for change in deciding):
        return "a change is unclassified, so GPU workloads may stop"
    nodes = sum(move.size for move in {move for change in deciding for move in change.moves})
    where = f" on {counted(nodes, 'node')}" if impact.disruption is EVICT and nodes else ""
    return _MEANINGS[impact.disruption] + where


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 6, comma: str = ", ") -> str:
    return comma.join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def nodes_affected(pool: PoolImpact) -> str:
    return counted(pool.node_count, "node") + (f" ({listed(pool.node_names, 4)})" if pool.node_names else "")


def amounts(pool: PoolImpact) -> Iterator[tuple[str, int, int]]:
    """Each resource, before and after."""
    for resource in sorted({*pool.before, *pool.after}) or ["GPUs"]:
        yield resource, pool.before.get(resource, 0), pool.after.get(resource, 0)


def bar(amount: int, most: int) -> str:
    """Only nothing is empty, and only the most is full."""
    filled = _BAR_WIDTH if amount == most else max(amount * _BAR_WIDTH // most, 1)
    return ("█" * (filled if amount else 0)).ljust(_BAR_WIDTH, "░")
