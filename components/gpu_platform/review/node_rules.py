"""Rules across features: each GPU node needs exactly one advertiser, and the programs must be able to reach it."""

from collections.abc import Iterator, Sequence

from gpu_platform.core.daemons import ADVERTISERS, Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import GPU_PRESENT_LABEL, NFD_LABELS, Node, Taint
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.versions import older
from gpu_platform.dra.effect import is_before_renumbering
from gpu_platform.sharing.effect import FIRST_PLUGIN_FOR_UNIFIED_MEMORY


def _clash(advertisers: Sequence[Daemon], node: Node | None) -> Problem:
    first, second = advertisers[:2]
    where = node.title if node else "every GPU node"
    return Problem(
        at=second.at,
        message=f"{first.title} and {second.title} both hand out the cards of {where}, so each can be booked twice",
        fix=f"keep one advertiser per node: {first.off_switch}, or {second.off_switch}, or give them separate nodes",
        node=node,
    )


@rule("two-advertisers", Severity.ERROR)
def one_advertiser_per_node(plan: Forecast) -> Iterator[Problem]:
    """Device plugins, the DRA driver and the vGPU plugin do not know of each other. Two on one node admit more pods
    than there are cards, or replace each other's registration.

    Fix: Turn one off, or confine them to separate nodes.
    """
    for node in plan.nodes:
        advertisers = [daemon for daemon in plan.daemons_on(node, *ADVERTISERS) if daemon.serves(node)]
        if len(advertisers) > 1:
            yield _clash(advertisers, node)
    if not any(node.has_gpu for node in plan.nodes):
        nvidia = set(ADVERTISERS) - {Program.AMD_PLUGIN}
        if len(everywhere := [daemon for daemon in plan.on_any_gpu_node if daemon.program in nvidia]) > 1:
            yield _clash(everywhere, None)


@rule("no-advertiser", Severity.ERROR)
def some_advertiser_per_node(plan: Forecast) -> Iterator[Problem]:
    """A GPU node that no device plugin or DRA driver reaches joins the cluster with 0 GPUs.

    Fix: Turn on the plugin that the node's sharing mode needs, and let it select the node.
    """
    for node in plan.nodes if plan.cluster.complete else ():
        advertisers = [daemon for daemon in plan.daemons_of(*ADVERTISERS) if daemon.serves(node)]
        # A taint that keeps the advertiser or node discovery away has a finding of its own.
        undiscovered = plan.daemons_of(Program.NFD) and not plan.daemons_on(node, Program.NFD)
        if node.has_gpu and not any(daemon.placement.selects(node) for daemon in advertisers):
            yield Problem(
                at=node.source,
                message=f"nothing advertises the cards of {node.title}, so it would have 0 GPUs",
                fix="let node feature discovery reach it"
                if undiscovered
                else "choose a sharing mode that its card and plugin owner support, and remove any raw value that"
                " turns the plugin off or narrows its nodeSelector",
                node=node,
            )


@rule("taint-not-tolerated", Severity.ERROR)
def daemons_tolerate_gpu_nodes(plan: Forecast) -> Iterator[Problem]:
    """The charts tolerate only the nvidia.com/gpu taint, or none. On a node with another taint their DaemonSets have
    no pod, and nothing reports an error.

    Fix: Add the taint to the pool, or a toleration to each program, node feature discovery included.
    """
    for node in (node for node in plan.nodes if node.taints):
        for daemon in plan.daemons:
            blocking = daemon.placement.untolerated(node)
            if daemon.owner == "cloud" or not blocking or not daemon.placement.selects(node):
                continue
            if daemon.serves(node) or (daemon.program is Program.NFD and _may_hide_gpus(plan, node, blocking[0])):
                needed = (
                    node.has_gpu and daemon.program is not Program.EXPORTER and not _already_discovered(daemon, node)
                )
                yield Problem(
                    at=daemon.tolerations.at,
                    message=f"{node.title} has the taint {blocking[0]}, which {daemon.tolerations.key} of"
                    f" {daemon.origin} does not tolerate, so its pods stay off it",
                    fix=f"add {{key: {blocking[0].key}, operator: Exists, effect: {blocking[0].effect}}} to"
                    f" {daemon.tolerations.key}, and keep the entries that it has: Helm replaces lists whole",
                    node=node,
                    severity=None if needed else Severity.WARNING,
                )


def _may_hide_gpus(plan: Forecast, node: Node, taint: Taint) -> bool:
    """A node that discovery has never reached shows no cards, so only its taint says that it is meant for GPUs."""
    if node.has_gpu or any(label.startswith("feature.node.kubernetes.io/") for label in node.labels):
        return False
    tolerated = (one.key for plugin in plan.daemons_of(*ADVERTISERS) for one in plugin.placement.tolerations)
    return taint.key in tolerated or any(word in str(taint).lower() for word in ("gpu", "nvidia"))


