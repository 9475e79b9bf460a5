"""Each layer of a GPU node has one owner: not two, and not none."""

from collections.abc import Iterator

from gpu_platform.ack.effect import is_ack_node, shown_at
from gpu_platform.core.blueprint import Layer
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import SHARING_LABEL
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import Source
from gpu_platform.gpu_operator.effect import operators

_PROGRAMS: dict[Layer, Program] = {
    "driver": Program.DRIVER,
    "toolkit": Program.TOOLKIT,
    "devicePlugin": Program.DEVICE_PLUGIN,
    "exporter": Program.EXPORTER,
}
_HOST_LAYERS: dict[Layer, str] = {
    "driver": "a second driver cannot load beside it",
    "toolkit": "a second one rewrites and restarts the container runtime that ACK manages",
}
_WITHOUT_PLUGIN = ("dra", "vgpu", "cgpu")
_DRIVER_LABEL = "nvidia.com/gpu.deploy.driver"


def _declared_at(plan: Forecast, layer: Layer) -> Source:
    return plan.cluster.locate((layer, "owner"))


def _on_ack_nodes(plan: Forecast, daemon: Daemon) -> bool:
    """A registered cluster mixes ACK's nodes with the user's own, to which the operator may be confined."""
    nodes = [node for node in plan.nodes if node.has_nvidia_gpu and is_ack_node(node)]
    return not nodes or any(daemon in plan.daemons_on(node, daemon.program) for node in nodes)


@rule("ack-owns-layer", Severity.ERROR)
def ack_keeps_driver_and_runtime(plan: Forecast) -> Iterator[Problem]:
    """ACK installs the driver and NVIDIA's runtime when a node joins. A second copy, from the GPU Operator or a host
    script, gives them two owners and breaks the node.

    Fix: Leave both to the cloud. Choose the driver with the node pool's label ack.aliyun.com/nvidia-driver-version.
    """
    for layer, harm in _HOST_LAYERS.items() if shown_at(plan) else ():
        owner, reason = plan.cluster.owners.get(layer, "cloud"), f"ACK installs the {layer} when a node joins"
        if owner != "cloud":
            message = f"{layer}.owner is {owner}, but {reason}, and {harm}"
            yield Problem(_declared_at(plan, layer), message, f"set {layer}.owner: cloud, as profile: ack does")
            continue
        for daemon in (daemon for daemon in plan.daemons_of(_PROGRAMS[layer]) if _on_ack_nodes(plan, daemon)):
            message = f"{daemon.title} is on, but {reason}, and {harm}"
            yield Problem(daemon.settings["enabled"].at, message, daemon.off_switch)


@rule("two-owners", Severity.ERROR)
def host_layers_have_one_owner(plan: Forecast) -> Iterator[Problem]:
    """The driver container does not replace a driver that the host has: it takes itself off the node, and the host's
    version stays. Two toolkits overwrite each other's runtime config.

    Fix: Turn the operator's copy off, or remove the host's and make the operator the owner.
    """
    for layer in () if shown_at(plan) else _HOST_LAYERS:
        owner = plan.cluster.owners.get(layer, "operator")
        for daemon in plan.daemons_of(_PROGRAMS[layer]):
            if owner != "operator":
                message = f"the {layer} has two owners: the {owner}, and {daemon.origin}, whose {layer}.enabled is true"
                fix = f"{daemon.off_switch} in the values, or set {layer}.owner: operator"
                yield Problem(daemon.settings["enabled"].at, message, fix)
            elif layer == "driver":
                yield from _hosts_with_a_driver(plan, daemon)


def _hosts_with_a_driver(plan: Forecast, driver: Daemon) -> Iterator[Problem]:
    """Only a warning: the operator stands back, and other nodes may need its driver."""
    for node in plan.nodes:
        if node.labels.get(_DRIVER_LABEL) == "pre-installed":
            sign = f"{_DRIVER_LABEL}=pre-installed"
        elif node.card and node.card.unified_memory and driver.placement.selects(node):
            sign = f"a {node.card.name}, whose DGX OS ships one"
        else:
            continue
        yield Problem(
            at=driver.settings["enabled"].at,
            message=f"{driver.title} is on, and {node.title} has a driver on the host ({sign}), which stays in use",
            fix=f"{driver.off_switch} (driver.owner: host in a stack file), or label it {_DRIVER_LABEL}=false",
            node=node,
            severity=Severity.WARNING,
        )


