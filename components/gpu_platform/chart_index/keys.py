"""A release's values, each beside what its chart version does with it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.chart_index.index import EVERY_ENTRY, Keys, Shape, keys_of, nearest_version
from gpu_platform.core.blueprint import Blueprint, Release, once_per_plan
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import parse_version


class Value(NamedTuple):
    release: Release
    indexed: str  # The version that it is compared with.
    setting: Setting
    shape: Shape | None  # None when the index does not have the key.
    in_section: bool  # Its map is not free-form.

    @property
    def exact(self) -> bool:
        return parse_version(self.indexed) == parse_version(self.release.version)

    @property
    def chart(self) -> str:
        return f"{self.release.chart} {self.release.version}"

    @property
    def keys(self) -> Keys:
        return keys_of(self.release.chart, self.indexed)


@once_per_plan
def indexed_values(plan: Blueprint) -> list[Value]:
    values: list[Value] = []
    for release in plan.releases:
        if indexed := nearest_version(release.chart, release.version):
            values += _below(Value(release, indexed, release.settings(), Shape.SECTION, True))
    return values


def _below(parent: Value) -> Iterator[Value]:
    keys, in_section = parent.keys, parent.shape is not None and parent.shape.is_section
    for name, setting in parent.setting.entries():
        if not parent.setting.path and re.match(r"x-|[._]", name):
            continue  # Such keys hold YAML anchors, and are not meant for the chart.
        shape = keys.get(f"{parent.setting.key}.{EVERY_ENTRY}") or keys.get(setting.key)
        value = parent._replace(setting=setting, shape=Shape(shape) if shape else None, in_section=in_section)
        yield value
        if shape:
            yield from _below(value)
