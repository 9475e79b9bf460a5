"""Volcano's vGPU device plugin, and the kubelet's limit on the size of its device list."""

import json
from dataclasses import dataclass

import yaml

from gpu_platform_sandbox.data import Obj, dig, load_yaml
from gpu_platform_sandbox.simulation.host import CrashError, Process

GRPC_MESSAGE_LIMIT = 4 * 1024 * 1024

_DEVICE_CONFIG = "volcano-vgpu-device-config"


@dataclass(frozen=True)
class VgpuConfig:
    number_resource: str
    memory_resource: str
    cores_resource: str
    split: int
    factor: int
    cores: int


def list_bytes(uuid: str, units: int) -> int:
    """One card's share of the protobuf message: a Device per unit, each holding an ID and a health string."""
    framing = 3 * 2  # a tag and a length for the device and for each of its two strings
    fixed = framing + len(f"{uuid}-memory-") + len("Healthy")
    digits = units + sum(max(0, units - 10**place) for place in range(1, len(str(units))))
    return units * fixed + digits


def vgpu_plugin(process: Process) -> None:
    process.load_nvml()
    machine = process.machine
    if machine.card.memory_mib is None:
        raise CrashError("panic: failed to get memory info: Not Supported")
    if "config" not in process.memory:
        process.memory["config"] = _read_config(process)
    config: VgpuConfig = process.memory["config"]
    units = machine.card.memory_mib // config.factor
    listed = 32767 if process.older_than(1, 12) and not process.older_than(1, 10) else units
    uuids = [machine.gpu_uuid(index) for index in range(process.gpus)]
    fits = sum(list_bytes(uuid, listed) for uuid in uuids) <= GRPC_MESSAGE_LIMIT
    process.effects.resources |= {
        config.number_resource: process.gpus * config.split,
        config.memory_resource: process.gpus * listed if fits else 0,
        config.cores_resource: process.gpus * config.cores,
    }
    process.effects.annotations["volcano.sh/node-vgpu-register"] = "".join(
        f"{uuid},{config.split},{units},NVIDIA-{machine.card.product},true,hami-core:" for uuid in uuids
    )


def _read_config(process: Process) -> VgpuConfig:
    data = process.config_map(_DEVICE_CONFIG, "kube-system") or process.config_map(_DEVICE_CONFIG, "volcano-system")
    if not data or "device-config.yaml" not in data:
        raise CrashError(f'configmaps "{_DEVICE_CONFIG}" not found in kube-system or volcano-system')
    try:
        nvidia = load_yaml(data["device-config.yaml"])["nvidia"]
        nodes = dig(json.loads(process.files().get("/config/config.json", "{}")), "nodeconfig", default=[])
        own: Obj = next((node for node in nodes if node.get("name") == process.machine.name), {})
        configured_factor = 1 if process.older_than(1, 12) else nvidia.get("gpuMemoryFactor")
        split = own.get("devicesplitcount") or process.flag("--device-split-count") or nvidia["deviceSplitCount"]
        return VgpuConfig(
            nvidia["resourceCountName"],
            nvidia["resourceMemoryName"],
            nvidia["resourceCoreName"],
            split=int(split),
            factor=max(1, int(process.flag("--gpu-memory-factor") or configured_factor or 1)),
            cores=int(100 * float(process.flag("--device-cores-scaling") or nvidia.get("deviceCoreScaling") or 1)),
        )
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise CrashError(f"cannot use the config in {_DEVICE_CONFIG}: {error!r}") from None
