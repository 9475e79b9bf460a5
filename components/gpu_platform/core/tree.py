"""Plain data (maps, lists, scalars) that may remember its lines, and tolerant ways to read it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from gpu_platform.core.source import KeyPath, Source

Values = dict[str, Any]


class YamlMap(dict[str, Any]):
    __slots__ = ("file", "line", "lines")
    file: str
    line: int
    lines: dict[str, int]


class YamlList(list[Any]):
    __slots__ = ("file", "line", "lines")
    file: str
    line: int
    lines: list[int]


class YamlBlock(str):
    """A `|` scalar. Its lines are the file's lines, so YAML inside it can be located too."""

    source: Source


class YamlFloat(float):
    """Keeps the spelling, since `1.30` and `1.3` are different versions."""

    text: str


def line_of(data: Any, path: KeyPath) -> tuple[Source | None, int]:
    """The line of the deepest part of `path` that was written in a file, and how many parts that is."""
    found = Source(data.file, data.line) if isinstance(data, YamlMap | YamlList) else None
    for depth, part in enumerate(path):
        if isinstance(data, YamlMap) and isinstance(part, str) and part in data.lines:
            found, data = Source(data.file, data.lines[part]), data.get(part)
        elif isinstance(data, YamlList) and isinstance(part, int) and part < len(data.lines):
            found, data = Source(data.file, data.lines[part]), data[part]
        else:
            return found, depth
    return found, len(path)


def dig(data: Any, *path: str | int) -> Any:
    """The value at `path`, or None where the data has another shape."""
    for part in path:
        if isinstance(data, dict):
            data = data.get(part)
        elif isinstance(data, list) and isinstance(part, int) and part < len(data):
            data = data[part]
        else:
            return None
    return data


def as_map(value: Any) -> Values:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """A scalar as YAML spells it; empty for null, maps and lists."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, YamlFloat):
        return value.text
    return str(value) if isinstance(value, int | float) else ""


def as_int(value: Any) -> int | None:
    """A whole number, also when it is quoted or arrives as a float."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    text = as_text(value)
    return int(text) if len(text) < 20 and text.isascii() and text.removeprefix("-").isdigit() else None


def text_map(value: Any) -> dict[str, str]:
    """Labels, annotations and selectors."""
    return {key: item if type(item) is str else as_text(item) for key, item in as_map(value).items()}


def merge(*layers: Mapping[str, Any]) -> Values:
    """Merge as Helm does: maps key by key, anything else replaced by the later layer."""
    merged: Values = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = merged.get(key)
            merged[key] = merge(earlier, value) if isinstance(earlier, dict) and isinstance(value, dict) else value
    return merged


def nested(dotted_key: str, value: Any) -> Values:
    """`nested("a.b", 1)` is `{"a": {"b": 1}}`."""
    first, _, rest = dotted_key.partition(".")
    return {first: nested(rest, value) if rest else value}


def leaves(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Every scalar, list and empty map, with its path."""
    if isinstance(data, dict) and data:
        for key, value in data.items():
            yield from leaves(value, (*path, key))
    else:
        yield path, data


def plain(data: Any) -> Any:
    """A copy made of built-in types only, for serialisers."""
    if isinstance(data, Mapping):
        return {str(key): plain(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [plain(item) for item in data]
    if isinstance(data, str):
        return str(data)
    return float(data) if isinstance(data, float) else data


def content_hash(data: Any) -> str:
    """A short name for `data`. In an object's name or a pod label, it makes an edit restart the readers."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:10]
