"""The cluster, node and workload dashboards. A query whose fields no card of the stack reports is left out."""

from gpu_platform.monitoring.counters import DRIVER_LABEL
from gpu_platform.monitoring.grafana import Dashboard, Panel, Unit, Variable
from gpu_platform.monitoring.series import ACK, GPU_RESOURCES, WINDOW, Series, either

_GPU = "GPU {{gpu}}"
_DEVICE = "GPU {{gpu}} {{GPU_I_ID}}"
_QUEUE_RESOURCES = 'resource=~"nvidia.com/.*|amd.com/gpu|volcano.sh/vgpu-number"'
_SHARED = "A card that several pods share shows its whole value for each of them."


def build_dashboards(series: Series) -> dict[str, Dashboard]:
    dashboards = [_cluster(series)]
    if series.fields:
        # ACK's own workload dashboard has per-process detail that ours could only repeat.
        dashboards += [_node(series)] if series.dialect is ACK else [_node(series), _workload(series)]
    return {dashboard.uid: dashboard.keeping(series.has) for dashboard in dashboards}


def _stat(title: str, unit: Unit, query: str, legend: str = "") -> Panel:
    return Panel("stat", title, unit, {legend: query})


def _graph(title: str, unit: Unit, queries: dict[str, str], description: str = "") -> Panel:
    return Panel("timeseries", title, unit, queries, description)


def _legend(*labels: str) -> str:
    return "/".join("{{" + label + "}}" for label in labels)


def _over(function: str, query: str, by: str = "") -> str:
    return query and (f"{function} by ({by}) ({query})" if by else f"{function}({query})")


def _allocated(series: Series, by: str = "") -> str:
    """0 when there are cards and none is in use, and no data when there are no cards."""
    return either(_over("count", series.allocated_cards(), by), f"0 * {_over('count', series.cards(), by)}")


def _allocated_memory(series: Series) -> str:
    size = f"({series.device_memory('USED')} + {series.device_memory('FREE')})"
    if series.dialect is ACK:
        return f"sum({size} * on (UUID) group_left () {series.per_card('DCGM_CUSTOM_DEV_FB_ALLOCATED')})"
    host, holders = series.unified("MemTotal"), series.holders()
    held = series.any_of(f"{size} and on (UUID, GPU_I_ID) {holders}", host and f"{host} and on (node) {holders}")
    return held and either(f"sum({held})", f"0 * count({series.cards()})")


def _last_xid(series: Series) -> str:
    return either(series.per_card("DCGM_FI_DEV_XID_ERRORS"), f"0 * {series.cards()}")


def _cluster(series: Series) -> Dashboard:
    node, by_node, cards = series.node, _legend(series.node), series.cards()
    used, total = series.memory_used(), series.memory_total()
    table = {
        "GPUs": _over("count", cards, node),
        "Allocated": _allocated(series, node),
        "Utilisation %": _over("avg", series.card_busy(), node),
        "Memory used %": used and f"100 * {used} / {total}",
        "Hottest C": _over("max", series.per_card("DCGM_FI_DEV_GPU_TEMP"), node),
        "Power W": _over("sum", series.per_card("DCGM_FI_DEV_POWER_USAGE"), node),
    }
    rows = {
        "Overview": [
            _stat("GPU nodes", "none", f"count(count by ({node}) ({cards}))"),
            _stat("GPUs", "none", f"count({cards})"),
            _stat("Allocated GPUs", "none", _allocated(series)),
            _stat("Mean utilisation", "percent", _over("avg", series.card_busy())),
            _stat("GPU memory", "bytes", _over("sum", total)),
            _stat("Allocated memory", "bytes", _allocated_memory(series)),
            _stat("Used memory", "bytes", _over("sum", used)),
            _stat("Mean memory-copy utilisation", "percent", f"avg({series.per_card('DCGM_FI_DEV_MEM_COPY_UTIL')})"),
            Panel("table", "Nodes", "none", table),
            _graph("Utilisation by node", "percent", {by_node: table["Utilisation %"]}),
            _graph("Used memory by node", "bytes", {by_node: used}),
            _graph("Last XID", "none", {by_node: _over("max", _last_xid(series), node)}, "The code stays. 0 is none."),
            _advertised(series),
        ],
        "Volcano queues": _queues() if series.volcano else [],
        "vGPU": _vgpu_bookings(series) if series.vgpu else [],
    }
    return Dashboard("gpu-cluster", "GPUs / Cluster", (), rows)


