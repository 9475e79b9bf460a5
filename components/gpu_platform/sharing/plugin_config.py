"""NVIDIA's device plugin config, read as the plugin reads it, and which entry a node loads."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.daemons import Daemon
from gpu_platform.core.nodes import Node
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake, Source
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import older

PLUGIN_CONFIG_LABEL = "nvidia.com/device-plugin.config"
_MENTIONS_SHARING = re.compile(r"time-?slicing|mps", re.IGNORECASE)


class PluginConfig(NamedTuple):
    document: Setting
    unreadable: Mistake | None = None

    @property
    def mode(self) -> str:
        """MPS wins where both are set."""
        if self.document["sharing.mps.resources"]:
            return "mps"
        return "time-slicing" if self.document["sharing.timeSlicing.resources"] else "whole"

    @property
    def section(self) -> Setting:
        return self.document["sharing.mps" if self.mode == "mps" else "sharing.timeSlicing"]

    @property
    def replicas(self) -> dict[str, int]:
        """By the resource that is shared."""
        return {
            full_resource_name(entry["name"].text): as_int(entry["replicas"].value) or 0
            for entry in self.section["resources"].elements()
        }

    @property
    def refused(self) -> bool:
        return self.unreadable is not None or any(count < 2 for count in self.replicas.values())

    def advertised_name(self, resource: str) -> str:
        return f"{resource}.shared" if resource in self.replicas and self.section["renameByDefault"] else resource

    def one_per_container(self, plugin: Daemon) -> bool:
        flag = self.section["failRequestsGreaterThanOne"]
        if self.mode == "mps":
            return flag.value is not False or older(plugin.version.text, "0.20")
        return bool(flag)

    def mig_strategy(self, plugin: Daemon) -> Setting:
        """The environment beats the file."""
        from_environment = plugin.env.get("MIG_STRATEGY") or self.document["flags.migStrategy"]
        return from_environment or Setting.fixed("none", "migStrategy", plugin.at)


NO_SHARING = PluginConfig(Setting({}, lambda _: Source("")))


def full_resource_name(name: str) -> str:
    return name if "/" in name else f"nvidia.com/{name}"


def read_config(entry: Setting) -> PluginConfig:
    if not isinstance(entry.value, str):
        mistake = Mistake(
            entry.at, f"{entry.key} is not text", "put `|` after the key, so that the config is one string"
        )
        return PluginConfig(NO_SHARING.document, mistake)
    parsed = entry.parsed()
    return PluginConfig(NO_SHARING.document, parsed) if isinstance(parsed, Mistake) else PluginConfig(parsed)


@once_per_plan
def _read_so_far(plan: Blueprint) -> dict[Daemon, Mapping[str, PluginConfig] | None]:
    return {}


def configs_of(plan: Blueprint, plugin: Daemon) -> Mapping[str, PluginConfig] | None:
    """The entries that this plugin can load; None when its ConfigMap is not in the Blueprint."""
    known = _read_so_far(plan)
    if plugin not in known:
        if plugin.config and (plugin.config.name or plugin.config.inline):
            data = plugin.config.entries(plan, plugin.namespace)
            known[plugin] = None if data is None else {key: read_config(entry) for key, entry in data.entries()}
        else:
            known[plugin] = {}
    return known[plugin]


def chosen_entry(plugin: Daemon, entries: Mapping[str, PluginConfig], node: Node | None) -> str | None:
    """The entry that the config manager picks, which may not exist. Empty for no config; None when it gives up."""
    if plugin.config is None or not (entries or plugin.config.name):
        return ""
    label = node.labels.get(PLUGIN_CONFIG_LABEL) if node and plugin.config.follows_label else None
    if named := label or (plugin.config.default.text if plugin.config.default else ""):
        return named
    for fallback in plugin.config.fallbacks:
        if fallback == "named" and "default" in entries:
            return "default"
        if fallback == "single" and len(entries) == 1:
            return next(iter(entries))
        if fallback == "empty":
            return ""
    return None


def loaded_config(plugin: Daemon, entries: Mapping[str, PluginConfig], node: Node | None) -> PluginConfig | None:
    """What the plugin runs with on this node, or on an unlabelled one. None when it does not start."""
    key = chosen_entry(plugin, entries, node)
    config = NO_SHARING if key == "" else entries.get(key or "")
    return None if config is None or config.refused else config


@once_per_plan
def config_maps_with_sharing(plan: Blueprint) -> list[tuple[KubeObject, list[PluginConfig]]]:
    """Every ConfigMap that holds a sharing config, whether or not anything names it."""
    found = []
    for config_map in plan.objects_of("ConfigMap"):
        texts = (entry for _, entry in config_map.get("data").entries() if "replicas" in entry.text)
        configs = [read_config(entry) for entry in texts if _MENTIONS_SHARING.search(entry.text)]
        if configs := [one for one in configs if one.document["sharing"] or one.document["timeSlicing"]]:
            found.append((config_map, configs))
    return found
