"""What happens to each node: whether it stays, who advertises its cards, and as what."""

from collections.abc import Iterator, Mapping

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.daemons import ADVERTISERS, Program
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import Node
from gpu_platform.review.impact.model import EVICT, NONE, RESTART, Change, Move
from gpu_platform.review.impact.sides import Sides, group_selector
from gpu_platform.sharing.mig_config import cut_of

_BENEATH_WORKLOADS = {Program.DRIVER: "driver", Program.TOOLKIT: "toolkit"}
_UNDISTURBED = "Nothing that runs is touched."


def node_changes(sides: Sides) -> Iterator[Change]:
    """Nodes that change alike are reported together."""
    found = ((change, move) for move in sides.moves for change in _changes_of(sides, move))
    for change, pairs in group_by(found, lambda pair: pair[0]).items():
        moves = tuple(move for _, move in pairs)
        yield change._replace(moves=moves, at=moves[0].new.source if moves[0].new else None)


def _changes_of(sides: Sides, move: Move) -> Iterator[Change]:
    old, new = move.old, move.new
    if old and new:
        yield from _identity(old, new)
        yield from _programs(sides, old, new)
        yield from _cards(sides, old, new)
        yield from _descriptions(old, new)
    elif new:
        yield Change("node-added", NONE, f"{new.title} gains nodes" if new.pool else "nodes are added", _UNDISTURBED)
    elif old:
        reason = "The stack no longer provides for them, so their workloads must run elsewhere."
        yield Change("node-removed", EVICT, f"{old.title} loses nodes" if old.pool else "nodes are removed", reason)


def _identity(old: Node, new: Node) -> Iterator[Change]:
    if old.pool and new.pool and old.pool != new.pool:
        reason = "Workloads were placed there by the old pool's labels and sharing, so the nodes must be drained."
        yield Change("node-pool", EVICT, f"nodes move from pool {old.pool} to pool {new.pool}", reason)
    elif old.pool != new.pool:
        yield Change("node-labels", NONE, f"nodes get the labels of {new.title}", _UNDISTURBED)
    if old.card and new.card and old.gpus and new.gpus and (old.card.name, old.gpus) != (new.card.name, new.gpus):
        summary = f"the cards change from {old.gpus} x {old.card.name} to {new.gpus} x {new.card.name}"
        yield Change("hardware", EVICT, summary, "Other cards mean that the machines are replaced or shut down.")
    if old.autoscaled and new.autoscaled and not _overlap(group_selector(old), group_selector(new)):
        reason = "The pool stands for other nodes, and the stack no longer provides for the old ones."
        yield Change("node-selector", EVICT, f"the selector of {new.title} changes", reason)


