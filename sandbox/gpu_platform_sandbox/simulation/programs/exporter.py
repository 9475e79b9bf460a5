"""dcgm-exporter's start: it reads its list of counters once, and refuses a malformed one."""

import csv

from gpu_platform_sandbox.simulation.host import CrashError, Process

_GAUGES = """SM_CLOCK MEM_CLOCK MEMORY_TEMP GPU_TEMP POWER_USAGE GPU_UTIL MEM_COPY_UTIL ENC_UTIL DEC_UTIL XID_ERRORS
    FB_FREE FB_USED FB_RESERVED VGPU_LICENSE_STATUS ROW_REMAP_FAILURE"""
_COUNTERS = """TOTAL_ENERGY_CONSUMPTION PCIE_REPLAY_COUNTER NVLINK_BANDWIDTH_TOTAL UNCORRECTABLE_REMAPPED_ROWS
    CORRECTABLE_REMAPPED_ROWS"""
_PROFILING = "GR_ENGINE_ACTIVE PIPE_TENSOR_ACTIVE DRAM_ACTIVE PCIE_TX_BYTES PCIE_RX_BYTES"

DEFAULT_COUNTERS = (
    {f"DCGM_FI_DEV_{name}": "gauge" for name in _GAUGES.split()}
    | {f"DCGM_FI_DEV_{name}": "counter" for name in _COUNTERS.split()}
    | {f"DCGM_FI_PROF_{name}": "gauge" for name in _PROFILING.split()}
    | {"DCGM_FI_DRIVER_VERSION": "label"}
)
_IN_IMAGE = ("/etc/dcgm-exporter/default-counters.csv", "/etc/dcgm-exporter/dcp-metrics-included.csv")


def dcgm_exporter(process: Process) -> None:
    process.load_nvml()
    if "counters" not in process.memory:
        path = process.flag("-f", "--collectors") or process.env("DCGM_EXPORTER_COLLECTORS", _IN_IMAGE[0])
        text = process.files().get(path)
        if text is None and path not in _IN_IMAGE:
            raise CrashError(f"open {path}: no such file or directory")
        process.memory["counters"] = DEFAULT_COUNTERS if text is None else parse_counters(text)


def parse_counters(text: str) -> dict[str, str]:
    """Each field's Prometheus type."""
    counters = {}
    for row in csv.reader(line for line in text.splitlines() if line.strip() and not line.startswith("#")):
        if len(row) != 3:
            raise CrashError(f"malformed CSV record; err: failed to parse line (`{row}`), expected 3 fields")
        name, kind = row[0].strip(), row[1].strip()
        if not name.startswith(("DCGM_FI_", "DCGM_EXP_")):
            raise CrashError(f"could not find DCGM field; err: unknown field '{name}'")
        if kind not in ("gauge", "counter", "histogram", "summary", "label"):
            raise CrashError(f"could not find Prometheus metric type '{kind}'")
        counters[name] = kind
    return counters
