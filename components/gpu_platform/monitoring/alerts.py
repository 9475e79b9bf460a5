"""The alerts. One whose fields no card of the stack reports is left out, since it could never fire."""

from collections.abc import Callable, Mapping

from gpu_platform.core.alerts import Alert
from gpu_platform.core.blueprint import group_by
from gpu_platform.monitoring.counters import XID_COUNT
from gpu_platform.monitoring.series import ACK, EXPORTER_JOB, Series, either
from gpu_platform.monitoring.spec import ALERT_BY_POOL, ALERTS, AlertSpec, MonitoringSpec

HARDWARE_XIDS = (48, 64, 74, 79, 95, 119, 120, 140, 143)
APPLICATION_XIDS = (13, 31, 43, 45, 68, 109)
_UP = f'up{{job="{EXPORTER_JOB}"}}'
# The file systems that can hold the kubelet's data or the runtime's images.
_KUBELET_DISKS = 'mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"'

# From the stack's series and the threshold, the expression; empty when it does not apply to the stack.
Condition = Callable[[Series, str], str]


def _xid(codes: tuple[int, ...], *, listed: bool = True) -> Condition:
    def condition(series: Series, threshold: str) -> str:
        if series.dialect is ACK:
            return _new_last_xid(series, codes, listed)
        pattern = "|".join(map(str, codes))
        matcher = f'xid=~"{pattern}"' if listed else f'xid!~"|0|{pattern}"'
        return f"max by ({series.card}, xid) ({series.raw(XID_COUNT, matcher)}) > {threshold}"

    return condition


def _new_last_xid(series: Series, codes: tuple[int, ...], listed: bool) -> str:
    """This gauge keeps the last code for ever, so a code counts only for ten minutes after it appears."""
    last = series.raw("DCGM_FI_DEV_XID_ERRORS")
    others = " != ".join([last, "0", *map(str, codes)])
    now = f"{last} != 0 unless {others}" if listed else others
    count = f'count_values by ({series.card}) ("xid", {{}})'
    return f"{count.replace('{}', now)} unless {count.replace('{}', f'last_over_time({last}[30m] offset 10m)')}"


def _above(field: str) -> Condition:
    return lambda series, threshold: f"{series.per_card(field)} > {threshold}"


def _single_bit(series: Series, threshold: str) -> str:
    return f"{series.rise('DCGM_FI_DEV_ECC_SBE_VOL_TOTAL', '1h')} > {threshold}"


def _reset_due(series: Series, threshold: str) -> str:
    return series.any_of(
        f"{series.rise('DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS', '1h')} > {threshold}",
        f"{series.per_card('DCGM_FI_DEV_RETIRED_PENDING')} > {threshold}",
    )


def _hot(series: Series, threshold: str, by_pool: Mapping[str, float] | None = None) -> str:
    heat, on = series.per_card("DCGM_FI_DEV_GPU_TEMP"), f"on ({series.node})"
    if not by_pool:
        return f"{heat} > {threshold}"
    own = (f"{heat} > {_number(by_pool[pool])} and {on} {series.nodes([pool])}" for pool in sorted(by_pool))
    return either(*own, f"{heat} > {threshold} unless {on} {series.nodes(by_pool)}")


def _throttled(series: Series, _: str) -> str:
    return f"{series.rise('DCGM_FI_DEV_THERMAL_VIOLATION')} > 0"


def _link_errors(series: Series, threshold: str) -> str:
    fields = ("DCGM_FI_DEV_PCIE_REPLAY_COUNTER", "DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL")
    return series.any_of(*(f"{series.rise(field)} > {threshold}" for field in fields))


def _has_our_scrape(series: Series) -> bool:
    return bool(series.fields) and series.dialect is not ACK


def _exporter_down(series: Series, _: str) -> str:
    return f"max by (node) ({_UP}) == 0" if _has_our_scrape(series) else ""


def _exporter_missing(series: Series, _: str) -> str:
    if not series.fields:
        return ""
    sign = _UP if _has_our_scrape(series) else series.cards()
    # Autoscaled pools may all be empty, and then no exporter is right.
    always_some = any(pool.nodes for pool in series.nvidia_pools.values())
    return either(
        f"{series.gpu_nodes(nvidia_only=True)} unless on ({series.node}) {sign}",
        f"absent({sign})" if always_some else "",
    )


def _lost(series: Series, threshold: str) -> str:
    pools = series.nvidia_pools
    counted = f"count by ({series.node}) ({series.cards()})"
    by_count = group_by(pools, lambda name: pools[name].gpus_per_node)
    declared = either(
        *(f"{count} * {series.nodes(names)}" for count, names in sorted(by_count.items())),
        f"max_over_time({counted}[1d:5m])" if series.has_unnamed_nodes else "",
    )
    # An exporter that answers with no card has lost them all. One that does not answer has its own alert.
    seen = either(counted, f"0 * (max by (node) ({_UP}) == 1)" if _has_our_scrape(series) else "")
    return f"{declared} - {seen} > {threshold}"