def _advertised(series: Series) -> Panel:
    """In the scheduler's units: slices, instances and AMD cards. DRA devices are not node resources."""
    resources = f'resource=~"{GPU_RESOURCES}"'
    offered = _over("sum", series.state("kube_node_status_allocatable", resources, also_by="resource"), "resource")
    asked = f"max by (namespace, pod, container, resource) (kube_pod_container_resource_limits{{{resources}}})"
    running = f'{asked} and on (namespace, pod) kube_pod_status_phase{{phase="Running"}} == 1'
    queries = {
        "{{resource}} advertised": offered,
        "{{resource}} in use": either(_over("sum", running, "resource"), f"0 * {offered}"),
    }
    only_dra = all(pool.mode == "dra" for pool in series.pools.values())
    return _graph("Advertised and in use", "none", {} if only_dra else queries)


def _queues() -> list[Panel]:
    def gpus(amount: str) -> dict[str, str]:
        # Volcano counts in thousandths, and has no series for a resource until a job asks for it.
        scalar = f"max by (queue_name, resource) (volcano_queue_{amount}_scalar_resources{{{_QUEUE_RESOURCES}}}) / 1000"
        none = f"0 * max by (queue_name) (volcano_queue_{amount}_milli_cpu)"
        return {"{{queue_name}} {{resource}}": f"{scalar} or on (queue_name) {none}"}

    groups = {
        f"{{{{queue_name}}}} {state}": f"max by (queue_name) (volcano_queue_pod_group_{state}_count)"
        for state in ("running", "inqueue", "pending")
    }
    return [
        _graph("GPUs allocated by queue", "none", gpus("allocated")),
        _graph("GPUs requested by queue", "none", gpus("request")),
        _graph("GPUs deserved by queue", "none", gpus("deserved")),
        _graph("Pod groups by queue", "none", groups),
    ]


def _vgpu_bookings(series: Series) -> list[Panel]:
    def booked(name: str) -> str:
        return f"max by (NodeName, devID) (volcano_vgpu_device_{name}{{{series.on_node('NodeName')}}})"

    card = "{{NodeName}} {{devID}}"
    return [
        _graph("vGPU memory booked", "percentunit", {card: f"{booked('allocated_memory')} / {booked('memory_limit')}"}),
        _graph("vGPU cores booked", "percent", {card: booked("allocated_cores")}),
        _graph("vGPU pods per card", "none", {card: booked("shared_number")}),
    ]


