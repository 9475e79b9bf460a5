"""Keys that a chart never reads."""

from collections.abc import Iterator

from gpu_platform.chart_index.index import indexed_versions, keys_of, names_under
from gpu_platform.chart_index.keys import Value, indexed_values
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import closest, dotted
from gpu_platform.core.tree import as_map

_MOST_SUGGESTIONS = 200  # A search of the index for each, which a file of nothing but unknown keys would drag out.


@rule("value-unknown-key", Severity.WARNING)
def values_are_read_by_the_chart(plan: Forecast) -> Iterator[Problem]:
    """Helm accepts any key, so one that is misspelt, misplaced or from another chart version silently does nothing.
    Free-form maps are left alone. For a version that is not in the index, only near misses are reported.

    Fix: Correct or move the key, or change to a chart version that has it.
    """
    for count, value in enumerate(value for value in indexed_values(plan) if value.shape is None):
        certain, key = value.in_section and value.exact, value.setting.key
        slip = _slip_of(value)
        if certain or slip:
            fix = _fix(value, slip) if count < _MOST_SUGGESTIONS else "remove it"
            yield Problem(value.setting.at, f"{value.chart} has no value {key}, so it has no effect", fix)


def _siblings(value: Value) -> list[str]:
    return names_under(value.release.chart, value.indexed, dotted(value.setting.path[:-1]))


def _slip_of(value: Value) -> str | None:
    """A key of the same map that differs in case, separators or one letter, and that the file does not also set."""
    name = str(value.setting.path[-1])
    if "." in name or "/" in name:
        return None
    folded = _folded(name)
    slips = (one for one in _siblings(value) if _one_edit_apart(folded, _folded(one)))
    return next((one for one in slips if not value.release.settings().get(*value.setting.path[:-1], one).given), None)


def _folded(name: str) -> str:
    return name.casefold().replace("_", "").replace("-", "")


def _one_edit_apart(first: str, second: str) -> bool:
    if first == second or min(len(first), len(second)) < 5 or abs(len(first) - len(second)) > 1:
        return first == second
    start = next((at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first) - 1)
    first, second = first[start:], second[start:]
    edits = (first[1:], first[:-1], first[1::-1] + first[2:], second[:1] + first[1:], second[:1] + first)
    return second in edits or first == second[:-1]


def _fix(value: Value, slip: str | None) -> str:
    key, name = value.setting.key, str(value.setting.path[-1])
    prefix = key.removesuffix(name)
    if in_others := _in_other_versions(value):
        return in_others
    if slip:
        return f"did you mean {prefix}{slip}?"
    if not prefix and name == value.release.chart:
        return "move its keys to the top level: they sit under the chart's name only in a parent chart"
    if homes := _other_homes(value):
        return f"did you mean {' or '.join(homes)}?"
    if near := closest(name, _siblings(value)):
        return f"did you mean {prefix}{near}?"
    return f"remove it; `helm show values` lists the keys of {value.chart}"


def _in_other_versions(value: Value) -> str | None:
    chart, versions = value.release.chart, indexed_versions(value.release.chart)
    having = [version for version in versions if value.setting.key in keys_of(chart, version)]
    if later := [version for version in having if versions.index(version) > versions.index(value.indexed)]:
        return f"it was added in {later[0]}: upgrade the chart, or remove it"
    return f"the last version that has it is {having[-1]}: remove it, or state that version" if having else None


def _other_homes(value: Value) -> list[str]:
    """The same name at another depth, as a slip of indentation or a forgotten parent leaves it."""
    path = [str(part) for part in value.setting.path]
    children = as_map(value.setting.value)
    homes = []
    for key in (key for key in value.keys if key == path[-1] or key.endswith(f".{path[-1]}")):
        shorter, longer = sorted((key.split("."), path), key=len)
        if len(longer) == len(shorter) + 1 and set(shorter) <= set(longer):
            homes.append(key)
    homes.sort(key=lambda home: -sum(f"{home}.{child}" in value.keys for child in children))
    return homes[:3]
