"""Which nodes can take a pod: each test of the scheduler and the kubelet in turn rules some out."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.nodes import Node, Taint
from gpu_platform.core.placement import Requirement
from gpu_platform.review.fit.demand import Demand
from gpu_platform.review.fit.hardware import confine_to, hardware_refusal, pods_per_node, several_slices, share_limit
from gpu_platform.review.fit.node_index import NodeSet, union
from gpu_platform.review.fit.node_selectors import selector_refusal, settle, unconfirmed
from gpu_platform.review.fit.obstacles import Cause, Refusal
from gpu_platform.review.fit.supply import Supply, describes_advertiser, index_of, nodes_with_cards, supplies_of

# The later a node is ruled out, the closer it came to taking the pod.
_NEARNESS = (Cause.SELECTOR, Cause.RESOURCE, Cause.SHARES, Cause.SIZE, Cause.DEVICE_SELECTOR, Cause.VGPU, Cause.TAINT)
_REASONS_SHOWN = 4


class Match(NamedTuple):
    nodes: NodeSet = 0  # Those that can take the pod.
    unknown: NodeSet = 0  # Those that may, since what they advertise is not known.
    room: int = 0  # For how many such pods, on an empty cluster.
    may_grow: bool = False  # One of the pools is autoscaled.
    assumed: tuple[Requirement, ...] = ()
    refusals: tuple[Refusal, ...] = ()


def match(plan: Forecast, demand: Demand) -> Match:
    index, supplies = index_of(plan), supplies_of(plan)
    placement, assumed = settle(plan, demand.placement)
    selected = index.selected(placement)
    unknown = union(supply.nodes for supply in supplies if not _is_known(plan, demand, supply))
    left, ruled_out = selected, []
    for nodes, refusal in _tests(plan, demand, selected & ~unknown):
        if nodes & left:
            ruled_out.append((nodes & left, refusal))
            left &= ~nodes
    if not left:
        if passed_over := _worth_naming(plan, demand) & ~selected:
            ruled_out.append((passed_over, selector_refusal(plan, placement, passed_over)))
        return Match(refusals=(_why_none(plan, demand, ruled_out),))
    nodes = left & ~unknown
    room = sum(
        pods_per_node(demand, supply) * supply.sample.count * (supply.nodes & nodes).bit_count()
        for supply in supplies
        if supply.nodes & nodes
    )
    doubts = (unconfirmed(plan, assumed), _slices_in_reach(plan, demand, nodes, ruled_out))
    return Match(nodes, left & unknown, room, bool(nodes & index.autoscaled), assumed, tuple(filter(None, doubts)))


def _is_known(plan: Forecast, demand: Demand, supply: Supply) -> bool:
    """A node's status shows resources, but not DRA devices."""
    return supply.offers is not None and all(
        resource in supply.offers
        or describes_advertiser(plan, resource)
        or (supply.sample.allocatable and resource != DRA_CLASS)
        for resource in demand.amounts
    )


def _worth_naming(plan: Forecast, demand: Demand) -> NodeSet:
    """The nodes that have the cards, or else all that have any."""
    supplies = supplies_of(plan)
    able = union(supply.nodes for supply in supplies if supply.offers and not hardware_refusal(demand, supply))
    return able or nodes_with_cards(plan) or index_of(plan).all


def _tests(plan: Forecast, demand: Demand, known: NodeSet) -> Iterator[tuple[NodeSet, Refusal]]:
    index = index_of(plan)
    for supply in supplies_of(plan):
        if supply.nodes & known and (refusal := hardware_refusal(demand, supply)):
            yield supply.nodes, refusal
    for resource, amount in demand.requests.host:
        size = f"{amount / 1000:g} cpu" if resource == "cpu" else f"{amount / 2**30:.4g}Gi of memory"
        refusal = Refusal(
            Cause.SIZE, resource, f"has less than the {size} that it requests", f"request less {resource}"
        )
        yield index.short_of(resource, amount), refusal
    for taint, nodes in index.blocking_taints(demand.placement.tolerations).items():
        if not (taint.key in demand.amounts and _adds_tolerations(index.first(nodes))):
            yield nodes, _taint_refusal(demand, taint)


