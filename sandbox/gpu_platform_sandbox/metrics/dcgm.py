"""dcgm-exporter, NVIDIA's and ACK's: only the counters that its list names and that the card supports."""

import re
from collections.abc import Iterator

from gpu_platform_sandbox.data import version_of
from gpu_platform_sandbox.hardware.cards import Card
from gpu_platform_sandbox.metrics.devices import Device, User, devices_of
from gpu_platform_sandbox.metrics.samples import Sample, uptime
from gpu_platform_sandbox.simulation.host import Process
from gpu_platform_sandbox.simulation.programs.exporter import DEFAULT_COUNTERS
from gpu_platform_sandbox.simulation.programs.others import ACK_MODE

# Idle and busy. A field that is not here reads 0, as the error counters of a healthy card do.
_READINGS = {
    "GPU_UTIL": (0, 80),
    "MEM_COPY_UTIL": (0, 30),
    "GPU_TEMP": (35, 65),
    "MEMORY_TEMP": (40, 70),
    "POWER_USAGE": (50, 250),
    "SM_CLOCK": (210, 1410),
    "MEM_CLOCK": (1215, 1215),
    "FB_RESERVED": (512, 512),
    "GR_ENGINE_ACTIVE": (0, 0.8),
    "SM_ACTIVE": (0, 0.7),
    "SM_OCCUPANCY": (0, 0.4),
    "PIPE_TENSOR_ACTIVE": (0, 0.5),
    "DRAM_ACTIVE": (0, 0.3),
    "PCIE_TX_BYTES": (0, 1e8),
    "PCIE_RX_BYTES": (0, 4e8),
}
_ALWAYS_ZERO_ON_UNIFIED_MEMORY = ("MEM_COPY_UTIL", "MEMORY_TEMP")


def supports(card: Card, device: Device, field: str) -> bool:
    if card.memory_mib is None:
        return not re.search("_FB_|_BAR1_|_PROF_|_ECC_|_RETIRED_|REMAP|_NVLINK_", field)
    if device.profile and field.endswith("_UTIL"):
        return False
    # Ampere replaced page retirement with row remapping.
    return ("_RETIRED_" if card.compute >= (8, 0) else "REMAP") not in field


def reading(card: Card, device: Device, field: str) -> float:
    name, busy = field.split("_", 3)[-1], bool(device.users)
    if card.memory_mib is None and name in _ALWAYS_ZERO_ON_UNIFIED_MEMORY:
        return 0
    used = device.memory_mib // 2 if busy else 0
    derived = {
        "FB_TOTAL": device.memory_mib,
        "FB_USED": used,
        "FB_FREE": device.memory_mib - used - _READINGS["FB_RESERVED"][0],
        "BAR1_TOTAL": 32768,
        "TOTAL_ENERGY_CONSUMPTION": round(uptime() * 50_000),
    }
    return derived.get(name, _READINGS.get(name, (0, 0))[busy])


def _identity(process: Process, device: Device) -> dict[str, str]:
    labels = {"gpu": str(device.index), "UUID": device.uuid, "device": f"nvidia{device.index}"}
    labels |= {"pci_bus_id": f"00000000:{device.index + 1:02X}:00.0", "modelName": process.machine.card.product}
    return labels | ({"GPU_I_PROFILE": device.profile, "GPU_I_ID": str(device.instance)} if device.profile else {})


def _fields(process: Process, device: Device, counters: dict[str, str], labels: dict[str, str]) -> Iterator[Sample]:
    extras = {
        "DCGM_FI_DEV_XID_ERRORS": {"err_code": "0", "err_msg": "No Error"},
        "DCGM_EXP_XID_ERRORS_COUNT": {"window_size_in_ms": "300000"},
    }
    for field, kind in counters.items():
        if kind != "label" and supports(process.machine.card, device, field):
            yield Sample(field, reading(process.machine.card, device, field), labels | extras.get(field, {}))


def nvidia_samples(process: Process) -> Iterator[Sample]:
    counters = process.memory["counters"]
    # A tag holds DCGM's version and then the exporter's. 4.8.3 renamed a label and learnt DRA's v1 API.
    recent = version_of(process.tag.partition("-")[2]) >= (4, 8, 3)
    common = {"hostname" if recent else "Hostname": process.machine.name}
    if counters.get("DCGM_FI_DRIVER_VERSION") == "label":
        common["DCGM_FI_DRIVER_VERSION"] = process.effects.driver or ""
    for device in devices_of(process):
        users = [user for user in device.users if _is_visible(process, user, recent)]
        users = users if process.env("KUBERNETES_VIRTUAL_GPUS") == "true" else users[-1:]
        owners = dict.fromkeys((user.namespace, user.pod, user.container) for user in users)
        for owner in [dict(zip(("namespace", "pod", "container"), key, strict=True)) for key in owners] or [{}]:
            yield from _fields(process, device, counters, _identity(process, device) | common | owner)


def _is_visible(process: Process, user: User, recent: bool) -> bool:
    if process.env("DCGM_EXPORTER_KUBERNETES") != "true":
        return False
    if not user.resource:
        return recent and process.env("KUBERNETES_ENABLE_DRA") == "true"
    known = ["nvidia.com/gpu", *process.env("NVIDIA_RESOURCE_NAMES").split(",")]
    return user.resource in known or user.resource.startswith("nvidia.com/mig-")


def ack_samples(process: Process) -> Iterator[Sample]:
    mode = {"default": 1, "disabled": 0, "": 0}.get(process.label(ACK_MODE), 2)
    for device in (device for device in devices_of(process) if not device.profile):
        labels = _identity(process, device) | {"NodeName": process.machine.name}
        yield from _fields(process, device, DEFAULT_COUNTERS, labels)
        yield Sample("DCGM_CUSTOM_ALLOCATE_MODE", mode if device.users else 0, labels)
        yield Sample("DCGM_CUSTOM_DEV_FB_TOTAL", device.memory_mib, labels)
        yield Sample("DCGM_CUSTOM_DEV_FB_ALLOCATED", int(bool(device.users)), labels)
        for user in device.users:
            owner = labels | {"NamespaceName": user.namespace, "PodName": user.pod, "ContainerName": user.container}
            yield Sample("DCGM_CUSTOM_PROCESS_SM_UTIL", _READINGS["GPU_UTIL"][1] / len(device.users), owner)
            yield Sample("DCGM_CUSTOM_PROCESS_MEM_USED", device.memory_mib / 2 / len(device.users), owner)