@rule("owner-not-installed", Severity.ERROR)
def declared_owners_exist(plan: Forecast) -> Iterator[Problem]:
    """A layer whose declared owner is not installed, or has that part turned off, has no owner. Without a driver or a
    toolkit every other GPU pod waits in Init for good.

    Fix: Install the owner, or name the one that really supplies the layer.
    """
    if not plan.cluster.complete or not any(node.has_nvidia_gpu for node in plan.nodes):
        return
    for layer, program in _PROGRAMS.items():
        owner = plan.cluster.owners.get(layer)
        installed = any(daemon.owner == owner for daemon in plan.daemons_of(program))
        if not installed and _needs(plan, layer) and (problem := _absence(plan, layer, owner)):
            # GPUs work without an exporter, and only a Prometheus would miss it.
            unread = layer == "exporter" and plan.cluster.owners.get("prometheus", "none") == "none"
            yield problem._replace(severity=Severity.WARNING if unread else None)


def _needs(plan: Forecast, layer: Layer) -> bool:
    if layer == "devicePlugin":
        return any(node.has_nvidia_gpu and node.labels.get(SHARING_LABEL) not in _WITHOUT_PLUGIN for node in plan.nodes)
    # The operator's own DRA mode has no toolkit.
    return layer != "toolkit" or not any(operator.manages_dra for operator in operators(plan))


def _absence(plan: Forecast, layer: Layer, owner: str | None) -> Problem | None:
    at, unowned = _declared_at(plan, layer), f"the {layer} has no owner: {layer}.owner is {owner}"
    other = "host" if layer in _HOST_LAYERS else "standalone"
    if owner == "operator" and not operators(plan):
        fix = f"remove operator.enabled: false, or set {layer}.owner: {other}"
        return Problem(at, f"{unowned}, and the GPU Operator is not installed", fix)
    if owner == "operator":
        switch = operators(plan)[0].settings["dcgmExporter" if layer == "exporter" else layer]["enabled"]
        fix = f"remove the raw {switch.key}, or set {layer}.owner: {'none' if layer == 'exporter' else other}"
        return None if switch else Problem(switch.at, f"{unowned}, and the operator's {switch.key} is false", fix)
    if owner == "cloud" and layer not in _HOST_LAYERS and not shown_at(plan):
        fix = f"set {layer}.owner: standalone or operator"
        return Problem(at, f"{unowned}, and only ACK supplies one, not {plan.cluster.distribution}", fix)
    if owner == "cloud" and layer == "exporter":
        fix = "set exporter.owner: standalone or none"
        return Problem(at, f"{unowned}, and ack.exporter.enabled is false", fix)
    return None


@rule("two-nfds", Severity.WARNING)
def one_node_feature_discovery(plan: Forecast) -> Iterator[Problem]:
    """The operator's chart and the device plugin's each bring node feature discovery. Two masters remove each other's
    node labels, and uninstalling either strips the labels that the other's programs select on.

    Fix: Keep one, and set `nfd.enabled: false` in the other chart.
    """
    # Several worker DaemonSets in one namespace are one installation.
    by_hand = {one.namespace: one for one in plan.daemons_of(Program.NFD) if one.origin.startswith("DaemonSet/")}
    charted = [one for one in plan.daemons_of(Program.NFD) if not one.origin.startswith("DaemonSet/")]
    found = [*by_hand.values(), *charted]
    for second in found[1:]:
        message = f"{found[0].origin} and {second.origin} each run node feature discovery (NFD), and contest its labels"
        yield Problem(second.at, message, f"{second.off_switch}, or {found[0].off_switch}")


RULES = (ack_keeps_driver_and_runtime, host_layers_have_one_owner, declared_owners_exist, one_node_feature_discovery)
