"""NVIDIA's device plugin, GPU feature discovery and the MPS control daemon, which share one image."""

from collections import Counter

from gpu_platform_sandbox.simulation.host import CrashError, Process
from gpu_platform_sandbox.simulation.programs.plugin_config import PluginConfig, read_config
from gpu_platform_sandbox.simulation.roles import Role

GPU = "nvidia.com/gpu"


def _start(process: Process) -> PluginConfig:
    config = read_config(process)
    process.load_nvml()
    if process.machine.unified_memory and process.older_than(0, 17, 4):
        raise CrashError("error getting device memory: Not Supported")
    return config


def _instances(process: Process) -> Counter[str]:
    return Counter(name for index in range(process.gpus) for name in process.host.mig.get(index, ()))


def mig_resource(profile: str) -> str:
    return f"nvidia.com/mig-{profile.replace('+', '.')}"


def _devices(process: Process, strategy: str) -> dict[str, int]:
    partitioned = [instances for index, instances in process.host.mig.items() if index < process.gpus]
    if strategy == "none" or not partitioned:
        return {GPU: process.gpus}
    instances, whole = _instances(process), process.gpus - len(partitioned)
    if strategy == "mixed":
        return {GPU: whole} | {mig_resource(profile): count for profile, count in instances.items()}
    if not all(partitioned):
        raise CrashError("invalid MIG configuration: at least one device has MIG enabled but no MIG devices")
    if len(instances) > 1:
        raise CrashError("invalid MIG configuration: more than one MIG device type present on node")
    if whole:
        raise CrashError("all devices on the node must be configured with the same migEnabled value")
    return {GPU: instances.total()}


def _check_mps(process: Process, config: PluginConfig) -> None:
    if config.mig_strategy == "mixed":
        raise CrashError("using --mig-strategy=mixed is not supported with MPS")
    if process.host.mig and config.mig_strategy != "none":
        raise CrashError("sharing using MPS is not supported for MIG devices")
    limit = 48 if process.machine.card.compute >= (7, 5) else 16
    if (replicas := max(config.replicas.values())) > limit:
        raise CrashError(f"invalid device: maximum allowed replicas exceeded: {replicas} > {limit}")


def mps_daemon(process: Process) -> None:
    config = _start(process)
    if config.sharing == "mps":
        _check_mps(process, config)


def device_plugin(process: Process) -> None:
    config = _start(process)
    if config.sharing == "mps":
        _check_mps(process, config)
        if Role.MPS_DAEMON not in process.effects.running:
            raise CrashError("error waiting for MPS daemon: error checking MPS daemon health")
    for resource, count in _devices(process, config.mig_strategy).items():
        replicas = config.replicas.get(resource, 1)
        name = f"{resource}.shared" if replicas > 1 and config.rename else resource
        if count:
            process.effects.resources[name] = count * replicas
        if replicas > 1 and config.single_unit:
            process.effects.single_unit.add(name)


def feature_discovery(process: Process) -> None:
    config, card = _start(process), process.machine.card
    driver = process.effects.driver or ""
    labels = {
        f"{GPU}.family": card.family,
        f"{GPU}.compute.major": str(card.compute[0]),
        f"{GPU}.compute.minor": str(card.compute[1]),
        f"{GPU}.machine": "NVIDIA_DGX_Spark" if process.machine.unified_memory else "Simulated",
        "nvidia.com/cuda.driver-version.full": driver,
        "nvidia.com/cuda.driver-version.major": driver.partition(".")[0],
        "nvidia.com/mig.capable": str(bool(card.mig)).lower(),
        "nvidia.com/mig.strategy": config.mig_strategy,
        "nvidia.com/mps.capable": str(config.sharing == "mps").lower(),
    } | _resource_labels(config, GPU, card.label, process.gpus, card.memory_mib)
    instances = _instances(process) if config.mig_strategy != "none" else Counter()
    for profile, count in instances.items():
        resource = GPU if config.mig_strategy == "single" else mig_resource(profile)
        product = f"{card.label}-MIG-{profile.replace('+', '.')}"
        labels |= _resource_labels(config, resource, product, count, card.mig[profile].memory_gb * 1024)
    if config.mig_strategy == "single" and len(instances) > 1:
        labels |= _resource_labels(PluginConfig(), GPU, f"{card.label}-MIG-INVALID", 0, 0)
    process.effects.features[Role.FEATURE_DISCOVERY] = labels


def _resource_labels(config: PluginConfig, resource: str, product: str, count: int, mib: int | None) -> dict[str, str]:
    replicas = config.replicas.get(resource, 1)
    labels = {
        "product": f"{product}-SHARED" if replicas > 1 and not config.rename else product,
        "count": count,
        "replicas": replicas,
        "sharing-strategy": config.sharing if replicas > 1 else "none",
        "memory": mib,
    }
    return {f"{resource}.{key}": str(value) for key, value in labels.items() if value is not None}
