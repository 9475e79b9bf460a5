"""Rules on whether a sharing config reaches the nodes, and works there."""

from collections.abc import Iterator, Mapping

from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import SHARING_LABEL, Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import suggest
from gpu_platform.core.versions import DEVICE_PLUGIN, GPU_OPERATOR, older
from gpu_platform.sharing.effect import devices
from gpu_platform.sharing.mig_config import cut_of
from gpu_platform.sharing.plugin_config import (
    PLUGIN_CONFIG_LABEL,
    PluginConfig,
    chosen_entry,
    config_maps_with_sharing,
    configs_of,
    loaded_config,
)

Entries = Mapping[str, PluginConfig]


def _nodes_of(plan: Forecast, plugin: Daemon) -> list[Node]:
    return [node for node, daemon in plan.placed(Program.DEVICE_PLUGIN) if daemon is plugin]


def _name_key(plugin: Daemon) -> str:
    return plugin.config.name.key if plugin.config else "the plugin's --config-file"


@rule("sharing-config-not-loaded", Severity.ERROR)
def configs_reach_the_plugin(plan: Forecast) -> Iterator[Problem]:
    """A sharing ConfigMap does nothing until the plugin is given its name, in its own namespace, and an entry is
    chosen by `config.default` or a node label. With neither the node shares nothing, and no error says so.

    Fix: Name the ConfigMap in `config.name`, and one of its keys in `config.default` or the node label.
    """
    plugins = plan.daemons_of(Program.DEVICE_PLUGIN)
    for plugin in plugins:
        entries = configs_of(plan, plugin)
        if entries is None:
            yield from _config_map_missing(plan, plugin)
        elif entries:
            yield from _entry_missing(plan, plugin, entries)
        elif plugin.config and plugin.config.default:
            default = plugin.config.default
            message = f"{default.key} is {default.text!r} and {_name_key(plugin)} is empty, so no config is mounted"
            fix = f"put the ConfigMap's name in {_name_key(plugin)}; {default.key} names a key inside it"
            yield Problem(default.at, message, fix)
    if plugins or plan.releases_of(GPU_OPERATOR, DEVICE_PLUGIN) or plan.objects_of("ClusterPolicy", "nvidia.com"):
        yield from _never_named(plan, plugins)


def _config_map_missing(plan: Forecast, plugin: Daemon) -> Iterator[Problem]:
    assert plugin.config is not None
    name = plugin.config.name
    if elsewhere := plan.find("ConfigMap", name.text):
        message = f"ConfigMap {name.text} is in {elsewhere.namespace}, and the plugin reads it from {plugin.namespace}"
        yield Problem(elsewhere.get("metadata", "namespace").at, message, f"create it in {plugin.namespace}")
    elif others := [found.name for found, _ in config_maps_with_sharing(plan)]:
        yield Problem(
            name.at, f"{name.key} is {name.text!r}, and no ConfigMap has that name", suggest(name.text, others)
        )
    elif plan.cluster.complete:
        message = f"{name.key} is {name.text!r}, a ConfigMap that this stack does not create"
        yield Problem(name.at, message, "remove it, and set `sharing` on the pool")


def _entry_missing(plan: Forecast, plugin: Daemon, entries: Entries) -> Iterator[Problem]:
    assert plugin.config is not None
    default, nodes = plugin.config.default, _nodes_of(plan, plugin)
    default_key = default.key if default is not None else "config.default"
    if default and default.text not in entries:
        message = f"{default.key} is {default.text!r}, which is not a key of the plugin's ConfigMap"
        yield Problem(default.at, message, suggest(default.text, entries))
    for node in nodes:
        label = node.labels.get(PLUGIN_CONFIG_LABEL) if plugin.config.follows_label else None
        if label and label not in entries:
            message = f"{node.title} has {PLUGIN_CONFIG_LABEL}={label}, which is not a key of the plugin's ConfigMap"
            yield Problem(node.source_of(PLUGIN_CONFIG_LABEL), message, suggest(label, entries), node=node)
    chosen = {chosen_entry(plugin, entries, node) for node in nodes} or {chosen_entry(plugin, entries, None)}
    if None in chosen or (chosen == {""} and any(config.mode != "whole" for config in entries.values())):
        outcome = "the plugin does not start" if None in chosen else "nothing is shared"
        yield Problem(
            at=plugin.config.name.at,
            message=f"{default_key} is not set, so on a node without the label {PLUGIN_CONFIG_LABEL} {outcome}",
            fix=f"set {default_key} to one of {', '.join(entries)}, or label the nodes",
            # With no node list, every node may well be labelled.
            severity=None if nodes else Severity.WARNING,
        )


