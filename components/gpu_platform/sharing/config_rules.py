"""Rules on the content of a device plugin config. Helm and the API server accept any text there."""

import re
from collections.abc import Iterator

from gpu_platform.core.blueprint import once_per_plan
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import GPU_RESOURCE
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import closest, dotted
from gpu_platform.core.tree import Values, as_int, as_map
from gpu_platform.sharing.plugin_config import PluginConfig, config_maps_with_sharing, configs_of, full_resource_name

_SHARED: Values = {
    "renameByDefault": None,
    "failRequestsGreaterThanOne": None,
    "resources": dict.fromkeys(("name", "replicas", "rename", "devices")),
}
_PLUGIN_FLAGS = (
    "passDeviceSpecs deviceListStrategy deviceIDStrategy cdiAnnotationPrefix nvidiaCTKPath containerDriverRoot"
)
_FLAGS = "migStrategy failOnInitError mpsRoot nvidiaDriverRoot nvidiaDevRoot gdrcopyEnabled gdsEnabled mofedEnabled"
KNOWN_KEYS: Values = {
    "version": None,
    "flags": {
        **dict.fromkeys((*_FLAGS.split(), "useNodeFeatureAPI", "deviceDiscoveryStrategy")),
        "plugin": dict.fromkeys((*_PLUGIN_FLAGS.split(), "sharedDevicesAllocationPolicy")),
        "gfd": dict.fromkeys(("oneshot", "noTimestamp", "sleepInterval", "outputFile", "machineTypeFile")),
    },
    "resources": None,
    "sharing": {"timeSlicing": _SHARED, "mps": _SHARED},
    "imex": None,
}
_RESOURCE_NAME = re.compile(r"(?=.{1,63}$)[a-z0-9][-a-z0-9.]*/[a-z0-9]([-a-z0-9.]*[a-z0-9])?")


@once_per_plan
def every_config(plan: Forecast) -> list[PluginConfig]:
    """Those that a plugin can load, and those in ConfigMaps that nothing in the Blueprint names."""
    wired = [
        config
        for plugin in plan.daemons_of(Program.DEVICE_PLUGIN)
        for config in (configs_of(plan, plugin) or {}).values()
    ]
    return wired + [config for _, configs in config_maps_with_sharing(plan) for config in configs]


def _sections(config: PluginConfig) -> list[Setting]:
    return [section for name in ("timeSlicing", "mps") if (section := config.document.get("sharing", name)).given]


def _shared_resources(plan: Forecast) -> Iterator[Setting]:
    for config in every_config(plan):
        for section in _sections(config):
            yield from section["resources"].elements()


@rule("sharing-replicas-below-two", Severity.ERROR)
def replicas_are_at_least_two(plan: Forecast) -> Iterator[Problem]:
    """The plugin refuses `replicas` below 2, so 1 does not switch sharing off: the node has no GPUs.

    Fix: For no sharing, give the entry only `version: v1`.
    """
    for entry in _shared_resources(plan):
        replicas = entry["replicas"]
        if (count := as_int(replicas.value)) is not None and count < 2:
            message = f"replicas is {count}, and the device plugin refuses a config unless it is at least 2"
            yield Problem(replicas.at, message, "use 2 or more; for no sharing, give the entry only `version: v1`")


@rule("sharing-config-invalid", Severity.ERROR)
def configs_parse(plan: Forecast) -> Iterator[Problem]:
    """The plugin exits on a config that it cannot parse, and the nodes that load it have no GPUs.

    Fix: Correct the field that the finding names.
    """
    for config in every_config(plan):
        if config.unreadable:
            at, message, fix = config.unreadable
            yield Problem(at, f"the device plugin's config cannot be read: {message}", fix)
        elif config.document and not isinstance(config.document.value, dict):
            yield Problem(config.document.at, "the device plugin's config is not a map", "start it with `version: v1`")
        if (version := config.document["version"]) and version.text != "v1":
            yield Problem(version.at, f"the device plugin knows no config version {version.text!r}", "use version: v1")
        for section in _sections(config):
            yield from _section_faults(section)


