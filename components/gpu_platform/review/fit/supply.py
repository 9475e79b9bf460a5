"""What the nodes have to give, with alike nodes taken together."""

from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.core.blueprint import once_per_plan
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import DRA_CLASS, Forecast, Offer
from gpu_platform.core.nodes import GPU_RESOURCE, Node
from gpu_platform.core.versions import at_least, older
from gpu_platform.dra.effect import is_before_renumbering
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.review.fit.node_index import NodeIndex, NodeSet, union
from gpu_platform.review.fit.requests import VGPU_CORES, is_standard, means_gpu, whole_units
from gpu_platform.review.observed import observed_offers

_ADVERTISER = {
    "nvidia.com": Program.DEVICE_PLUGIN,
    "volcano.sh": Program.VGPU_PLUGIN,
    "aliyun.com": Program.CLOUD_PLUGIN,
    "amd.com": Program.AMD_PLUGIN,
    DRA_CLASS: Program.DRA_PLUGIN,
}
_DRA_SERVES_PLAIN_REQUESTS = "1.36"


class Supply(NamedTuple):
    """Nodes that differ in nothing but their names, labels and taints."""

    nodes: NodeSet
    sample: Node
    offers: Mapping[str, Offer] | None  # By resource. None when not known.

    @property
    def cards(self) -> int | None:
        cores = (self.offers or {}).get(VGPU_CORES)
        return self.sample.gpus or (cores.amount // 100 if cores else None)


@once_per_plan
def index_of(plan: Forecast) -> NodeIndex:
    return NodeIndex(plan.nodes)


@once_per_plan
def supplies_of(plan: Forecast) -> list[Supply]:
    def likeness(node: Node) -> tuple[object, ...]:
        observed = tuple(entry for entry in node.allocatable.items() if means_gpu(entry[0]))
        size = node.count, node.autoscaled, bool(node.allocatable)
        return (
            node.pool,
            node.card,
            node.gpus,
            node.has_gpu,
            size,
            plan.offers.get(node.name),
            observed,
        )

    index = index_of(plan)
    samples = ((nodes, index.first(nodes)) for nodes in index.split(likeness).values())
    return [Supply(nodes, node, _offers(plan, node)) for nodes, node in samples]


def nodes_with_cards(plan: Forecast) -> NodeSet:
    return union(supply.nodes for supply in supplies_of(plan) if supply.offers or supply.sample.has_gpu)


def describes_advertiser(plan: Forecast, resource: str) -> bool:
    """Whether the Blueprint speaks of the program that would advertise this resource."""
    program = _ADVERTISER.get(resource.partition("/")[0])
    if plan.cluster.complete or (program and plan.daemons_of(program)):
        return True
    # With its plugin off and nothing in its place, the operator leaves the job to one that we cannot see.
    replaced = plan.daemons_of(Program.DRA_PLUGIN, Program.VGPU_PLUGIN)
    return program is Program.DEVICE_PLUGIN and bool(operators(plan) and replaced)


def dra_serves_plain_requests(plan: Forecast) -> bool:
    """From 25.12 the chart's class answers for nvidia.com/gpu, on a cluster that has the gate on."""
    versions = [one.version.text for one in plan.daemons_of(Program.DRA_PLUGIN) if one.owner == "standalone"]
    recent = any(not (is_before_renumbering(version) and older(version, "25.12")) for version in versions)
    return recent and at_least(plan.cluster.kubernetes, _DRA_SERVES_PLAIN_REQUESTS)


def _offers(plan: Forecast, node: Node) -> dict[str, Offer] | None:
    if node.name not in plan.offers:
        return None
    seen = [offer for offer in observed_offers(node) if not describes_advertiser(plan, offer.resource)]
    others = [
        Offer(name, whole_units(name, amount), "whole")
        for name, amount in node.allocatable.items()
        if means_gpu(name) and not is_standard(name)
    ]
    offers = {offer.resource: _with_limit(offer) for offer in (*others, *seen, *plan.offers_on(node)) if offer.amount}
    if DRA_CLASS in offers and dra_serves_plain_requests(plan):
        offers.setdefault(GPU_RESOURCE, offers[DRA_CLASS]._replace(resource=GPU_RESOURCE))
    return offers


def _with_limit(offer: Offer) -> Offer:
    return offer._replace(per_container=1) if offer.mode == "mps" and offer.by is None else offer