def _never_named(plan: Forecast, plugins: list[Daemon]) -> Iterator[Problem]:
    named = {
        setting.text for one in plugins if one.config for setting in (one.config.name, one.config.default) if setting
    }
    if any(configs_of(plan, plugin) is None for plugin in plugins):
        return  # Reported as a misspelt name.
    for config_map, _ in config_maps_with_sharing(plan):
        if config_map.name in named:
            continue
        in_use = any(configs_of(plan, plugin) for plugin in plugins)
        cause = f"{_name_key(plugins[0])} does not name it" if plugins else "the device plugin is off"
        yield Problem(
            at=config_map.source,
            message=f"ConfigMap {config_map.name} shares nothing, because {cause}",
            fix=f"set {_name_key(plugins[0])} to {config_map.name}, and config.default to one of its keys"
            if plugins
            else "turn the device plugin on, or remove the ConfigMap",
            object=config_map,
            severity=Severity.WARNING if in_use or not plugins else None,
        )


@rule("sharing-not-applied", Severity.ERROR)
def pools_get_their_mode(plan: Forecast) -> Iterator[Problem]:
    """A node is meant to be shared, and what its plugin would load does not share the devices that it has. Under the
    mixed MIG strategy the devices are nvidia.com/mig-<profile>, and under single they are nvidia.com/gpu.

    Fix: Share the resource that the node advertises, and remove raw values that replace the plugin's config.
    """
    for node, plugin in plan.placed(Program.DEVICE_PLUGIN):
        entries, cut = configs_of(plan, plugin), cut_of(plan, node)
        config = None if entries is None else loaded_config(plugin, entries, node)
        if config is None or cut is None or cut.fault:
            continue
        present, wanted = devices(cut, config.mig_strategy(plugin).text), node.labels.get(SHARING_LABEL)
        if wanted in ("time-slicing", "mps") and config.mode != wanted:
            message = f"{node.title} asks for {wanted}, and its device plugin would load a config without it"
            yield Problem(node.source_of(SHARING_LABEL), message, f"remove the raw {_name_key(plugin)}", node=node)
        elif cut.profiles and config.replicas and present and not set(config.replicas) & set(present):
            message = f"the config shares {', '.join(config.replicas)}, and {node.title} has {', '.join(present)}"
            fix = f"name {next(iter(present))} under resources"
            yield Problem(config.section["resources"].at, message, fix, node=node, severity=Severity.WARNING)


@rule("mps-unsupported", Severity.ERROR)
def mps_can_start(plan: Forecast) -> Iterator[Problem]:
    """The plugin refuses MPS under the mixed MIG strategy, which is cluster-wide, on MIG devices, and above 48 clients
    (16 before compute capability 7.5). It ignores MPS before v0.15.

    Fix: Use time-slicing, or give every MIG pool one profile so that the strategy stays single.
    """
    for plugin in plan.daemons_of(Program.DEVICE_PLUGIN):
        entries = configs_of(plan, plugin) or {}
        nodes: list[Node | None] = [*_nodes_of(plan, plugin)] or [None]
        for node in nodes:
            config = loaded_config(plugin, entries, node)
            if config and config.mode == "mps" and (fault := _mps_fault(plan, plugin, config, node)):
                yield Problem(config.section.at, f"MPS{f' on {node.title}' if node else ''} {fault[0]}", fault[1], node)


def _mps_fault(plan: Forecast, plugin: Daemon, config: PluginConfig, node: Node | None) -> tuple[str, str] | None:
    strategy, cut = config.mig_strategy(plugin), cut_of(plan, node) if node else None
    most = 16 if node and node.card and node.card.compute and node.card.compute < (7, 5) else 48
    if older(plugin.version.text, "0.15"):
        return f"is ignored by device plugin {plugin.version.text}", "use v0.15.0 or later"
    if strategy.text == "mixed":
        return (
            f"is refused, because {strategy.key} is mixed for the whole cluster",
            "use time-slicing here, or give every MIG layout one profile so that the strategy can be single",
        )
    if (cut and cut.profiles) or any("/mig-" in resource for resource in config.replicas):
        return "is refused on MIG devices", "use time-slicing, or whole MIG instances"
    if (replicas := max(config.replicas.values())) > most:
        return f"takes at most {most} replicas on this card, not {replicas}", f"use {most} or fewer"
    return None


@rule("mps-unified-memory", Severity.WARNING)
def mps_limits_memory(plan: Forecast) -> Iterator[Problem]:
    """The MPS daemon derives each client's memory limit from the card's total, which GB10 does not report.

    Fix: Use time-slicing, which is known to work there.
    """
    for node in plan.nodes:
        if node.card and node.card.unified_memory and any(offer.mode == "mps" for offer in plan.offers_on(node)):
            message = f"MPS sets no memory limit on the {node.card.name} of {node.title}, and is untested there"
            yield Problem(node.source_of(PLUGIN_CONFIG_LABEL), message, "use mode: time-slicing", node=node)


RULES = (configs_reach_the_plugin, pools_get_their_mode, mps_can_start, mps_limits_memory)
