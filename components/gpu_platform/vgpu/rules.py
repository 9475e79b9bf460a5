"""Rules on the vGPU device plugin."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake
from gpu_platform.core.versions import VGPU_PLUGIN_VERSION, at_least, older
from gpu_platform.vgpu.device_list import KUBELET_MESSAGE_LIMIT, fits_kubelet, list_bytes, safe_factor
from gpu_platform.vgpu.effect import (
    DEVICE_CONFIG,
    DEVICE_CONFIG_NAMESPACES,
    FIRST_TO_READ_CONFIG,
    MEMORY,
    NUMBER,
    RESOURCE_KEYS,
    device_config,
    positive,
    vgpu_settings,
)


def _vgpu_nodes(plan: Forecast) -> list[tuple[Node, Daemon | None]]:
    """With no DaemonSet in the Blueprint: the nodes seen to run the plugin, or else any that a ConfigMap may be for."""
    if plan.daemons_of(Program.VGPU_PLUGIN):
        return list(plan.placed(Program.VGPU_PLUGIN))
    seen = [node for node in plan.nodes if _runs_plugin(node)]
    return [(node, None) for node in seen or (plan.nodes if device_config(plan) is not None else ())]


def _runs_plugin(node: Node) -> bool:
    return bool(parse_quantity(node.allocatable.get(NUMBER)))


def _size(node: Node) -> tuple[int, int] | None:
    card = node.card
    return (node.gpus, card.memory_mib) if node.gpus and card and card.memory_mib and not card.unified_memory else None


@rule("vgpu-memory-factor", Severity.ERROR)
def memory_list_fits_kubelet(plan: Forecast) -> Iterator[Problem]:
    """The plugin lists each unit of memory as a device. The kubelet drops a list above 4 MiB, about 60,000 units on
    one node, and the node then reports no vGPU memory, or keeps a stale amount. The often advised factor of 10 is too
    small for eight cards of 80 GB.

    Fix: Raise the factor to what the largest node needs. From v1.12 the plugin reads gpuMemoryFactor in its ConfigMap
    unless it has the flag --gpu-memory-factor; older versions read only the flag.
    """
    sized = [(node, plugin, size) for node, plugin in _vgpu_nodes(plan) if (size := _size(node))]
    safe = max((safe_factor(*size) for _, _, size in sized), default=1)
    for node, plugin, (cards, memory) in sized:
        setting, hardware = vgpu_settings(plan, plugin).factor, f"{node.title} ({cards} x {memory} MiB)"
        if setting is None:
            if _runs_plugin(node) and not parse_quantity(node.allocatable.get(MEMORY)):
                message = f"{hardware} advertises vGPUs but no {MEMORY}: its memory factor is probably too small"
                fix = f"set gpuMemoryFactor, or before v1.12 --gpu-memory-factor, to {safe} or more"
                yield Problem(node.source, message, fix, node=node, severity=Severity.WARNING)
            continue
        factor = positive(setting) or 1
        units, fix = memory // factor, _how_to_set(plan, plugin, setting, safe)
        if not units:
            message = (
                f"the memory factor {factor} is larger than a card of {hardware}, which would advertise 0 {MEMORY}"
            )
            yield Problem(setting.at, message, fix, node=node)
        elif not fits_kubelet(cards, units):
            message = (
                f"{hardware} would advertise 0 {MEMORY} at memory factor {factor}: its {cards * units} units make a"
                f" list of {list_bytes(cards, units)} bytes, and the kubelet takes {KUBELET_MESSAGE_LIMIT}"
            )
            certain = plugin or _runs_plugin(node)
            yield Problem(setting.at, message, fix, node=node, severity=None if certain else Severity.WARNING)
        elif not fits_kubelet(cards, units, healthy=False):
            message = f"at memory factor {factor} the list of {hardware} fits the kubelet only while cards are healthy"
            yield Problem(setting.at, message, fix, node=node, severity=Severity.WARNING)


def _how_to_set(plan: Forecast, plugin: Daemon | None, factor: Setting, safe: int) -> str:
    rescale = "Pods' requests count in units of that many MiB"
    if plan.cluster.complete:
        return f"set vgpu.memoryFactor (the plugin's gpuMemoryFactor) to {safe}, or remove it. {rescale}"
    if plugin and older(plugin.version.text, FIRST_TO_READ_CONFIG):
        return f"pass --gpu-memory-factor={safe}: {plugin.version.text} does not read gpuMemoryFactor. {rescale}"
    overrides = ", which overrides gpuMemoryFactor," if factor.key.startswith("--") else ""
    return f"set {factor.key}{overrides} to {safe}. {rescale}"


@rule("vgpu-config-invalid", Severity.ERROR)
def device_config_is_complete(plan: Forecast) -> Iterator[Problem]:
    """The plugin takes its resource names from the ConfigMap volcano-vgpu-device-config, which it seeks only in
    kube-system and volcano-system. From v1.12 a missing factor or split count is 0, with no default.

    Fix: Keep the ConfigMap complete, and in kube-system.
    """
    config = device_config(plan)
    if isinstance(config, Mistake):
        yield Problem(config.at, f"the vGPU plugin cannot read {DEVICE_CONFIG}: {config.message}", config.fix)
        return
    for plugin in plan.daemons_of(Program.VGPU_PLUGIN):
        if config is None and (stray := plan.find("ConfigMap", DEVICE_CONFIG)):
            message = f"{stray.title} is in {stray.namespace}, and the plugin looks only in"
            message += f" {' and '.join(DEVICE_CONFIG_NAMESPACES)}"
            yield Problem(stray.get("metadata", "namespace").at, message, "move it to kube-system", object=stray)
        settings = vgpu_settings(plan, plugin)
        for setting in (settings.factor, settings.split):
            counts = setting is not None and (setting.given or at_least(plugin.version.text, FIRST_TO_READ_CONFIG))
            if setting is not None and counts and not positive(setting):
                message = f"{setting.key} is {setting.text or 'missing'}, so the vGPU plugin stops or offers nothing"
                yield Problem(setting.at, message, "set it to a whole number from 1 up")
        unnamed = [key for key in RESOURCE_KEYS if config is not None and not config.get(key)]
        if config is not None and unnamed and at_least(plugin.version.text, FIRST_TO_READ_CONFIG):
            message = f"{DEVICE_CONFIG} does not name the plugin's resources: it has no {', '.join(unnamed)}"
            fix = f"add {', '.join(f'{key}: {RESOURCE_KEYS[key]}' for key in unnamed)}"
            yield Problem(config.at, message, fix, severity=Severity.WARNING)


@rule("vgpu-unified-memory", Severity.ERROR)
def cards_report_their_memory(plan: Forecast) -> Iterator[Problem]:
    """The vGPU plugin panics when a card does not report its memory, and GB10 has none of its own.

    Fix: Share the card by time-slicing.
    """
    for node, _ in plan.placed(Program.VGPU_PLUGIN):
        if node.card and node.card.unified_memory:
            yield Problem(
                node.source,
                f"the vGPU plugin crashes on {node.title}: {node.card.name} has unified memory, and reports no size",
                "use time-slicing (sharing: {mode: time-slicing, replicas: 4}), and keep the vGPU plugin off it",
                node=node,
            )


@rule("vgpu-plugin-too-old", Severity.WARNING)
def plugin_lists_real_memory(plan: Forecast) -> Iterator[Problem]:
    """In the source of v1.9.4 to v1.11.0 the plugin lists 32,767 devices for each card, whatever its size and the
    factor. From two cards on, that is more than the kubelet takes.

    Fix: Use v1.12.0 or later.
    """
    for node, plugin in plan.placed(Program.VGPU_PLUGIN):
        version = plugin.version
        if at_least(version.text, "1.9.4") and older(version.text, "1.12") and (node.gpus or 0) > 1:
            yield Problem(
                version.at,
                f"the plugin's release {version.text} lists a fixed 32767 devices per card, which may be too many for"
                f" the kubelet of {node.title}",
                f"use {VGPU_PLUGIN_VERSION}",
                node=node,
            )


RULES = (memory_list_fits_kubelet, device_config_is_complete, cards_report_their_memory, plugin_lists_real_memory)
