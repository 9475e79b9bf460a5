"""The DCGM fields that our queries read, the cards that have them, and the exporter's list of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # The rules read this module, and checking plain files must not load pydantic.
    from gpu_platform.core.pools import PoolSpec
    from gpu_platform.monitoring.spec import CounterSpec

DRIVER_LABEL = "DCGM_FI_DRIVER_VERSION"
XID_COUNT = "DCGM_EXP_XID_ERRORS_COUNT"
_FIELD = re.compile(r"DCGM_(?:FI|EXP)_\w+")


def _any_card(pool: PoolSpec) -> bool:
    return True


def _discrete(pool: PoolSpec) -> bool:
    return not pool.card.unified_memory


def _uncut(pool: PoolSpec) -> bool:
    return pool.mode != "mig"


def _discrete_uncut(pool: PoolSpec) -> bool:
    return _discrete(pool) and _uncut(pool)


def _data_centre(pool: PoolSpec) -> bool:
    """A card outside the catalogue may be a desktop one, which has no profiling counters."""
    return _discrete(pool) and (pool.card.compute is not None or pool.mode == "mig")


def _retires_pages(pool: PoolSpec) -> bool:
    return _discrete(pool) and (pool.card.compute or (0, 0)) < (8, 0)


def _remaps_rows(pool: PoolSpec) -> bool:
    return _discrete(pool) and (pool.card.compute or (8, 0)) >= (8, 0)


def _nvlink(pool: PoolSpec) -> bool:
    return bool(pool.card.mig) or pool.card.family == "volta"


class Counter(NamedTuple):
    type: str
    help: str
    reported_by: Callable[[PoolSpec], bool] = _any_card


COUNTERS = {
    DRIVER_LABEL: Counter("label", "Driver version."),
    XID_COUNT: Counter("gauge", "XID errors of the last five minutes by code."),
    "DCGM_FI_DEV_XID_ERRORS": Counter("gauge", "Code of the last XID error."),
    "DCGM_FI_DEV_GPU_TEMP": Counter("gauge", "Core temperature in Celsius."),
    "DCGM_FI_DEV_MEMORY_TEMP": Counter("gauge", "Memory temperature in Celsius.", _discrete),
    "DCGM_FI_DEV_POWER_USAGE": Counter("gauge", "Power draw in watts."),
    "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION": Counter("counter", "Millijoules since the driver was loaded."),
    "DCGM_FI_DEV_SM_CLOCK": Counter("gauge", "Core clock in MHz."),
    "DCGM_FI_DEV_MEM_CLOCK": Counter("gauge", "Memory clock in MHz.", _discrete),
    "DCGM_FI_DEV_GPU_UTIL": Counter("gauge", "Busy time in percent.", _uncut),
    "DCGM_FI_DEV_MEM_COPY_UTIL": Counter("gauge", "Memory busy time in percent.", _discrete_uncut),
    "DCGM_FI_DEV_ENC_UTIL": Counter("gauge", "Encoder busy time in percent.", _discrete_uncut),
    "DCGM_FI_DEV_DEC_UTIL": Counter("gauge", "Decoder busy time in percent.", _discrete_uncut),
    "DCGM_FI_DEV_FB_USED": Counter("gauge", "Used memory in MiB.", _discrete),
    "DCGM_FI_DEV_FB_FREE": Counter("gauge", "Free memory in MiB.", _discrete),
    "DCGM_FI_DEV_BAR1_USED": Counter("gauge", "Used BAR1 memory in MiB.", _discrete),
    "DCGM_FI_DEV_THERMAL_VIOLATION": Counter("counter", "Time slowed down by heat."),
    "DCGM_FI_DEV_POWER_VIOLATION": Counter("counter", "Time slowed down by the power limit.", _discrete),
    "DCGM_FI_DEV_ECC_SBE_VOL_TOTAL": Counter("counter", "Corrected memory errors since the last reset.", _discrete),
    "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL": Counter("counter", "Uncorrected memory errors since the last reset.", _discrete),
    "DCGM_FI_DEV_RETIRED_SBE": Counter("counter", "Pages retired after corrected errors.", _retires_pages),
    "DCGM_FI_DEV_RETIRED_DBE": Counter("counter", "Pages retired after uncorrected errors.", _retires_pages),
    "DCGM_FI_DEV_RETIRED_PENDING": Counter("gauge", "Pages that wait for a reset.", _retires_pages),
    "DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS": Counter("counter", "Rows remapped after corrected errors.", _remaps_rows),
    "DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS": Counter("counter", "Rows remapped after other errors.", _remaps_rows),
    "DCGM_FI_DEV_ROW_REMAP_FAILURE": Counter("gauge", "1 when a row could not be remapped.", _remaps_rows),
    "DCGM_FI_DEV_PCIE_REPLAY_COUNTER": Counter("counter", "PCIe packets sent again.", _discrete),
    "DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL": Counter("counter", "NVLink checksum errors.", _nvlink),
    "DCGM_FI_PROF_GR_ENGINE_ACTIVE": Counter("gauge", "Busy time as a ratio.", _data_centre),
    "DCGM_FI_PROF_SM_ACTIVE": Counter("gauge", "Ratio of cycles with work on the multiprocessors.", _data_centre),
    "DCGM_FI_PROF_PIPE_TENSOR_ACTIVE": Counter("gauge", "Ratio of cycles with tensor work.", _data_centre),
    "DCGM_FI_PROF_DRAM_ACTIVE": Counter("gauge", "Ratio of cycles with memory traffic.", _data_centre),
    "DCGM_FI_PROF_PCIE_TX_BYTES": Counter("gauge", "PCIe bytes sent per second.", _data_centre),
    "DCGM_FI_PROF_PCIE_RX_BYTES": Counter("gauge", "PCIe bytes received per second.", _data_centre),
    "DCGM_FI_PROF_NVLINK_TX_BYTES": Counter("gauge", "NVLink bytes sent per second.", _nvlink),
    "DCGM_FI_PROF_NVLINK_RX_BYTES": Counter("gauge", "NVLink bytes received per second.", _nvlink),
}

_DEFAULT_DEVICE_FIELDS = """SM_CLOCK MEM_CLOCK MEMORY_TEMP GPU_TEMP POWER_USAGE TOTAL_ENERGY_CONSUMPTION GPU_UTIL
    PCIE_REPLAY_COUNTER MEM_COPY_UTIL ENC_UTIL DEC_UTIL XID_ERRORS FB_FREE FB_USED FB_RESERVED NVLINK_BANDWIDTH_TOTAL
    VGPU_LICENSE_STATUS UNCORRECTABLE_REMAPPED_ROWS CORRECTABLE_REMAPPED_ROWS ROW_REMAP_FAILURE"""
_DEFAULT_PROFILING_FIELDS = "GR_ENGINE_ACTIVE PIPE_TENSOR_ACTIVE DRAM_ACTIVE PCIE_TX_BYTES PCIE_RX_BYTES"
# What NVIDIA's exporter collects with no list of ours, and all that we count on from ACK's.
DEFAULT_FIELDS = frozenset(
    [DRIVER_LABEL]
    + [f"DCGM_FI_DEV_{name}" for name in _DEFAULT_DEVICE_FIELDS.split()]
    + [f"DCGM_FI_PROF_{name}" for name in _DEFAULT_PROFILING_FIELDS.split()]
)


def fields_in(query: str) -> list[str]:
    return _FIELD.findall(query)


def reported_fields(pools: Iterable[PoolSpec]) -> frozenset[str]:
    """The fields that at least one of these pools has. The exporter omits the others, and does not write 0."""
    kinds = list({(pool.card, pool.mode): pool for pool in pools}.values())
    tests = {test for test in {counter.reported_by for counter in COUNTERS.values()} if any(map(test, kinds))}
    return frozenset(name for name, counter in COUNTERS.items() if counter.reported_by in tests)


def counter_list(queries: Iterable[str], extras: Iterable[CounterSpec]) -> str:
    """The exporter's CSV. A field that a query reads keeps our type, since a label would have no series."""
    rows = {extra.field: Counter(extra.type, extra.help) for extra in extras}
    rows |= {name: COUNTERS[name] for name in fields_in(" ".join(queries))}
    return "".join(f"{name}, {rows[name].type}, {rows[name].help}\n" for name in sorted(rows))
