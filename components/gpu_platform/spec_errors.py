"""pydantic's validation errors, as mistakes with a line, a cause and a fix."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gpu_platform.core.model import InvalidValueError
from gpu_platform.core.source import KeyPath, Locate, Mistake, closest, dotted, suggest
from gpu_platform.core.tree import as_map, as_text, dig

_EXPECTED = {
    "int": ("a whole number", "write digits only"),
    "float": ("a number", "write digits only"),
    "bool": ("true or false", "write true or false"),
    "string": ("text", "put it in quotes"),
    "tuple": ("a list", "write [a, b], or one `- item` per line"),
    "list": ("a list", "write [a, b], or one `- item` per line"),
    "dict": ("a map", "write `key: value` lines, indented below it"),
    "model": ("a map", "write `key: value` lines, indented below it"),
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def explain_errors(error: ValidationError, model: type[BaseModel], data: Any, locate: Locate) -> list[Mistake]:
    details = error.errors()
    meant = {
        (*detail["loc"][:-1], closest(str(detail["loc"][-1]), _keys_beside(model, detail["loc"])))
        for detail in details
        if detail["type"] == "extra_forbidden"
    }
    mistakes = []
    # A misspelt key is one mistake, not an unknown key and a missing one.
    for detail in (detail for detail in details if not (detail["type"] == "missing" and detail["loc"] in meant)):
        path = _written_path(data, detail)
        message, fix = _describe(detail, model, data, path)
        at = locate((*path, "mode") if detail["type"] == "union_tag_invalid" else path)
        mistakes.append(Mistake(at, f"{dotted(path) or 'spec'}: {message}", fix))
    return mistakes


def _written_path(data: Any, detail: ErrorDetails) -> KeyPath:
    """pydantic's path also names the branches of unions, which are not in the file."""
    path: list[str | int] = []
    for part in detail["loc"][:-1] if detail["type"] == "missing" else detail["loc"]:
        here = dig(data, *path)
        if part in as_map(here) or (isinstance(here, list) and isinstance(part, int)):
            path.append(part)
    return (*path, detail["loc"][-1]) if detail["type"] == "missing" else tuple(path)


def _describe(detail: ErrorDetails, model: type[BaseModel], data: Any, path: KeyPath) -> tuple[str, str]:
    kind, context, found = detail["type"], detail.get("ctx", {}), detail["input"]
    if isinstance(context.get("error"), InvalidValueError):
        return context["error"].message, context["error"].fix
    if kind == "extra_forbidden":
        return "unknown key", suggest(str(path[-1]), _keys_beside(model, detail["loc"]))
    if kind == "missing":
        return "this key is required", f"add `{path[-1]}` under {dotted(path[:-1]) or 'gpu-platform:spec'}"
    if kind in ("literal_error", "union_tag_invalid"):
        word = as_text(context.get("tag", found))
        choices = re.findall(r"'([^']*)'", context.get("expected") or context["expected_tags"])
        return f"{word[:80]!r} is not one of {', '.join(choices)}", suggest(word, choices)
    if kind == "union_tag_not_found":
        return "`mode` is required", "add it, as in {mode: time-slicing, replicas: 4}"
    if bound := next((key for key in _BOUNDS if key in context), None):
        return f"must be {_BOUNDS[bound]} {context[bound]}, not {as_text(found)[:30]}", "use a number in range"
    if kind.endswith(("too_short", "too_long")):
        if "max_length" in context:
            return f"is longer than the limit of {context['max_length']}", "shorten it"
        return "must not be empty", "fill it in"
    if (expected := _EXPECTED.get(kind.partition("_")[0])) is not None:
        return f"expected {expected[0]}, found {_kind_of(found)}", expected[1]
    return detail["msg"], "see docs/spec.md"


def _kind_of(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    return "nothing" if value is None else repr(as_text(value)[:40])


def _keys_beside(model: type[BaseModel], location: KeyPath) -> list[str]:
    """The keys that are valid where an unknown one was found."""
    models = [model]
    for part in location[:-1]:
        fields = [field for one in models for name, field in one.model_fields.items() if part in (field.alias, name)]
        branches = [one for one in models if any(field.default == part for field in one.model_fields.values())]
        models = [inner for field in fields for inner in _models_in(field.annotation)] or branches or models
    return list(dict.fromkeys(field.alias or name for one in models for name, field in one.model_fields.items()))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
