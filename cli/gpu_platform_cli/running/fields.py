"""Comparing the fields that were applied with a live object, to which the API server adds its own."""

from collections.abc import Iterator
from typing import Any

from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.source import KeyPath
from gpu_platform.core.tree import Values, as_list, as_map, as_text, dig

_PLACEMENT = ("nodeSelector", "affinity", "tolerations")
_QUANTITY_PARENTS = {"limits", "requests", "capability", "deserved", "resource", "capacity", "emptyDir"}


def applied_fields(body: Values) -> Values:
    """An object without the parts that name it, or that controllers write."""
    return {key: value for key, value in body.items() if key not in ("apiVersion", "kind", "metadata", "status")}


def differing(wanted: Any, live: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Each place where `live` does not hold what is wanted, with both values."""
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            yield from differing(value, as_map(live).get(key), (*path, key))
    elif isinstance(wanted, list) and wanted:
        if len(wanted) != len(as_list(live)):
            yield path, wanted, live
        else:
            for index, value in enumerate(wanted):
                yield from differing(value, _partner(value, index, live), (*path, index))
    elif not _same(wanted, live, path):
        yield path, wanted, live


def _partner(entry: Any, index: int, live: list[Any]) -> Any:
    name = dig(entry, "name")
    named = [one for one in live if name and dig(one, "name") == name]
    return named[0] if len(named) == 1 else live[index]


def _same(wanted: Any, live: Any, path: KeyPath) -> bool:
    if wanted in (None, "", []) or (not wanted and live is None):
        return True  # The API server drops an empty value, or fills in its default.
    if _QUANTITY_PARENTS.intersection(path[-2:]) and parse_quantity(wanted) is not None:
        return parse_quantity(wanted) == parse_quantity(live)
    return bool(wanted == live or as_text(wanted) == as_text(live))


def trimmed(live: Any, wanted: Any) -> Any:
    """`live` with only the fields that `wanted` has, and those that decide where its pods run."""
    if not any(differing(wanted, live)):
        return wanted
    if isinstance(wanted, dict) and isinstance(live, dict):
        placement = {key: live[key] for key in _PLACEMENT if key in live}
        return {key: trimmed(live[key], value) for key, value in wanted.items() if key in live} | placement
    return live