def _section_faults(section: Setting) -> Iterator[Problem]:
    resources = section["resources"]
    if not resources or not isinstance(resources.value, list):
        message = f"{section.key} has no list of resources, and the device plugin refuses that"
        yield Problem(resources.at, message, f"add `resources: [{{name: {GPU_RESOURCE}, replicas: 4}}]` under it")
    for flag in (section["renameByDefault"], section["failRequestsGreaterThanOne"]):
        if flag.given and not isinstance(flag.value, bool):
            yield Problem(flag.at, f"{flag.key} is not a boolean", "write true or false, without quotes")
    for entry in resources.elements():
        name, replicas, devices = entry["name"], entry["replicas"], entry["devices"]
        if not _RESOURCE_NAME.fullmatch(full_resource_name(name.text)):
            yield Problem(
                name.at, f"{name.key} is {name.text or 'missing'}: not a resource name", f"use {GPU_RESOURCE}"
            )
        if as_int(replicas.value) is None or isinstance(replicas.value, str):
            message = f"{replicas.key} is {'not a whole number' if replicas.given else 'missing'}"
            yield Problem(replicas.at, message, "give a number of 2 or more, without quotes")
        if devices.given and not (
            devices.text == "all" or isinstance(devices.value, list) or (as_int(devices.value) or 0) > 0
        ):
            yield Problem(devices.at, f"{devices.key} is not `all`, a count or a list", "remove it")


@rule("sharing-field-ignored", Severity.WARNING)
def every_field_has_an_effect(plan: Forecast) -> Iterator[Problem]:
    """The plugin drops unknown and misplaced keys without a word, and accepts a few that it does not act on.

    Fix: Move or remove the key that the finding names.
    """
    for config in every_config(plan):
        document = config.document
        yield from _unknown_keys(document, KNOWN_KEYS)
        if document["resources"]:
            message = "the device plugin ignores a top-level `resources`: it cannot rename or group cards"
            yield Problem(document["resources"].at, message, "remove it; what is shared goes under sharing.timeSlicing")
        if config.mode == "mps" and (slicing := document["sharing.timeSlicing"]):
            yield Problem(slicing.at, "sharing.timeSlicing is ignored beside sharing.mps", "keep one of the two")
    for entry in _shared_resources(plan):
        yield from _idle_fields(entry)
    for plugin in plan.daemons_of(Program.DEVICE_PLUGIN):
        for config in (configs_of(plan, plugin) or {}).values():
            written, used = config.document["flags.migStrategy"], config.mig_strategy(plugin)
            # `none` is in every guide's sample, and changes nothing on a node without MIG.
            if written.text not in ("", "none", used.text):
                message = f"flags.migStrategy: {written.text} is ignored, since {used.key} ({used.text}) overrides it"
                yield Problem(written.at, message, f"set {used.key}: {written.text}, and remove the flag")


def _idle_fields(entry: Setting) -> Iterator[Problem]:
    if rename := entry["rename"]:
        message = f"the device plugin ignores `rename: {rename.text}`: slices keep their name, or get .shared after it"
        yield Problem(rename.at, message, "remove it; renameByDefault: true advertises nvidia.com/gpu.shared")
    if (devices := entry["devices"]) and devices.text != "all":
        message = "the device plugin ignores `devices`, and shares every card of a node alike"
        yield Problem(devices.at, message, "remove it, and put the cards that stay whole in other nodes")
    name = full_resource_name(entry["name"].text)
    if _RESOURCE_NAME.fullmatch(name) and name != GPU_RESOURCE and not name.startswith("nvidia.com/mig-"):
        message = f"no device is called {name}, so this entry shares nothing"
        yield Problem(entry["name"].at, message, f"use {GPU_RESOURCE}, or nvidia.com/mig-<profile> under mixed MIG")


def _unknown_keys(section: Setting, known: Values) -> Iterator[Problem]:
    for item in section.elements():
        yield from _unknown_keys(item, known)
    # Go matches field names without regard to case.
    spelt = {key.casefold(): key for key in known}
    for key, child in section.entries():
        if key.casefold() in spelt:
            if inner := known[spelt[key.casefold()]]:
                yield from _unknown_keys(child, inner)
            continue
        home = next(_homes_of(key, KNOWN_KEYS, ()), None)
        guess = closest(key, known)
        fix = f"move {key} under {home}" if home else f"did you mean {guess!r}?" if guess else "remove it"
        yield Problem(child.at, f"the device plugin silently ignores {child.key}", fix)


def _homes_of(key: str, known: Values, path: tuple[str, ...]) -> Iterator[str]:
    if key in known:
        yield dotted(path) or "the top level"
    for name, inner in known.items():
        yield from _homes_of(key, as_map(inner), (*path, name))


RULES = (replicas_are_at_least_two, configs_parse, every_field_has_an_effect)