def _node(whole: Series) -> Dashboard:
    variable = "GPUNode" if whole.dialect is ACK else "node"
    series = whole._replace(node_filter=f"${variable}")
    driver = f"group by ({DRIVER_LABEL}) ({series.cards(also_by=DRIVER_LABEL)})"
    rows = {
        "Overview": [
            _stat("GPUs", "none", f"count({series.cards()})"),
            _stat("Allocated GPUs", "none", _allocated(series)),
            _stat("Last XID", "none", _last_xid(series), _GPU),
            _stat("Used memory", "bytes", series.memory_used()),
            Panel("table", "Driver", "none", {"Present": "" if series.dialect is ACK else driver}),
            _mode(series),
        ],
        "Utilisation": [
            _graph("GPU utilisation", "percent", {_DEVICE: series.device_busy()}),
            _by_card(series, "Memory-copy utilisation", "percent", "DEV_MEM_COPY_UTIL"),
            _by_card(series, "Encoder and decoder", "percent", encoder="DEV_ENC_UTIL", decoder="DEV_DEC_UTIL"),
        ],
        "Memory": _node_memory(series),
        "Workloads": _node_workloads(series),
        "Profiling": [
            _graph("SM activity", "percentunit", {_DEVICE: series.per_device("DCGM_FI_PROF_SM_ACTIVE")}),
            _graph("Tensor activity", "percentunit", {_DEVICE: series.per_device("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE")}),
            _graph("Memory activity", "percentunit", {_DEVICE: series.per_device("DCGM_FI_PROF_DRAM_ACTIVE")}),
            _by_card(series, "PCIe", "Bps", sent="PROF_PCIE_TX_BYTES", received="PROF_PCIE_RX_BYTES"),
            _by_card(series, "NVLink", "Bps", sent="PROF_NVLINK_TX_BYTES", received="PROF_NVLINK_RX_BYTES"),
        ],
        "Heat, power and clocks": _node_power(series),
        "Memory health": [
            _by_card(series, "ECC errors", "none", single="DEV_ECC_SBE_VOL_TOTAL", double="DEV_ECC_DBE_VOL_TOTAL"),
            _by_card(series, "Retired pages", "none", single="DEV_RETIRED_SBE", double="DEV_RETIRED_DBE"),
            _by_card(
                series,
                "Remapped rows",
                "none",
                single="DEV_CORRECTABLE_REMAPPED_ROWS",
                double="DEV_UNCORRECTABLE_REMAPPED_ROWS",
            ),
        ],
    }
    chooser = Variable(variable, whole.raw("DCGM_FI_DEV_GPU_TEMP"), whole.node, several=False)
    return Dashboard("gpu-node", "GPUs / Node", (chooser,), rows)


def _by_card(series: Series, title: str, unit: Unit, field: str = "", **named: str) -> Panel:
    fields = named or {"": field}
    queries = {f"{_GPU} {name}".strip(): series.per_card(f"DCGM_FI_{one}") for name, one in fields.items()}
    return _graph(title, unit, queries)


def _mode(series: Series) -> Panel:
    if series.dialect is ACK:
        mode = series.per_card("DCGM_CUSTOM_ALLOCATE_MODE")
        return Panel("table", "Allocation mode", "none", {"Mode": mode}, "0 is none, 1 exclusive and 2 shared.")
    labels = "label_gpu_platform_pool, label_gpu_platform_sharing"
    mode = series.state("kube_node_labels", also_by=labels) if series.own_prometheus else ""
    return Panel("table", "Pool and sharing mode", "none", {"Present": mode})


def _node_memory(series: Series) -> list[Panel]:
    host = {"available": series.unified("MemAvailable"), "total": series.unified("MemTotal")}
    return [
        _graph("Used GPU memory", "bytes", {_DEVICE: series.device_memory("USED")}),
        _graph("Free GPU memory", "bytes", {_DEVICE: series.device_memory("FREE")}),
        _graph("Used BAR1 memory", "bytes", {_DEVICE: f"{2**20} * {series.per_device('DCGM_FI_DEV_BAR1_USED')}"}),
        _graph("Unified memory", "bytes", host, "The GPU and the host share it."),
    ]


def _node_workloads(series: Series) -> list[Panel]:
    busy, pod = series.device_busy(), _legend(series.dialect.namespace, series.dialect.pod)
    if series.dialect is ACK:
        by = f"{series.card}, {series.workload}"
        cores, memory = (
            f"max by ({by}) ({series.raw(f'DCGM_CUSTOM_PROCESS_{name}')})" for name in ("SM_UTIL", "MEM_USED")
        )
        return [
            _graph("Utilisation by pod", "percent", {f"{pod} {_GPU}": cores}),
            _graph("Memory by pod", "bytes", {f"{pod} {_GPU}": f"{2**20} * {memory}"}),
        ]
    unrequested = busy and either(f"{busy} unless on (UUID, GPU_I_ID) {series.holders()}", f"0 * {busy}")
    return [
        _graph("Utilisation by pod", "percent", {f"{pod} {_DEVICE}": _held(series, busy)}, _SHARED),
        _graph("Use without a request", "percent", {_DEVICE: unrequested}, "Work on a GPU that no pod was given."),
    ]


