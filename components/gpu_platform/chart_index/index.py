"""The index itself: one file per chart, in which each version lists how it differs from the one before."""

import json
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

from gpu_platform.core.versions import parse_version

EVERY_ENTRY = "*"  # In a key, each entry of a free-form map.
_FOLDER = Path(__file__).parent / "data"


class Shape(StrEnum):
    """What a chart does with a key, and so what may be written there."""

    SECTION = "section"  # A map whose keys are all in the index. Every other map is free-form.
    REQUIRED_SECTION = "section!"  # One that a template enters even when it is null.
    MAP = "map"
    TEXT_MAP = "text-map"  # Copied to a place where Kubernetes takes only strings, such as labels.
    LIST = "list"
    ENV = "env"  # Copied to a container's env.
    USUALLY_MAP = "map?"  # Known only from an empty default, which charts sometimes write with the wrong brackets.
    USUALLY_LIST = "list?"
    SWITCH = "switch"  # A boolean that a template only tests, so that any text counts as true.
    BOOLEAN = "boolean"
    NUMBER = "number"
    STRING = "string"
    ANY = "any"

    @property
    def is_section(self) -> bool:
        return self in (Shape.SECTION, Shape.REQUIRED_SECTION)


Keys = Mapping[str, str]  # From a dotted key to its Shape.


@cache
def _changes(chart: str) -> dict[str, dict[str, str | None]]:
    path = _FOLDER / f"{chart}.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def indexed_versions(chart: str) -> list[str]:
    """Oldest first."""
    return list(_changes(chart))


def nearest_version(chart: str, version: str) -> str | None:
    """The newest indexed version that is not newer than this one, or else the oldest."""
    known = indexed_versions(chart)
    earlier = [one for one in known if parse_version(one) <= parse_version(version)]
    return earlier[-1] if earlier else known[0] if known else None


@cache
def keys_of(chart: str, version: str) -> Keys:
    keys: dict[str, str | None] = {}
    for known, changes in _changes(chart).items():
        keys |= changes
        if known == version:
            break
    return {key: shape for key, shape in keys.items() if shape}


@cache
def names_under(chart: str, version: str, parent: str) -> list[str]:
    split = (key.rpartition(".") for key in keys_of(chart, version))
    return [name for above, _, name in split if above == parent and name != EVERY_ENTRY]


def write_index(chart: str, versions: Mapping[str, Keys]) -> None:
    changes: dict[str, dict[str, str | None]] = {}
    before: Keys = {}
    for version in sorted(versions, key=parse_version):
        keys = versions[version]
        changes[version] = {key: keys.get(key) for key in sorted({*before, *keys}) if keys.get(key) != before.get(key)}
        before = keys
    (_FOLDER / f"{chart}.json").write_text(json.dumps(changes, indent=0) + "\n")
    _changes.cache_clear()
    keys_of.cache_clear()
