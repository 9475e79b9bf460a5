"""Helm values: which chart a file is for, and several layers of them as one release."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import Release
from gpu_platform.core.source import KeyPath, Source, closest, unusable
from gpu_platform.core.tree import Values, YamlMap, line_of, merge
from gpu_platform.core.versions import CHARTS, parse_version

_EXTENSION = r"\.(?i:ya?ml|json)"
_CHART = r"(?P<chart>[^@]+?)(?:@(?P<version>.+?))?"
_FILE_NAMES = (rf"{_CHART}[-._]values{_EXTENSION}", rf"values[-._]{_CHART}{_EXTENSION}")
# `helm get values` prints one of these above the values.
_HEADINGS = ("USER-SUPPLIED VALUES", "COMPUTED VALUES")


class ChartChoice(NamedTuple):
    name: str
    version: str | None = None

    def release(self, layers: Sequence[Values], source: Source) -> Release:
        """With the pinned version, if none was chosen."""
        chart = CHARTS[self.name]
        version = chart.spell(self.version) if self.version else chart.default_version()
        return layered(Release(self.name, version, {}, source), layers)


def chart_of_file(name: str) -> ChartChoice | None:
    """From `<chart>[@version].values.yaml` and its usual variants, or a `values.yaml` in the chart's folder."""
    path = PurePath(name)
    matches = [re.fullmatch(pattern, path.name) for pattern in _FILE_NAMES]
    if re.fullmatch(f"values{_EXTENSION}", path.name):
        matches.append(re.fullmatch(_CHART, path.parent.name))
    match = next((match for match in matches if match and match["chart"].lower() in CHARTS), None)
    if match and match["version"] and len(parse_version(match["version"])) < 2:
        raise unusable(Source(name), f"{match['version']!r} in its name is not a chart version", "write it like 1.2.3")
    return ChartChoice(match["chart"].lower(), match["version"]) if match else None


def misspelt_chart(name: str) -> str | None:
    """The chart that a name of the form `<chart>.values.yaml` nearly spells."""
    match = re.fullmatch(rf"{_CHART}\.values{_EXTENSION}", PurePath(name).name)
    return closest(match["chart"], CHARTS) if match else None


def values_in(documents: Sequence[Any], name: str) -> list[YamlMap]:
    """A values file's documents, which Helm merges in order."""
    for document in documents:
        if not isinstance(document, YamlMap):
            raise unusable(Source(name, 1), "does not hold a map of Helm values", "write it as `key: value` lines")
        for heading in _HEADINGS:
            document.pop(heading, None)
    return list(documents)


def layered(release: Release, layers: Sequence[Values]) -> Release:
    """`release` with more values over its own. Each key keeps the line of the last layer that sets it."""
    if not release.values and len(layers) == 1:
        return replace(release, values=layers[0], written=layers[0])
    origins = dict(release.origins)
    for layer in (release.written, *layers):
        origins.update({path: at for path in paths_in(layer) if (at := line_of(layer, path)[0])})
    written = layers[-1] if layers else release.written
    return replace(release, values=merge(release.values, *layers), written=written, origins=origins)


def paths_in(data: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """The path of every key and list item."""
    keys: Sequence[Any] = list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield (*path, key)
        yield from paths_in(data[key], (*path, key))
