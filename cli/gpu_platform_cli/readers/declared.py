"""A release as another tool declares it: a chart reference, a version or a range, and layers of values."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

from gpu_platform.chart_index.index import indexed_versions
from gpu_platform.core.blueprint import Release
from gpu_platform.core.rules import Finding
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import KeyPath, Mistake, Source, unusable
from gpu_platform.core.tree import Values, YamlList, YamlMap, as_int, as_map, merge
from gpu_platform.core.versions import CHARTS
from gpu_platform.core.yaml_io import MAX_DEPTH
from gpu_platform.review.input_rules import NOT_CHECKED, VERSION_ASSUMED
from gpu_platform_cli.readers.values import layered
from gpu_platform_cli.readers.version_ranges import exact_version, newest_matching

_PATH_PART = r"\[([0-9]{1,3})\]|((?:\\.|[^.\[\\])+)"


class Unread(NamedTuple):
    """A layer of values that exists, but not where it can be read."""

    at: Source
    what: str
    fix: str


class Assignment(NamedTuple):
    """One `--set`."""

    key: Setting
    value: Any


ValuesLayer = Values | Assignment | Unread


class Declared(NamedTuple):
    chart: str
    at: Source
    version: Setting
    layers: Sequence[ValuesLayer]  # Later ones win.
    name: str | None = None
    namespace: str | None = None
    protected: bool | None = None

    @property
    def partial(self) -> bool:
        return any(isinstance(layer, Unread) for layer in self.layers)

    def release(self) -> Release:
        version = exact_version(self.version.text) or self._assumed_version()
        release = Release(
            self.chart,
            CHARTS[self.chart].spell(version),
            {},
            self.at,
            name=self.name or None,
            namespace=self.namespace or None,
            version_source=self.version.at if self.version else None,
            protected=self.protected,
        )
        for layer in self.layers:
            if isinstance(layer, Assignment):
                release = layered(release, [_assigned(release.values, _key_path(layer.key), layer)])
            elif isinstance(layer, dict):
                release = layered(release, [layer])
        return release

    def findings(self) -> Iterator[Finding]:
        for layer in self.layers:
            if isinstance(layer, Unread):
                yield NOT_CHECKED.finding(layer.at, f"{self.chart} is judged without {layer.what}", layer.fix)
        if not exact_version(self.version.text):
            stated = f"the range {self.version.text!r}" if self.version else "no version"
            message = f"{self.chart} has {stated}, and is judged as {self._assumed_version()}"
            yield VERSION_ASSUMED.finding(self.version.at, message, "pin the version that the cluster runs")

    def _assumed_version(self) -> str:
        return newest_matching(self.version.text, indexed_versions(self.chart)) or CHARTS[self.chart].default_version()


def known_chart(reference: str) -> str | None:
    """The chart in `repo/chart`, an OCI address or a path, if it is one that we know."""
    name = reference.rstrip("/").rpartition("/")[2]
    return name if name in CHARTS else None


def inline_values(setting: Setting) -> list[Values]:
    """Values that are written in place, as a map or as YAML text."""
    parsed = setting.parsed() if isinstance(setting.value, str) else setting
    if isinstance(parsed, Mistake):
        raise unusable(parsed.at, f"{setting.key} {parsed.message}", parsed.fix)
    if parsed.value is not None and not isinstance(parsed.value, dict):
        raise unusable(setting.at, f"{setting.key} is not a map of Helm values", "write it as `key: value` lines")
    if parsed is not setting and not hasattr(setting.value, "source"):
        return [on_line(parsed.value or {}, setting.at)]  # A quoted or folded text has no lines of its own.
    return [parsed.value] if parsed.value else []


def typed_as_by_set(text: str) -> Any:
    """`helm --set` reads booleans, null, whole numbers and `{a,b}` lists, and leaves the rest as text."""
    if text.startswith("{") and text.endswith("}"):
        return [typed_as_by_set(item.strip("{}")) for item in text[1:-1].split(",") if item]
    words = {"true": True, "false": False, "null": None, "0": 0}
    number = None if text.startswith("0") else as_int(text)
    return words.get(text.lower(), text if number is None else number)


def without_placeholders(
    layers: Sequence[ValuesLayer], is_placeholder: Callable[[Any], bool], unread: Unread
) -> list[ValuesLayer]:
    """The layers less the values that are filled in later, with `unread` to stand for those."""
    kept = [layer for layer in layers if not (isinstance(layer, Assignment) and is_placeholder(layer.value))]
    known = [pruned(layer, is_placeholder) for layer in kept]
    return known if known == list(layers) else [*known, unread]


def pruned(data: Any, unwanted: Callable[[Any], bool]) -> Any:
    """A copy, with its lines, less some values. In a list they leave an empty text, so that positions hold."""
    if not isinstance(data, dict | list):
        return data
    result = copy(data)
    if isinstance(result, list):
        result[:] = ["" if unwanted(item) else pruned(item, unwanted) for item in data]
        return result
    result.clear()
    result.update({key: pruned(item, unwanted) for key, item in as_map(data).items() if not unwanted(item)})
    return result


def _key_path(key: Setting) -> KeyPath:
    parts = [int(index) if index else re.sub(r"\\(.)", r"\1", name) for index, name in re.findall(_PATH_PART, key.text)]
    if not parts or isinstance(parts[0], int) or len(parts) > MAX_DEPTH:
        raise unusable(
            key.at, f"{key.text[:80]!r} is not the path of a Helm value", "write it like toolkit.env[0].name"
        )
    return tuple(parts)


def _assigned(earlier: Any, path: KeyPath, assignment: Assignment) -> Any:
    """A layer that sets `path`. Helm edits a list in place, so the layer repeats the list's other items."""
    if not path:
        return assignment.value
    key, rest = path[0], path[1:]
    if isinstance(key, str):
        inner = _assigned(as_map(earlier).get(key), rest, assignment)
        return _located({key: inner}, assignment.key.at)
    items = list(earlier) if isinstance(earlier, list) else []
    items += [None] * (key + 1 - len(items))
    inner = _assigned(items[key], rest, assignment)
    items[key] = _located(merge(as_map(items[key]), inner), assignment.key.at) if isinstance(inner, dict) else inner
    return _located(items, assignment.key.at)


def on_line(data: Any, at: Source) -> Any:
    """A copy in which every key is on this one line."""
    if isinstance(data, dict):
        return _located({key: on_line(item, at) for key, item in data.items()}, at)
    return _located([on_line(item, at) for item in data], at) if isinstance(data, list) else data


def _located(data: Values | list[Any], at: Source) -> Any:
    line = at.line or 1
    located: Any = YamlMap(data) if isinstance(data, dict) else YamlList(data)
    located.file, located.line = at.file, line
    located.lines = dict.fromkeys(data, line) if isinstance(data, dict) else [line] * len(data)
    return located
