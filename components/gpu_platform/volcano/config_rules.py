"""Rules on the scheduler's configuration file, which the scheduler checks only in its log."""

from collections.abc import Iterator

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import closest, suggest
from gpu_platform.core.versions import at_least, older, parse_version
from gpu_platform.volcano.effect import Plugin, Scheduler, configured, scheduler
from gpu_platform.volcano.names import ACTIONS, NEWEST_KNOWN, NUMBER_SWITCH, PLUGINS, SHARING_SWITCH, VGPU_SWITCH

_SWITCHES = (VGPU_SWITCH, SHARING_SWITCH, NUMBER_SWITCH)
_POLICY, _WEIGHT = "deviceshare.SchedulePolicy", "deviceshare.ScheduleWeight"


@rule("volcano-config-invalid", Severity.ERROR)
def config_is_readable(plan: Forecast) -> Iterator[Problem]:
    """A scheduler configuration that cannot be read, or that names an unknown action, is only logged. The scheduler
    looks healthy and runs on without it.

    Fix: Correct the text, which is YAML inside a string.
    """
    found = scheduler(plan)
    if found and found.config and (mistake := found.config.mistake):
        message = f"Volcano cannot use the scheduler configuration in {found.config.text.key}: {mistake.message}"
        yield Problem(mistake.at, message, mistake.fix)
    for found, config in configured(plan):
        at = config.actions_at or config.text.at
        if config.actions == ("",):
            yield Problem(
                at, "the scheduler configuration has no actions", 'add actions: "enqueue, allocate, backfill"'
            )
            continue
        for action in config.actions:
            if cause := _unknown(action, ACTIONS, found):
                fix = cause[1] if action else "remove the stray comma"
                yield Problem(at, f"the scheduler action {action!r} {cause[0]}", fix, severity=_certainty(found))


@rule("volcano-plugin-unknown", Severity.ERROR)
def plugins_exist(plan: Forecast) -> Iterator[Problem]:
    """The scheduler logs a plugin that it does not have, and schedules without it.

    Fix: Correct the name, or use a version of Volcano that has the plugin.
    """
    for found, config in configured(plan):
        if found.option("scheduler_plugins_dir", "plugins-dir"):
            continue  # It loads plugins of its own.
        for plugin in config.plugins:
            if cause := _unknown(plugin.name, PLUGINS, found):
                message = f"the scheduler plugin {plugin.name!r} {cause[0]}, so the scheduler runs without it"
                # A ConfigMap alone does not show whether the scheduler loads plugins of its own.
                may_be_custom = not (found.release or found.container or closest(plugin.name, PLUGINS))
                severity = Severity.WARNING if may_be_custom else _certainty(found)
                yield Problem(plugin.at, message, cause[1], severity=severity)


def _unknown(name: str, known: dict[str, str], found: Scheduler) -> tuple[str, str] | None:
    if name not in known:
        return "does not exist", suggest(name, known)
    if older(found.version.text, known[name]):
        return f"is not in Volcano {found.version.text}", f"use Volcano {known[name]} or later, or remove it"
    return None


def _certainty(found: Scheduler) -> Severity | None:
    """A release that we do not know may have more."""
    is_newer = parse_version(found.version.text)[:2] > parse_version(NEWEST_KNOWN)
    return Severity.WARNING if is_newer or found.version.text == "latest" else None


@rule("volcano-plugin-conflict", Severity.ERROR)
def plugins_agree(plan: Forecast) -> Iterator[Problem]:
    """Two of deviceshare's three GPU switches make the scheduler exit. `proportion` and `capacity` each set every
    queue's share, and `proportion` beside hierarchical `drf` makes the whole file invalid.

    Fix: Keep one of the two.
    """
    for found, config in configured(plan):
        on = [found.device_switch(name) for name in _SWITCHES if config.switched_on(*found.device_switch(name))]
        if len(on) > 1 and (plugin := config.plugin(on[0][0])):
            yield Problem(
                plugin.at,
                f"{on[0][1]} and {on[1][1]} are both true, which makes the scheduler exit",
                f"remove {on[1][1]}" + (", the switch of the older GPU sharing" if found.serves_vgpu else ""),
            )
        proportion, capacity, drf = map(config.plugin, ("proportion", "capacity", "drf"))
        if proportion and capacity:
            yield Problem(
                capacity.at,
                "the plugins proportion and capacity are both on, and each sets its own share for every queue",
                "keep capacity if the queues use deserved or parent, and otherwise proportion",
            )
        if proportion and drf and drf.tier == proportion.tier and drf.entry.get("enableHierarchy").value is True:
            yield Problem(
                drf.at,
                "drf with enableHierarchy is in one tier with proportion, so the scheduler refuses the configuration",
                "remove proportion, or enableHierarchy",
            )


@rule("volcano-argument-ignored", Severity.WARNING)
def device_arguments_take_effect(plan: Forecast) -> Iterator[Problem]:
    """The scheduler skips an argument that is misspelt, quoted or under another plugin. deviceshare's policy chooses
    between nodes only when it has a weight.

    Fix: Write the argument as that version of Volcano reads it.
    """
    for found, config in configured(plan):
        for plugin in config.plugins:
            yield from _skipped_switches(found, plugin)
        policy = config.argument("deviceshare", _POLICY)
        if policy and policy.text not in ("binpack", "spread"):
            yield Problem(policy.at, f"{_POLICY} {policy.text!r} is no policy", "use binpack or spread")
        elif policy and not config.argument("deviceshare", _WEIGHT):
            message = f"with no weight, the policy {policy.text} orders the cards of a node, but not the nodes"
            yield Problem(policy.at, message, f"add {_WEIGHT}: 10", severity=Severity.NOTE)


def _skipped_switches(found: Scheduler, plugin: Plugin) -> Iterator[Problem]:
    switches = {switch.partition(".")[2].casefold(): switch for switch in _SWITCHES}
    for key, value in plugin.entry.get("arguments").entries():
        last = key.rpartition(".")[2].casefold()
        meant = switches.get(last) or ("gpu" in last and "enable" in last and closest(key, _SWITCHES))
        if not meant or value.text.casefold() != "true":
            continue
        home, spelling = found.device_switch(meant)
        may_be_old = plugin.name == "predicates" and not at_least(found.version.text, "1.9")
        if (plugin.name, key) != (home, spelling) and not may_be_old:
            message = f"the plugin {plugin.name} does not read {key}"
            yield Problem(value.at, message, f"write {spelling}: true under the arguments of {home}")
        elif value.value is not True:
            yield Problem(value.at, f"{key} is quoted, and the scheduler reads only a boolean", "remove the quotes")


RULES = (config_is_readable, plugins_exist, plugins_agree, device_arguments_take_effect)
