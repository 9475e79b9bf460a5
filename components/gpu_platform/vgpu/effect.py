"""Where the vGPU plugin runs, the factor and split that it ends up with, and what it advertises."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, once_per_plan
from gpu_platform.core.daemons import Container, Daemon, Program, containers_running
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import Node
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import older
from gpu_platform.vgpu.device_list import fits_kubelet

IMAGE = "volcano-vgpu-device-plugin"
DEVICE_CONFIG = "volcano-vgpu-device-config"
DEVICE_CONFIG_KEY = "device-config.yaml"
DEVICE_CONFIG_NAMESPACES = ("kube-system", "volcano-system")  # The plugin looks nowhere else.
NUMBER, MEMORY, CORES = (f"volcano.sh/vgpu-{part}" for part in ("number", "memory", "cores"))
FIRST_TO_READ_CONFIG = "1.12"

# Each setting's flag, the flag's default, and its key in the ConfigMap.
_FACTOR = ("gpu-memory-factor", 1, "gpuMemoryFactor")
_SPLIT = ("device-split-count", 2, "deviceSplitCount")
_CORE_SCALING = ("device-cores-scaling", 1, "deviceCoreScaling")
RESOURCE_KEYS = {"resourceCountName": NUMBER, "resourceMemoryName": MEMORY, "resourceCoreName": CORES}


class VgpuSettings(NamedTuple):
    """Each is None when it comes from a ConfigMap that the Blueprint does not hold."""

    factor: Setting | None  # MiB per unit of memory.
    split: Setting | None  # Containers per card.
    core_scaling: Setting | None


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    for container in _plugin_containers(plan):
        flags = {name: container.flag(name) for name, _, _ in (_FACTOR, _SPLIT, _CORE_SCALING)}
        given = {f"--{name}": flag for name, flag in flags.items() if flag is not None}
        yield container.daemon(Program.VGPU_PLUGIN, None, **given)


def _plugin_containers(plan: Blueprint) -> Iterator[Container]:
    """The monitor runs from the same image."""
    return (one for one in containers_running(plan, IMAGE) if not any("vgpu-monitor" in word for word in one.words))


@once_per_plan
def device_config(plan: Blueprint) -> Setting | Mistake | None:
    """The `nvidia` section of the device ConfigMap, why it cannot be read, or None when it is not in the Blueprint."""
    found = next(filter(None, (plan.find("ConfigMap", DEVICE_CONFIG, home) for home in DEVICE_CONFIG_NAMESPACES)), None)
    if found is None:
        return None
    text = found.get("data", DEVICE_CONFIG_KEY)
    if not text:
        return Mistake(text.at, f"it has no entry {DEVICE_CONFIG_KEY}", f"name the entry {DEVICE_CONFIG_KEY}")
    document = text.parsed()
    return document if isinstance(document, Mistake) else document.get("nvidia")


def vgpu_settings(plan: Blueprint, plugin: Daemon | None) -> VgpuSettings:
    """A flag wins over the ConfigMap. Before v1.12 even a flag's default does."""
    config = device_config(plan)

    def setting(flag: str, default: int, key: str) -> Setting | None:
        if plugin and f"--{flag}" in plugin.env:
            return plugin.env[f"--{flag}"]
        if plugin and older(plugin.version.text, FIRST_TO_READ_CONFIG):
            return Setting.fixed(default, f"--{flag}", plugin.settings.get("args").at)
        return config.get(key) if isinstance(config, Setting) else None

    return VgpuSettings(setting(*_FACTOR), setting(*_SPLIT), setting(*_CORE_SCALING))


def positive(setting: Setting | None) -> int | None:
    number = as_int(setting.value) if setting else None
    return number if number and number > 0 else None


@once_per_plan
def _node_overrides(plan: Blueprint) -> dict[str, Setting]:
    """By node name, the entries of the plugin's second ConfigMap, which win over everything."""
    for container in _plugin_containers(plan):
        mounted = container.mounted_config_map("/config/config.json")
        found = mounted and plan.find("ConfigMap", mounted[0].text, container.owner.namespace)
        document = found.get("data", mounted[1]).parsed() if mounted and found else None
        if isinstance(document, Setting):
            return {entry.get("name").text: entry for entry in document.get("nodeconfig").elements()}
    return {}


def offers(plan: Forecast, node: Node, plugin: Daemon) -> list[Offer] | None:
    if node.card and node.card.unified_memory:
        return []
    settings, own = vgpu_settings(plan, plugin), _node_overrides(plan).get(node.name)
    factor = positive(settings.factor)
    split = positive(own and own.get("devicesplitcount")) or positive(settings.split)
    if not (node.gpus and node.card and node.card.memory_mib and factor and split):
        return None
    scaling = (own and own.get("devicecorescaling")) or settings.core_scaling
    cores = int(100 * (parse_quantity(scaling and scaling.value) or 1))
    units = node.card.memory_mib // factor
    number_name, memory_name, cores_name = _resource_names(plan)
    return [
        Offer(number_name, node.gpus * split, "vgpu", plugin, per_container=node.gpus),
        Offer(
            memory_name,
            node.gpus * units if fits_kubelet(node.gpus, units) else 0,
            "vgpu",
            plugin,
            per_container=units,
            unit_mib=factor,
            note=f"One unit of {memory_name} is {factor} MiB: 8 GiB is {-(-8192 // factor)} units, a card {units}.",
        ),
        Offer(cores_name, node.gpus * cores, "vgpu", plugin, per_container=cores),
    ]


def _resource_names(plan: Blueprint) -> list[str]:
    config = device_config(plan)
    return [
        (config.get(key).text if isinstance(config, Setting) else "") or name for key, name in RESOURCE_KEYS.items()
    ]
