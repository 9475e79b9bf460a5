"""What ACK's GPU monitoring needs of the driver, the add-on and the nodes."""

from collections.abc import Iterator

from gpu_platform.ack.effect import DRIVER_LABEL, shown_at
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import SHARING_LABEL, Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import at_least, older, parse_version

_DRIVER_LABELS = (DRIVER_LABEL, "nvidia.com/cuda.driver-version.full")
_FIRST_DRIVER, _FIRST_FOR_PROFILING = "418.87.01", "450.80.02"
_FIRST_ADDON, _ADDON_FOR_570, _EXPORTER_FOR_570 = "1.1.7", "1.1.33", "2.3.0"


def _exporters(plan: Forecast) -> list[Daemon]:
    return [daemon for daemon in plan.daemons_of(Program.EXPORTER) if daemon.owner == "cloud"]


def _drivers(plan: Forecast) -> list[Setting]:
    """Each version that is declared or that a node shows, where ACK may be the one to monitor it."""
    replaced = plan.cluster.complete or plan.daemons_of(Program.EXPORTER)
    if not shown_at(plan) or (replaced and not _exporters(plan)):
        return []
    found = {
        node.labels[label]: node.source_of(label)
        for node in plan.nodes
        for label in _DRIVER_LABELS
        if label in node.labels
    }
    if plan.cluster.driver_version:
        found[plan.cluster.driver_version] = plan.cluster.locate(("driver", "version"))
    return [Setting.fixed(version, "the driver", at) for version, at in found.items()]


@rule("ack-driver-version", Severity.ERROR)
def driver_can_be_monitored(plan: Forecast) -> Iterator[Problem]:
    """ACK's GPU monitoring needs driver 418.87.01, and 450.80.02 for profiling metrics. DCGM 2.3.6 does not work with
    drivers from 500 on; later versions do, so that limit holds only where `ack.exporter.dcgmVersion` says 2.3.6.

    Fix: Give the node pool a newer driver, or upgrade the add-on for a newer DCGM.
    """
    dcgm = plan.cluster.fact("ack", "exporter", "dcgmVersion")
    upgrade = f"set the node pool's label {DRIVER_LABEL} to {_FIRST_FOR_PROFILING} or later, and replace its nodes"
    for driver in _drivers(plan):
        if older(driver.text, _FIRST_DRIVER):
            message = f"ACK cannot monitor driver {driver.text}: it needs {_FIRST_DRIVER} or later"
            yield Problem(driver.at, message, upgrade)
        elif older(driver.text, _FIRST_FOR_PROFILING):
            message = f"driver {driver.text} gives ACK no profiling metrics, which need {_FIRST_FOR_PROFILING}"
            yield Problem(driver.at, message, upgrade, severity=Severity.WARNING)
        elif parse_version(dcgm.text)[:3] == (2, 3, 6) and at_least(driver.text, "500"):
            message = f"DCGM 2.3.6 does not work with 5xx drivers, and the nodes have {driver.text}"
            yield Problem(dcgm.at, message, f"upgrade the ARMS add-on and correct {dcgm.key}, or use a 470 driver")


@rule("ack-addon-version", Severity.ERROR)
def addon_suits_the_driver(plan: Forecast) -> Iterator[Problem]:
    """GPU monitoring 2.0 needs the ARMS Prometheus add-on 1.1.7. Drivers from 570 on need add-on 1.1.33 and
    ack-gpu-exporter 2.3.0.

    Fix: Upgrade the add-on.
    """
    addon, exporter = (plan.cluster.fact("ack", part, "version") for part in ("addon", "exporter"))
    new = next((driver for driver in _drivers(plan) if at_least(driver.text, "570")), None)
    floors = [(addon, _ADDON_FOR_570), (exporter, _EXPORTER_FOR_570)] if new else [(addon, _FIRST_ADDON)]
    for version, floor in floors:
        if older(version.text, floor):
            needer = f"monitoring driver {new.text}" if new else "GPU monitoring 2.0"
            message = f"{version.key} is {version.text}, and {needer} needs {floor} or later"
            yield Problem(version.at, message, f"upgrade it to {floor} or later, and set {version.key} to match")


@rule("ack-mig-not-monitored", Severity.WARNING)
def mig_needs_nvidias_exporter(plan: Forecast) -> Iterator[Problem]:
    """ACK's exporter has no metrics for MIG instances.

    Fix: Use NVIDIA's exporter in its place.
    """
    for node, exporter in plan.placed(Program.EXPORTER):
        if exporter.owner == "cloud" and _uses_mig(plan, node):
            yield Problem(
                at=node.source_of(SHARING_LABEL),
                message=f"{node.title} uses MIG, which ACK's exporter does not monitor",
                fix=f"set exporter.owner: standalone, and {exporter.off_switch}",
                node=node,
            )


def _uses_mig(plan: Forecast, node: Node) -> bool:
    layout = node.labels.get("nvidia.com/mig.config", "all-disabled")
    return layout != "all-disabled" or any(offer.mode == "mig" for offer in plan.offers_on(node))


@rule("ack-exporter-taint", Severity.WARNING)
def exporter_tolerates_the_nodes(plan: Forecast) -> Iterator[Problem]:
    """ACK's exporter tolerates no custom taint, so a node that has one is missing from the GPU dashboards.

    Fix: Add a toleration to the DaemonSet arms-prom/ack-prometheus-gpu-exporter, then waive this rule for the pool.
    """
    for exporter in _exporters(plan):
        for node in (node for node in plan.nodes if node.taints and exporter.serves(node)):
            for taint in exporter.placement.untolerated(node)[:1]:
                yield Problem(
                    at=node.source,
                    message=f"{node.title} has the taint {taint}, which keeps ACK's GPU exporter off it",
                    fix=f"add the toleration {{key: {taint.key}, operator: Exists}} to DaemonSet"
                    " arms-prom/ack-prometheus-gpu-exporter",
                    node=node,
                )


@rule("ack-custom-metrics-billed", Severity.NOTE)
def monitors_cost_money(plan: Forecast) -> Iterator[Problem]:
    """ARMS collects ACK's basic metrics free of charge. What a ServiceMonitor or PodMonitor adds is a custom metric,
    which is billed.

    Fix: Keep only the monitors that you need, and scrape no more often than you must.
    """
    monitors = [*plan.objects_of("ServiceMonitor"), *plan.objects_of("PodMonitor")]
    by_arms = shown_at(plan) and plan.cluster.owners.get("prometheus") == "cloud"
    billed = [one for one in monitors if by_arms or one.get("metadata", "annotations", "arms.prometheus.io/discovery")]
    if billed:
        more = f" and {len(billed) - 1} more" if len(billed) > 1 else ""
        message = f"what ARMS scrapes through {billed[0].title}{more} is billed as custom metrics"
        yield Problem(billed[0].source, message, "see ARMS's prices, and remove the monitors that you do not need")


RULES = (
    driver_can_be_monitored,
    addon_suits_the_driver,
    mig_needs_nvidias_exporter,
    exporter_tolerates_the_nodes,
    monitors_cost_money,
)
