"""From a Blueprint to what will run on each node and what it will advertise, in the order that a cluster does it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from gpu_platform.ack import effect as ack
from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.daemons import ADVERTISERS, Daemon, Program
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import NFD_LABELS, Node
from gpu_platform.core.placement import view_of
from gpu_platform.core.source import Source
from gpu_platform.device_plugin import effect as device_plugin
from gpu_platform.dra import effect as dra
from gpu_platform.gpu_operator import effect as gpu_operator
from gpu_platform.monitoring import effect as monitoring
from gpu_platform.review.observed import observed_offers
from gpu_platform.sharing import effect as sharing
from gpu_platform.vgpu import effect as vgpu

DAEMONS: tuple[Callable[[Blueprint], Iterable[Daemon]], ...] = (
    gpu_operator.daemons,
    device_plugin.daemons,
    dra.daemons,
    ack.daemons,
    monitoring.daemons,
    vgpu.daemons,
)
OFFERS: Mapping[Program, Callable[[Forecast, Node, Daemon], list[Offer] | None]] = {
    Program.DEVICE_PLUGIN: sharing.offers,
    Program.DRA_PLUGIN: dra.offers,
    Program.CLOUD_PLUGIN: ack.offers,
    Program.VGPU_PLUGIN: vgpu.offers,
    Program.AMD_PLUGIN: device_plugin.amd_offers,
    Program.HAMI_PLUGIN: lambda *_: None,  # Its sharing is not modelled, so the node's own report stands.
}
_ANY_GPU_NODE = Node("any", Source(""), {"kubernetes.io/os": "linux", NFD_LABELS[0]: "true"}, gpus=1)


def predict(plan: Blueprint) -> Forecast:
    daemons = tuple(daemon for find in DAEMONS for daemon in find(plan))
    daemons_on = _scheduler(daemons)
    nodes = tuple(_labelled(plan, node, daemons_on(node)) for node in plan.nodes)
    placed = Forecast(
        plan.releases,
        plan.objects,
        nodes,
        plan.cluster,
        plan.waivers,
        daemons=daemons,
        running={node.name: daemons_on(node) for node in nodes},
        on_any_gpu_node=daemons_on(_labelled(plan, _ANY_GPU_NODE, ())),
    )
    offers = {node.name: _offers(placed, node) for node in nodes}
    advertised = replace(placed, offers={name: found for name, found in offers.items() if found is not None})
    nodes = tuple(
        _with(node, sharing.discovered_labels(advertised, node)) if placed.daemons_on(node, Program.GFD) else node
        for node in nodes
    )
    return replace(advertised, nodes=nodes, running={node.name: daemons_on(node) for node in nodes})


def _scheduler(daemons: Sequence[Daemon]) -> Callable[[Node], tuple[Daemon, ...]]:
    keys = sorted({key for daemon in daemons for key in daemon.placement.keys})
    known: dict[object, tuple[Daemon, ...]] = {}

    def daemons_on(node: Node) -> tuple[Daemon, ...]:
        view = view_of(node, keys)
        if view not in known:
            known[view] = tuple(daemon for daemon in daemons if daemon.placement.reaches(node))
        return known[view]

    return daemons_on


def _labelled(plan: Blueprint, node: Node, running: Sequence[Daemon]) -> Node:
    if node.has_nvidia_gpu and any(daemon.program is Program.NFD for daemon in running):
        node = _with(node, {NFD_LABELS[0]: "true"})
    return _with(node, gpu_operator.operator_labels(plan, node))


def _with(node: Node, labels: Mapping[str, str]) -> Node:
    return replace(node, labels={**node.labels, **labels}) if labels else node


def _offers(plan: Forecast, node: Node) -> tuple[Offer, ...] | None:
    """Predicted where the Blueprint says enough, or else what the node was last seen to advertise."""
    advertisers = [daemon for daemon in plan.daemons_on(node, *ADVERTISERS) if daemon.serves(node)]
    predicted = [OFFERS[daemon.program](plan, node, daemon) for daemon in advertisers]
    if None not in predicted and (predicted or plan.cluster.complete):
        return tuple(offer for found in predicted for offer in found or ())
    return observed_offers(node) or (None if node.has_gpu or not node.allocatable else ())
