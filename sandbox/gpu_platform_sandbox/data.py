"""Helpers for plain data: parsed YAML and Kubernetes objects."""

import re
from typing import Any

import yaml

Obj = dict[str, Any]

DOMAIN = "sandbox.gpu-platform.dev"


def dig(data: Any, *path: str, default: Any = None) -> Any:
    """The value at `path`, or `default` where it is absent or null."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return default if data is None else data


def load_yaml(text: str | bytes) -> Any:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def name_of(obj: Obj) -> str:
    return str(obj["metadata"]["name"])


def namespace_of(obj: Obj) -> str:
    return str(obj["metadata"].get("namespace", ""))


def labels_of(obj: Obj) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def version_of(text: str) -> tuple[int, ...]:
    """The first dotted number in a tag: (0, 17, 4) for `v0.17.4-ubi9`. Empty when there is none."""
    found = re.search(r"\d+(\.\d+)*", text)
    return tuple(map(int, found.group().split("."))) if found else ()
