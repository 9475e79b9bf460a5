"""The kubelet plugin of NVIDIA's DRA driver: publishes the node's cards as devices."""

from gpu_platform_sandbox.data import Obj, version_of
from gpu_platform_sandbox.simulation.host import CrashError, NotStartedError, Process

DRIVER = "gpu.nvidia.com"


def device_name(index: int, instance: int | None = None) -> str:
    return f"gpu-{index}" if instance is None else f"gpu-{index}-mig-{instance}"


def kubelet_plugin(process: Process) -> None:
    machine, root = process.machine, process.env("NVIDIA_DRIVER_ROOT", "/")
    actual_root = "" if machine.driver else "/run/nvidia/driver"
    if machine.card.vendor != "nvidia" or not process.effects.driver or root.rstrip("/") != actual_root:
        raise NotStartedError(f"no NVIDIA driver was found under NVIDIA_DRIVER_ROOT ({root})")
    # The releases numbered 25.x came before 0.4.0.
    if machine.unified_memory and version_of(process.tag) >= (25,):
        raise CrashError("error getting memory info for device 0: Not Supported")
    for index in range(process.gpus):
        uuid = machine.gpu_uuid(index)
        if index not in process.host.mig:
            process.effects.devices.append(
                _device(process, device_name(index), machine.card.memory_mib, "gpu", uuid=uuid)
            )
        for number, profile in enumerate(process.host.mig.get(index, ())):
            name, mib = device_name(index, number), machine.card.mig[profile].memory_gb * 1024
            process.effects.devices.append(_device(process, name, mib, "mig", profile=profile, parentUUID=uuid))


def _device(process: Process, name: str, mib: int | None, kind: str, **strings: str) -> Obj:
    card = process.machine.card
    strings |= {"type": kind, "productName": card.product, "brand": "Nvidia"}
    strings["architecture"] = card.family.replace("-", " ").title()
    versions = {"cudaComputeCapability": card.compute, "driverVersion": version_of(process.effects.driver or "")}
    attributes = {key: {"string": value} for key, value in strings.items()}
    attributes |= {key: {"version": ".".join(map(str, (*value, 0, 0, 0)[:3]))} for key, value in versions.items()}
    device: Obj = {"name": name, "attributes": attributes}
    if mib:
        device["capacity"] = {"memory": {"value": f"{mib}Mi" if mib % 1024 else f"{mib // 1024}Gi"}}
    return device