def _node_power(series: Series) -> list[Panel]:
    clocks = {
        f"{_GPU} {name}": f"1e6 * {series.per_card(f'DCGM_FI_DEV_{field}_CLOCK')}"
        for name, field in (("core", "SM"), ("memory", "MEM"))
    }
    slowed = {
        f"{_GPU} {name}": f"{series.rise(f'DCGM_FI_DEV_{field}_VIOLATION')} > bool 0"
        for name, field in (("heat", "THERMAL"), ("power", "POWER"))
    }
    energy = f"{series.per_card('DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION')} / 3.6e9"
    return [
        _by_card(series, "Temperature", "celsius", core="DEV_GPU_TEMP", memory="DEV_MEMORY_TEMP"),
        _by_card(series, "Power", "watt", "DEV_POWER_USAGE"),
        _graph("Energy since the driver was loaded", "kwatth", {_GPU: energy}),
        _graph("Clocks", "hertz", clocks),
        _graph("Throttle reasons", "none", slowed, f"1 when the card was slowed down in the last {WINDOW}."),
    ]


def _held(series: Series, per_device: str, *matchers: str) -> str:
    """A card's or instance's value, for each pod that holds it."""
    return per_device and f"{series.holders(*matchers)} * on ({series.device}) group_left () ({per_device})"


def _workload(series: Series) -> Dashboard:
    chosen, pod = ('namespace=~"$namespace"', 'pod=~"$pod"'), _legend("namespace", "pod")
    holders, on_device = series.holders(*chosen), f"{pod} {{{{node}}}} {_DEVICE}"
    sharers = f"count by ({series.device}) ({series.holders()})"
    devices = f"count by (UUID) (group by (UUID, GPU_I_ID) ({series.raw('DCGM_FI_DEV_GPU_TEMP')}))"
    share = f"{holders} / on ({series.device}) group_left () {sharers} / on (UUID) group_left () {devices}"
    split = "A card is split evenly among its MIG instances, and each among the pods that hold it."
    busy = _held(series, series.device_busy(), *chosen)
    host = series.unified("MemAvailable")
    rows = {
        "Overview": [
            _stat("Pods with a GPU", "none", f"count(group by ({series.workload}) ({holders}))"),
            _stat("GPUs in use", "none", f"count(group by (UUID) ({holders}))"),
            _graph("GPUs by namespace", "none", {"{{namespace}}": _over("sum", share, "namespace")}, split),
            _graph("Utilisation by namespace", "percent", {"{{namespace}}": _over("avg", busy, "namespace")}, _SHARED),
            Panel("table", "Pods", "none", {"Share of a card": share, "Utilisation %": busy}, split),
        ],
        "Pods": [
            _graph("GPU utilisation", "percent", {on_device: busy}, _SHARED),
            _graph("GPU memory", "bytes", {on_device: _held(series, series.device_memory("USED"), *chosen)}, _SHARED),
            _graph("Unified memory left", "bytes", {"{{node}}": host and f"{host} and on (node) {holders}"}),
            _graph("Power", "watt", {on_device: _held(series, series.per_device("DCGM_FI_DEV_POWER_USAGE"), *chosen)}),
        ],
        "vGPU": _vgpu_pods(", ".join(chosen)) if series.vgpu else [],
    }
    names = "DCGM_FI_DEV_GPU_TEMP" + ("|vGPU_device_memory_limit_in_bytes" if series.vgpu else "")
    variables = (
        Variable("namespace", f'{{__name__=~"{names}", job=~"gpu-platform/.*"}}', "namespace"),
        Variable("pod", f'{{__name__=~"{names}", job=~"gpu-platform/.*", {chosen[0]}}}', "pod"),
    )
    return Dashboard("gpu-workload", "GPUs / Workloads", variables, rows)


def _vgpu_pods(chosen: str) -> list[Panel]:
    def by_pod(metric: str) -> str:
        return f"sum by (namespace, pod) (max by (namespace, pod, container, UUID) ({metric}{{{chosen}}}))"

    pod = _legend("namespace", "pod")
    memory = {f"{pod} {name}": by_pod(f"vGPU_device_memory_{name}_in_bytes") for name in ("usage", "limit")}
    return [
        _graph("vGPU memory", "bytes", memory),
        _graph("vGPU utilisation", "percent", {pod: by_pod("Device_utilization_desc_of_container")}),
    ]