def _already_discovered(daemon: Daemon, node: Node) -> bool:
    return daemon.program is Program.GFD or (
        daemon.program is Program.NFD and any(node.labels.get(label) == "true" for label in NFD_LABELS)
    )


@rule("daemonset-matches-no-node", Severity.ERROR)
def daemons_select_some_node(plan: Forecast) -> Iterator[Problem]:
    """A DaemonSet whose selector or affinity matches no node is ready at once, with no pods.

    Fix: Label the GPU nodes, install node feature discovery, or correct the selector.
    """
    nothing_known = not any(node.has_gpu for node in plan.nodes)
    if not plan.nodes or (nothing_known and plan.daemons_of(Program.NFD)):
        return  # Discovery may yet find cards on nodes that show none.
    for daemon in plan.daemons:
        if daemon.owner != "cloud" and not any(daemon.placement.selects(node) for node in plan.nodes):
            if daemon.owner == "standalone":
                yield _selects_nothing(daemon)
            elif daemon.program is Program.DEVICE_PLUGIN and not any(GPU_PRESENT_LABEL in n.labels for n in plan.nodes):
                yield Problem(
                    at=daemon.at,
                    message=f"no node has or gets the label {NFD_LABELS[0]}, so the GPU Operator starts nothing",
                    fix="set nfd.enabled: true and let it reach the GPU nodes, or have your own NFD write that label",
                )


def _selects_nothing(daemon: Daemon) -> Problem:
    selector, terms = daemon.placement.selector, daemon.placement.terms
    needs = [f"nodeSelector {', '.join(map(str, selector))}"] if selector else []
    needs += [f"affinity {' or '.join(' and '.join(map(str, term)) for term in terms)}"] if terms else []
    usual = GPU_PRESENT_LABEL in daemon.placement.keys
    return Problem(
        at=daemon.at,
        message=f"{daemon.title} would have no pods: no node meets its {' and its '.join(needs)}",
        fix=f"label the GPU nodes{f' {GPU_PRESENT_LABEL}=true' if usual and not selector else ' to match'},"
        " or change the selector",
    )


@rule("unified-memory-version", Severity.ERROR)
def programs_know_unified_memory(plan: Forecast) -> Iterator[Problem]:
    """GB10 has no memory of its own to report. The device plugin and feature discovery before v0.17.4, and the DRA
    driver before 0.4.0, stop with "error getting device memory: Not Supported".

    Fix: Use GPU Operator v25.10 or later, device plugin v0.17.4 or later, and DRA driver 0.4.0 or later.
    """
    for node, daemon in plan.placed(Program.DEVICE_PLUGIN, Program.GFD, Program.DRA_PLUGIN):
        if not (node.card and node.card.unified_memory):
            continue
        if daemon.program is Program.DRA_PLUGIN:
            too_old = is_before_renumbering(daemon.version.text)
            fix = "use the chart dra-driver-nvidia-gpu at 0.4.0 or later, which is newer than 25.12.0"
        else:
            too_old = older(daemon.version.text, FIRST_PLUGIN_FOR_UNIFIED_MEMORY)
            unpin = f"remove the pin in {daemon.version.key}, and " if daemon.version.given else ""
            fix = f"{unpin}use operator v25.10 or later" if daemon.owner == "operator" else "use v0.17.4 or later"
        if too_old:
            yield Problem(
                at=daemon.version.at,
                message=f"{daemon.title} is {daemon.version.text}, which crashes on the unified memory of"
                f' {node.title} ({node.card.name}): "error getting device memory: Not Supported"',
                fix=fix,
                node=node,
            )


@rule("unified-memory-budget", Severity.NOTE)
def unified_memory_is_a_budget(plan: Forecast) -> Iterator[Problem]:
    """With unified memory, GPU allocations come out of the host's memory. Container limits do not cover them, and
    running out can hang the machine until it is power-cycled.

    Fix: Cap each workload inside its framework, and request that much memory in the pod.
    """
    for node in plan.nodes:
        shares = max((offer.amount for offer in plan.offers_on(node)), default=0)
        if node.card and node.card.unified_memory and node.card.memory_mib and shares:
            total = node.card.memory_mib / 1024
            budget = max(total - node.host_reserve_gib, 0) / shares
            yield Problem(
                at=node.source,
                message=f"{node.title} has unified memory: {total:.4g} GiB less a host reserve of"
                f" {node.host_reserve_gib} GiB leaves a budget of {budget:.4g} GiB"
                f" {'per slice' if shares > 1 else 'for the card'}."
                " Nothing enforces it, and running out can hang the host",
                fix="cap GPU memory in each workload's framework, and count it in the pod's memory request",
                node=node,
                severity=None if budget >= 1 else Severity.WARNING,
            )


RULES = (
    one_advertiser_per_node,
    some_advertiser_per_node,
    daemons_tolerate_gpu_nodes,
    daemons_select_some_node,
    programs_know_unified_memory,
    unified_memory_is_a_budget,
)