def _overlap(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    return old.items() <= new.items() or new.items() <= old.items()


def _programs(sides: Sides, old: Node, new: Node) -> Iterator[Change]:
    before, after = _running(sides.old, old), _running(sides.new, new)
    advertised_by = [sorted(title for key, title in side.items() if key[0] in ADVERTISERS) for side in (before, after)]
    moved = before.keys() ^ after.keys()
    if advertised_by[0] and any(program in ADVERTISERS for program, _ in moved):
        was, now = (" and ".join(titles) or "nothing" for titles in advertised_by)
        reason = "The new advertiser does not know which cards are taken, so the nodes must be drained."
        yield Change("advertiser", EVICT, f"the cards pass from {was} to {now}", reason)
        moved = {key for key in moved if key[0] not in ADVERTISERS}
    for key in sorted(moved):
        summary = f"{before[key]} stops" if key in before else f"{after[key]} starts"
        if kind := _BENEATH_WORKLOADS.get(key[0]):
            yield Change(kind, EVICT, summary, f"The {kind} changes hands beneath the containers that use it.")
        elif key in before:
            yield Change("program-stopped", RESTART, summary, "Its pods are deleted; GPU workloads keep running.")
        else:
            yield Change("program-started", NONE, summary, _UNDISTURBED)


def _running(plan: Forecast, node: Node) -> dict[tuple[Program, str], str]:
    return {(one.program, one.owner): one.title for one in plan.running[node.name] if one.serves(node)}


def _cards(sides: Sides, old: Node, new: Node) -> Iterator[Change]:
    layouts = _layout(sides.old, old), _layout(sides.new, new)
    if all(layouts) and layouts[0] != layouts[1]:
        reason = "A card is cut only while nothing uses it."
        yield Change("mig-layout", EVICT, f"the MIG layout changes from {layouts[0]} to {layouts[1]}", reason)
    elif old.name in sides.old.offers and new.name in sides.new.offers:
        before = {offer.resource: offer for offer in sides.old.offers_on(old) if offer.amount}
        after = {offer.resource: offer for offer in sides.new.offers_on(new) if offer.amount}
        for resource in sorted({*before, *after}):
            yield from _offer(resource, before.get(resource), after.get(resource))


def _layout(plan: Forecast, node: Node) -> str | None:
    cut = cut_of(plan, node)
    if cut is None or cut.fault:
        return None
    cards = (" + ".join(f"{count} x {size}" for size, count in sorted((card or {}).items())) for card in cut.cards)
    return " and ".join(dict.fromkeys(card or "whole cards" for card in cards))


def _offer(resource: str, old: Offer | None, new: Offer | None) -> Iterator[Change]:
    if old is None:
        yield Change("resource-added", NONE, f"{resource} is newly advertised", _UNDISTURBED)
    elif new is None:
        reason = "Pods that hold it lose their devices, and pods that ask for it stay Pending."
        yield Change("resource-removed", EVICT, f"{resource} is no longer advertised", reason)
    elif old.unit_mib and new.unit_mib and old.unit_mib != new.unit_mib:
        summary = f"one unit of {resource} changes from {old.unit_mib} to {new.unit_mib} MiB"
        reason = "The factor rescales every request and quota, so running pods must be recreated with new amounts."
        yield Change("vgpu-factor", EVICT, summary, reason)
    elif (old.amount, old.mode) != (new.amount, new.mode):
        summary = f"{resource} per node goes from {old.amount:,} to {new.amount:,}"
        summary += f" ({old.mode} to {new.mode})" if old.mode != new.mode else ""
        if new.amount < old.amount:
            yield Change("fewer-slices", EVICT, summary, "The pods of a full node no longer fit on it.")
        elif "mps" in (old.mode, new.mode):
            yield Change("mps", EVICT, summary, "MPS takes over or gives up the cards, which ends their clients.")
        else:
            yield Change("more-slices", RESTART, summary, "The plugin reloads; running pods keep their devices.")


def _descriptions(old: Node, new: Node) -> Iterator[Change]:
    """What a stack file says of its machines. A live node differs in much more, so only two planned ones compare."""
    if old.allocatable or new.allocatable or old.pool != new.pool:
        return
    facts = {
        "taints": set(old.taints) != set(new.taints),
        "os": old.os != new.os,
        "host reserve": old.host_reserve_gib != new.host_reserve_gib,
        "card memory": old.card != new.card and bool(old.card and new.card and old.card.name == new.card.name),
    }
    for fact in (fact for fact, differs in facts.items() if differs):
        reason = "It describes the machines, and nothing is applied to them."
        yield Change("node-facts", NONE, f"{new.title} is declared with other {fact}", reason)
    if new.autoscaled and _our_labels(old) != _our_labels(new):
        reason = "Nothing labels autoscaled nodes for you: set the labels in the stack's outputs on the node group."
        yield Change("node-labels", NONE, f"the node group of {new.title} needs other labels", reason)


def _our_labels(node: Node) -> dict[str, str | None]:
    return {key: node.labels.get(key) for key in node.label_sources or ()}


def mps_restarts(sides: Sides, changes: list[Change]) -> Iterator[Change]:
    """The MPS control daemon shares the device plugin's config and image, so it rolls whenever the plugin does."""
    rolled = {move for change in changes if Program.DEVICE_PLUGIN in change.restarts for move in change.moves}
    moves = tuple(
        move
        for move in sides.moves
        if move in rolled and move.old and any(offer.mode == "mps" for offer in sides.old.offers_on(move.old))
    )
    if moves:
        summary = "the MPS control daemon restarts with the device plugin"
        yield Change("mps", EVICT, summary, "Its clients do not survive that.", moves)
