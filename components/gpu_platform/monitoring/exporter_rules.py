"""Rules on the exporter itself: that it starts, stays up, and is alone on its node."""

from collections.abc import Iterator, Sequence
from itertools import islice

from gpu_platform.core.daemons import Daemon, Program, containers_running
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.quantity import MIB, parse_quantity
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.versions import GPU_OPERATOR, at_least, older
from gpu_platform.monitoring.counter_file import counter_file, line_problems
from gpu_platform.monitoring.effect import FIRST_WITH_DRA_V1, Exporter, exporters

_NEEDED_MIB = 400
_REPORTED_MIB = 256  # Users report OOM kills here, yet NVIDIA's own manifest has it.
_TIGHT_MIB, _MANY_CARDS = 512, 8
_LINES_SHOWN = 5


def _has_remote_engine(plan: Forecast, exporter: Exporter) -> bool:
    """DCGM's engine is what takes the memory."""
    operators = [found.get("spec") for found in plan.objects_of("ClusterPolicy", "nvidia.com")]
    operators += [release.settings() for release in plan.releases_of(GPU_OPERATOR)]
    by_operator = exporter.daemon.owner == "operator" and any(values["dcgm.enabled"] for values in operators)
    return by_operator or bool(exporter.option("DCGM_REMOTE_HOSTENGINE_INFO", "r", "remote-hostengine-info"))


@rule("exporter-memory-limit", Severity.ERROR)
def exporter_has_enough_memory(plan: Forecast) -> Iterator[Problem]:
    """dcgm-exporter with its embedded DCGM uses 400 to 500 MiB, and more on nodes with eight cards. Charts 4.7.0 and
    4.7.1 limit it to 256Mi by default, and later ones to 512Mi.

    Fix: Set resources.limits.memory to 1Gi.
    """
    for exporter in exporters(plan):
        daemon = exporter.daemon
        limit = daemon.settings["resources.limits.memory"]
        amount = parse_quantity(limit.value)
        if not amount or amount > _TIGHT_MIB * MIB or _has_remote_engine(plan, exporter):
            continue
        stated = f"{daemon.title} has a memory limit of {limit.text}{'' if limit.given else ' by default'}"
        fix = f"set {limit.key} to 1Gi"
        if amount < _NEEDED_MIB * MIB:
            certain = amount < _REPORTED_MIB * MIB and at_least(exporter.version, "4")
            message = f"{stated}, and needs 400 to 500Mi, so it {'is' if certain else 'is likely to be'} OOMKilled"
            yield Problem(limit.at, message, fix, severity=None if certain else Severity.WARNING)
            continue
        for node in plan.nodes:
            if (node.gpus or 0) >= _MANY_CARDS and daemon.serves(node) and daemon.placement.reaches(node):
                message = f"{stated}, at which it can be OOMKilled on the {node.gpus} cards of {node.title}"
                yield Problem(limit.at, message, fix, node=node, severity=Severity.WARNING)


@rule("exporter-counter-file", Severity.ERROR)
def exporter_can_read_its_counters(plan: Forecast) -> Iterator[Problem]:
    """The exporter exits when its counter file is missing, when a line does not have exactly three fields, and on an
    unknown field or type. Before 2.3.5-2.6.5 it also reads comments as records.

    Fix: Write each line as `FIELD, type, help` with no comma in the help, under the ConfigMap key that is mounted.
    """
    for exporter in exporters(plan):
        file = counter_file(plan, exporter)
        if file.problem:
            yield file.problem
        elif file.text:
            yield from islice(line_problems(file.text, exporter), _LINES_SHOWN)


def _pair(plan: Forecast, found: Sequence[Daemon], node: Node | None) -> Problem:
    first, second = sorted(found, key=lambda daemon: daemon.owner != "cloud")[:2]
    return Problem(
        second.at,
        f"{first.title} and {second.title} both run on {node.title if node else 'every GPU node'},"
        " so series are doubled and they compete for the profiling counters",
        f"keep one exporter: {second.off_switch}, or {first.off_switch}",
        node=node,
        severity=None if plan.cluster.complete else Severity.WARNING,  # Loose files may not all be installed.
    )


@rule("two-exporters", Severity.ERROR)
def one_exporter_per_node(plan: Forecast) -> Iterator[Problem]:
    """Two exporters on a node double every series, and only one of them can hold a card's profiling counters.

    Fix: Turn one off, or confine them to separate nodes.
    """
    if len(plan.daemons_of(Program.EXPORTER)) < 2:
        return
    gpu_nodes = [node for node in plan.nodes if node.has_nvidia_gpu]
    for node in gpu_nodes:
        if len(found := plan.daemons_on(node, Program.EXPORTER)) > 1:
            yield _pair(plan, found, node)
    everywhere = [daemon for daemon in plan.on_any_gpu_node if daemon.program is Program.EXPORTER]
    if not gpu_nodes and len(everywhere) > 1:
        yield _pair(plan, everywhere, None)


@rule("exporter-without-gpu", Severity.WARNING)
def exporter_stays_on_gpu_nodes(plan: Forecast) -> Iterator[Problem]:
    """The standalone chart selects every node. Where there is no NVIDIA driver the exporter crashes in a loop, which
    also holds up its rolling updates.

    Fix: Give it a nodeSelector such as nvidia.com/gpu.present: "true".
    """
    for node in plan.nodes if any(node.has_nvidia_gpu for node in plan.nodes) else ():
        for daemon in plan.daemons_on(node, Program.EXPORTER):
            if daemon.owner == "standalone" and not node.has_nvidia_gpu:
                message = f"{daemon.title} also lands on {node.title}, which has no NVIDIA card, and fails there"
                yield Problem(daemon.at, message, 'set nodeSelector to nvidia.com/gpu.present: "true"', node=node)


@rule("exporter-dra-api", Severity.WARNING)
def exporter_knows_the_dra_api(plan: Forecast) -> Iterator[Problem]:
    """To name the pods behind DRA claims, exporters before 4.8.3 watch resource.k8s.io/v1beta1, which Kubernetes 1.34
    and later do not serve by default.

    Fix: Use exporter 4.8.3 or later, or turn its DRA support off.
    """
    for exporter in exporters(plan) if at_least(plan.cluster.kubernetes, "1.34") else ():
        switch = exporter.daemon.env.get("KUBERNETES_ENABLE_DRA")
        if switch and switch.text == "true" and older(exporter.version, FIRST_WITH_DRA_V1):
            message = f"exporter {exporter.version} watches DRA's v1beta1, which this cluster does not serve by default"
            yield Problem(switch.at, message, f"use exporter {FIRST_WITH_DRA_V1} or later, or turn {switch.key} off")


@rule("exporter-retired", Severity.WARNING)
def no_second_exporter_for_pods(plan: Forecast) -> Iterator[Problem]:
    """Old guides add pod-gpu-metrics-exporter on port 9401 to get pod labels. It is retired: dcgm-exporter serves
    device and pod labels itself, on port 9400 at /metrics.

    Fix: Run one current dcgm-exporter.
    """
    for container in containers_running(plan, "pod-gpu-metrics-exporter"):
        yield Problem(
            container.spec.get("image").at,
            f"{container.owner.title} runs the retired pod-gpu-metrics-exporter",
            "replace it with dcgm-exporter, and scrape port 9400 at /metrics",
            object=container.owner,
        )


RULES = (
    exporter_has_enough_memory,
    exporter_can_read_its_counters,
    one_exporter_per_node,
    exporter_stays_on_gpu_nodes,
    exporter_knows_the_dra_api,
    no_second_exporter_for_pods,
)