def _idle(series: Series, threshold: str) -> str:
    if not series.device_busy():
        return ""
    idle = f"{series.device_busy()} < {threshold}"
    if series.dialect is ACK:
        return f"{idle} and on (UUID) {series.allocated_cards()}"
    return f"{series.holders()} and on (UUID, GPU_I_ID) {idle}"


def _vgpu_unusable(series: Series, _: str) -> str:
    number, memory = (
        series.state("kube_node_status_allocatable", f'resource="volcano_sh_vgpu_{name}"')
        for name in ("number", "memory")
    )
    return f"{number} > 0 unless {memory} > 0" if series.vgpu else ""


def _unified_memory_low(series: Series, threshold: str) -> str:
    available = series.unified("MemAvailable")
    return available and f"100 * {available} / {series.unified('MemTotal')} < {threshold}"


def _disk_low(series: Series, threshold: str) -> str:
    def free(left: str, size: str) -> str:
        part, whole = (series.host(f"node_filesystem_{name}", _KUBELET_DISKS) for name in (left, size))
        return f"min by ({series.node}) (100 * {part} / {whole}) < {threshold}"

    evicting = series.state("kube_node_status_condition", 'condition="DiskPressure"', 'status="true"')
    low = either(free("avail_bytes", "size_bytes"), free("files_free", "files"), f"{evicting} == 1")
    return f"{low} and on ({series.node}) {series.gpu_nodes()}"


# In a summary, <name> stands for that label.
_CARD = "GPU <gpu> of <node>"
_CONDITIONS: dict[str, tuple[Condition, str]] = {
    "GpuXidHardware": (_xid(HARDWARE_XIDS), f"{_CARD} reported XID <xid>, a hardware fault."),
    "GpuXidDegrading": (_xid(HARDWARE_XIDS + APPLICATION_XIDS, listed=False), f"{_CARD} reported XID <xid>."),
    "GpuXidApplication": (_xid(APPLICATION_XIDS), f"A program on {_CARD} caused XID <xid>."),
    "GpuEccDoubleBit": (_above("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL"), f"{_CARD} had an uncorrected memory error."),
    "GpuEccSingleBit": (_single_bit, f"{_CARD} is correcting many memory errors."),
    "GpuRowRemapFailed": (_above("DCGM_FI_DEV_ROW_REMAP_FAILURE"), f"{_CARD} could not replace a bad memory row."),
    "GpuResetDue": (_reset_due, f"{_CARD} needs a reset to take bad memory out of use."),
    "GpuHot": (_hot, f"{_CARD} is too hot."),
    "GpuThrottled": (_throttled, f"{_CARD} is slowed down by heat."),
    "GpuLinkErrors": (_link_errors, f"{_CARD} has PCIe or NVLink errors."),
    "GpuExporterDown": (_exporter_down, "The GPU exporter of <node> does not answer."),
    "GpuExporterMissing": (_exporter_missing, 'No GPU metrics come from {{ or $labels.node "any node" }}.'),
    "GpuLost": (_lost, "<node> shows fewer GPUs than it should have."),
    "GpuIdleButAllocated": (_idle, f"{_CARD} is allocated and idle."),
    "VgpuUnusable": (_vgpu_unusable, "<node> advertises vGPUs and no vGPU memory, so no vGPU pod can start on it."),
    "GpuUnifiedMemoryLow": (_unified_memory_low, "<node> is running out of the memory that its GPU and host share."),
    "GpuNodeDiskLow": (_disk_low, "<node> is close to evicting pods for lack of disk."),
}


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) else str(value)


def _summary(text: str, series: Series) -> str:
    text = text.replace("<", "{{ $labels.").replace(">", " }}")
    return text.replace("$labels.node", f"$labels.{series.node}")


def build_alerts(spec: MonitoringSpec, series: Series) -> tuple[Alert, ...]:
    alerts = []
    for name, usual in ALERTS.items():
        condition, summary = _CONDITIONS[name]
        chosen = spec.alerts.get(name) or AlertSpec.model_construct()
        threshold = _number((usual.threshold or 0) if chosen.threshold is None else chosen.threshold)
        expr = _hot(series, threshold, chosen.pools) if name == ALERT_BY_POOL else condition(series, threshold)
        if chosen.enabled and series.has(expr):
            minutes = usual.minutes if chosen.for_minutes is None else chosen.for_minutes
            severity, runbook = chosen.severity or usual.severity, f"{spec.runbook_url}#{name.lower()}"
            alerts.append(Alert(name, expr, minutes, severity, _summary(summary, series), runbook))
    return tuple(alerts)
