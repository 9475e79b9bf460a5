"""The programs that ACK runs on its GPU nodes, and what its plugins advertise in each mode."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Blueprint, once_per_plan
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import GPU_RESOURCE, Node
from gpu_platform.core.placement import Placement, Requirement, Toleration, tolerations_for
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Source
from gpu_platform.core.versions import older

MODE_LABEL = "ack.node.gpu.schedule"
DRIVER_LABEL = "ack.aliyun.com/nvidia-driver-version"
CARD_LABEL = "aliyun.accelerator/nvidia_name"
DISABLED = "disabled"
MEMORY_RESOURCE = "aliyun.com/gpu-mem"
SHARED_MODES = ("cgpu", "core_mem", "mps", "share")
MODES = ("default", *SHARED_MODES, "topology")
_EXPORTER = "ack-prometheus-gpu-exporter"
_CGPU_NOTE = (
    f"{MEMORY_RESOURCE} counts GiB. It needs an ACK Pro cluster with ack-ai-installer, and ACK's own scheduler."
)


def is_ack_node(node: Node) -> bool:
    return MODE_LABEL in node.labels or CARD_LABEL in node.labels or "-aliyun" in (node.kubelet or "")


@once_per_plan
def shown_at(plan: Blueprint) -> Source | None:
    """The line that shows this to be an ACK cluster; None when it is not one."""
    node = next((node for node in plan.nodes if is_ack_node(node)), None)
    if plan.cluster.distribution == "ack" and (plan.cluster.complete or node is None):
        return plan.cluster.locate(("cluster", "distribution"))
    return node.source_of(MODE_LABEL) if node else None


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    if at := shown_at(plan):
        yield _plugin(plan, at)
    if exporter := _exporter(plan):
        yield exporter


def _plugin(plan: Blueprint, at: Source) -> Daemon:
    terms: list[tuple[Requirement, ...]] = [(Requirement(MODE_LABEL, "In", MODES),)]
    if older(plan.cluster.kubernetes, "1.32"):
        # Then the plugin was a static pod, which needs no label.
        terms.append((Requirement(MODE_LABEL, "DoesNotExist"), Requirement(CARD_LABEL, "Exists")))
    unknown = Setting.fixed(None, MODE_LABEL, at)
    return Daemon(
        Program.CLOUD_PLUGIN,
        "cloud",
        "ACK",
        settings=unknown,
        version=unknown,
        placement=Placement(terms=tuple(terms), tolerations=(Toleration(operator="Exists"),)),
        tolerations=unknown,
        off_switch=f"label the nodes {MODE_LABEL}={DISABLED}",
    )


def _exporter(plan: Blueprint) -> Daemon | None:
    """It runs wherever ARMS Prometheus is on, which a node list alone does not show."""
    found, declared = plan.find("DaemonSet", _EXPORTER), plan.cluster.fact("ack", "exporter")
    owners = plan.cluster.owners
    has_arms = "cloud" in (owners.get("exporter"), owners.get("prometheus")) or plan.cluster.fact("ack", "clusterId")
    if not found and not (shown_at(plan) and has_arms and declared["enabled"].value is not False):
        return None
    usual = Setting.fixed(tolerations_for([]), f"the tolerations of DaemonSet arms-prom/{_EXPORTER}", declared.at)
    tolerations = found.get("spec", "template", "spec", "tolerations") if found else usual
    on_gpu_nodes = ((Requirement(MODE_LABEL, "Exists"),), (Requirement(CARD_LABEL, "Exists"),))
    return Daemon(
        Program.EXPORTER,
        "cloud",
        "ACK",
        settings=found.get("spec") if found else declared,
        version=Setting.fixed(None, "the image tag", tolerations.at),
        placement=Placement.of({"tolerations": tolerations.value})._replace(terms=on_gpu_nodes),
        tolerations=tolerations,
        namespace="arms-prom",
        off_switch="turn ACK's GPU exporter off in ARMS and set ack.exporter.enabled: false",
    )


def offers(plan: Forecast, node: Node, plugin: Daemon) -> list[Offer] | None:
    mode, memory = node.labels.get(MODE_LABEL, "default"), node.card and node.card.memory_mib
    if node.gpus is None:
        return None
    if mode not in SHARED_MODES:
        return [Offer("aliyun.com/gpu" if mode == "topology" else GPU_RESOURCE, node.gpus, "whole", plugin)]
    if not memory:
        return None
    # A container's share comes from one card.
    per_card = memory // 1024
    found = [Offer(MEMORY_RESOURCE, node.gpus * per_card, "cgpu", plugin, per_card, unit_mib=1024, note=_CGPU_NOTE)]
    if mode == "core_mem":
        found.append(Offer("aliyun.com/gpu-core.percentage", node.gpus * 100, "cgpu", plugin, 100))
    return found
