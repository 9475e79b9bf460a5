"""A stack's exported state, and the edits that make it know of what already runs. Nothing here does I/O."""

import uuid
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.tree import Values, as_list, as_map, dig
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.observation import Observation

RELEASE_TYPE = "kubernetes:helm.sh/v3:Release"
_PROVIDER_TYPE = "pulumi:providers:kubernetes"
_IDENTITY = ("urn", "type", "custom", "parent", "protect")
_DESTRUCTIVE = ("replace", "create-replacement", "delete-replaced", "delete")


class Untracked(NamedTuple):
    """What the stack plans, the cluster has, and the state does not know of."""

    installs: list[Install]
    objects: list[KubeObject]

    def __bool__(self) -> bool:
        return bool(self.installs or self.objects)

    @property
    def everything(self) -> list[Install | KubeObject]:
        return [*self.installs, *self.objects]

    @property
    def titles(self) -> list[str]:
        releases = [
            f"release {one.title} ({one.chart} {one.version}, revision {one.revision})" for one in self.installs
        ]
        return releases + [f"{one.kind} {_object_id(one)}" for one in self.objects]


def resources(state: Values) -> list[Values]:
    return as_list(dig(state, "deployment", "resources"))


def pending_operations(state: Values) -> list[str]:
    operations = as_list(dig(state, "deployment", "pending_operations"))
    return [f"{one['type']} {one['resource']['urn'].rpartition('::')[2]}" for one in operations]


def untracked(planned: Blueprint, seen: Observation, state: Values) -> Untracked:
    """Patches are left out: they apply to whatever is there."""
    known = {(_kind(one), one.get("id")) for one in resources(state)}
    installs = (seen.install_of(release) for release in planned.releases)
    objects = (seen.counterpart(one) for one in planned.objects if not one.patch)
    return Untracked(
        [one for one in installs if one and ("Release", one.title) not in known],
        [one for one in objects if one and (one.kind, _object_id(one)) not in known],
    )


def _kind(resource: Values) -> str:
    return str(resource["type"].rpartition(":")[2])


def _object_id(found: KubeObject) -> str:
    return f"{found.namespace}/{found.name}" if found.namespace else found.name


def goals_of(missing: Untracked, steps: Iterable[Values]) -> dict[Install | KubeObject, Values]:
    """The resource that the program declares for each, where it would create one."""
    created = {}
    for goal in (step["newState"] for step in steps if step["op"] == "create"):
        names = as_map(dig(goal, "inputs") if goal["type"] == RELEASE_TYPE else dig(goal, "inputs", "metadata"))
        created[_kind(goal), names.get("namespace"), names.get("name")] = goal
    keys: dict[Install | KubeObject, tuple[str, str | None, str]] = {}
    keys |= {one: ("Release", one.namespace, one.name) for one in missing.installs}
    keys |= {one: (one.kind, one.namespace, one.name) for one in missing.objects}
    return {one: created[key] for one, key in keys.items() if key in created}


def with_releases(state: Values, goals: dict[Install | KubeObject, Values], steps: list[Values]) -> Values:
    """The state with the releases in it, and with the parents and provider that every goal needs."""
    declared = {step["urn"]: step["newState"] for step in steps if step.get("newState")}
    entries = list(resources(state))
    ids = {one["urn"]: one.get("id") for one in entries}
    for found, goal in goals.items():
        provider = _provider_urn(goal)
        for urn in (*_lineage(provider, declared), *_lineage(goal["parent"], declared)):
            if urn not in ids:
                entries.append(_placeholder(declared[urn]))
                ids[urn] = entries[-1].get("id")
        if isinstance(found, Install):
            entries.append(_release_entry(found, goal) | {"provider": f"{provider}::{ids[provider]}"})
    return _with_resources(state, entries)


def _with_resources(state: Values, entries: list[Values]) -> Values:
    deployment = {key: value for key, value in as_map(state.get("deployment")).items() if key != "pending_operations"}
    return state | {"deployment": deployment | {"resources": entries}}


def _provider_urn(goal: Values) -> str:
    return str(goal["provider"].rpartition("::")[0])


def _lineage(urn: str | None, declared: dict[str, Values]) -> Iterator[str]:
    if urn:
        yield from _lineage(dig(declared, urn, "parent"), declared)
        yield urn


def _placeholder(goal: Values) -> Values:
    entry = {key: goal[key] for key in _IDENTITY if key in goal}
    if goal["type"] == _PROVIDER_TYPE:
        entry |= {"id": str(uuid.uuid4()), "inputs": goal["inputs"], "outputs": goal["inputs"]}
    return entry


def _release_entry(install: Install, goal: Values) -> Values:
    """Written here because `pulumi import` would copy the release's secret values into the state as plain text."""
    fields = {"name": install.name, "namespace": install.namespace, "chart": install.chart, "version": install.version}
    fields_and_values = fields | {"values": install.values}
    entry = {key: goal[key] for key in _IDENTITY if key in goal}
    return entry | {"id": install.title, "inputs": fields_and_values, "outputs": fields_and_values}


def with_retries(state: Values, unfinished: Iterable[Install]) -> Values:
    """An init error makes the next `up` upgrade a release even if its inputs are what the state already has."""
    titles = {one.title for one in unfinished}
    titles |= {one["resource"].get("id") for one in as_list(dig(state, "deployment", "pending_operations"))}
    return _with_resources(
        state,
        [
            one | {"initErrors": ["the last Helm operation was interrupted"]}
            if one["type"] == RELEASE_TYPE and one.get("id") in titles
            else one
            for one in resources(state)
        ],
    )


def import_request(goals: dict[Install | KubeObject, Values]) -> Values:
    """The objects among the goals, as `pulumi import --file` takes them."""
    objects = {found: goal for found, goal in goals.items() if isinstance(found, KubeObject)}
    urns = sorted({urn for goal in objects.values() for urn in (goal["parent"], _provider_urn(goal))})
    names = {urn: f"known{index}" for index, urn in enumerate(urns)}
    return {
        "nameTable": {name: urn for urn, name in names.items()},
        "resources": [
            {
                "type": goal["type"],
                "name": goal["urn"].rpartition("::")[2],
                "id": _object_id(found),
                "parent": names[goal["parent"]],
                "provider": names[_provider_urn(goal)],
            }
            for found, goal in objects.items()
        ],
    }


def replaced(goals: dict[Install | KubeObject, Values], steps: Iterable[Values]) -> dict[str, list[str]]:
    """Those of the goals that the steps would delete, each with the fields that force it."""
    titles = {goal["urn"]: found.title for found, goal in goals.items()}
    reasons: dict[str, list[str]] = {}
    for step in (step for step in steps if step["op"] in _DESTRUCTIVE and step["urn"] in titles):
        fields = [path for path, change in as_map(step.get("detailedDiff")).items() if "replace" in change["kind"]]
        reasons[titles[step["urn"]]] = reasons.get(titles[step["urn"]]) or fields or as_list(step.get("replaceReasons"))
    return reasons