def _adds_tolerations(node: Node) -> bool:
    """These clouds run the ExtendedResourceToleration admission plugin."""
    return (
        any(mark in (node.kubelet or "") for mark in ("-gke", "-eks")) or "kubernetes.azure.com/cluster" in node.labels
    )


def _taint_refusal(demand: Demand, taint: Taint) -> Refusal:
    return Refusal(
        Cause.TAINT,
        "tolerations",
        f"has the taint {taint}, which it does not tolerate",
        f"add {{key: {taint.key}, operator: Exists, effect: {taint.effect}}} to the pod's tolerations",
        # Where that admission plugin is on, a taint named after the resource is tolerated for the pod.
        certain=taint.key not in demand.amounts,
    )


def _why_none(plan: Forecast, demand: Demand, ruled_out: list[tuple[NodeSet, Refusal]]) -> Refusal:
    with_cards = nodes_with_cards(plan)
    relevant = [entry for entry in ruled_out if entry[0] & with_cards] or ruled_out
    relevant.sort(key=lambda entry: (entry[1].certain, -_NEARNESS.index(entry[1].cause), -_most(plan, entry)))
    by_text: dict[str, NodeSet] = {}
    for nodes, refusal in relevant:
        by_text[refusal.text] = by_text.get(refusal.text, 0) | nodes
    shown = list(by_text.items())[:_REASONS_SHOWN]
    reasons = [f"{_each_of(plan, nodes)} {text}" for text, nodes in shown] + ["..."] * (len(by_text) > len(shown))
    nearest = relevant[0][1]
    return nearest._replace(
        text=f"needs {demand}, and no node can take it: {'; '.join(reasons)}",
        # A list with no GPU node at all may be of a cluster that has scaled them to zero.
        certain=nearest.certain and bool(with_cards or plan.cluster.complete),
    )


def _most(plan: Forecast, entry: tuple[NodeSet, Refusal]) -> int:
    """How near the nodes come to the request, so that the fix is worded for the best of them."""
    nodes, refusal = entry
    offers = next(supply.offers or {} for supply in supplies_of(plan) if supply.nodes & nodes)
    if refusal.about in offers:
        return offers[refusal.about].amount
    return sum(name.startswith(refusal.about) or refusal.about.startswith(name) for name in offers) + bool(offers)


def _each_of(plan: Forecast, nodes: NodeSet) -> str:
    names = index_of(plan).describe(nodes)
    return f"each of {names}" if " and " in names else names


def _slices_in_reach(
    plan: Forecast, demand: Demand, fitting: NodeSet, ruled_out: list[tuple[NodeSet, Refusal]]
) -> Refusal | None:
    """The scheduler takes slices for cards, so it may choose a sliced node although another would do."""
    index = index_of(plan)
    tainted = union(index.blocking_taints(demand.placement.tolerations).values())
    reached = fitting | union(nodes for nodes, refusal in ruled_out if refusal.cause is Cause.SHARES) & ~tainted
    sliced = [
        (one, offer) for one in supplies_of(plan) if one.nodes & reached and (offer := several_slices(demand, one))
    ]
    sliced = [(one, offer) for one, offer in sliced if pods_per_node(demand, one)]
    if not sliced:
        return None
    supply, offer = max(sliced, key=lambda entry: bool(entry[1].per_container))
    outcome = "more than one slice may be the same card, and gives no more of its time"
    if offer.per_container:
        outcome = f"the kubelet refuses more than one share ({share_limit(offer.mode)})"
    elif offer.mode == "mig":
        outcome = "they are MIG instances, of which a CUDA process uses only one"
    whole = fitting & ~union(one.nodes for one, _ in sliced)
    return Refusal(
        Cause.SHARES,
        offer.resource,
        f"needs {demand} and may be placed on {index.describe(supply.nodes & reached)}, where {outcome}",
        f"{confine_to(index.first(whole).pool)} to keep it on whole cards"
        if whole
        else "ask for 1, or for no more than a node has of whole cards",
        certain=False,
    )
