"""Which Helm values are secrets. Helm does not mark them, so they are told by name, by shape and by where they go."""

import re
from collections.abc import Callable
from typing import Any

from gpu_platform.core.source import KeyPath
from gpu_platform.core.tree import Values, as_text

_WORDS = (
    r"passw(or)?d|passphrase|(?<![a-z])(pass|pwd|dsn)(?![a-z])|token|secret|credential|authorization|(webhook|api).?url"
    r"|(api|access|private|routing|service|license|signing|encryption|auth|tls|client|account).?key"
)
_SECRET_NAME = re.compile(_WORDS, re.IGNORECASE)
# These name a Secret, an entry of one, or a file.
_REFERENCE = re.compile(
    r"existing|pull.?secret|from.?secret|^secrets$|^secretEnv$|(name|ref|file|path|passwordKey|userKey)s?$",
    re.IGNORECASE,
)
_SECRET_SECTIONS = ("credentials", "stringData")
_SECRET_TEXT = re.compile(
    rf"://[^/\s@]+@|PRIVATE KEY-----|\bBearer \S|({_WORDS})[\"']?[ \t]*[=:][ \t]*[^\s{{]", re.IGNORECASE
)


def without_secrets(values: Values, only_in_secret: Callable[[str], bool]) -> tuple[Values, list[KeyPath]]:
    """The values that may be shown, and the paths of the others."""
    withheld: list[KeyPath] = []

    def is_secret(value: Any, name: str) -> bool:
        if isinstance(value, dict):  # An entry of an `env` list.
            return "value" in value and is_secret(value["value"], as_text(value.get("name")))
        text = "" if isinstance(value, bool) else as_text(value)
        named = _SECRET_NAME.search(name) and not _REFERENCE.search(name)
        return bool(text and (named or _SECRET_TEXT.search(text) or only_in_secret(text)))

    def kept(value: Any, path: KeyPath, name: str) -> Any:
        if not isinstance(value, dict | list):
            return value
        shown = {}
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            item_name = name if isinstance(key, int) else f"secret {key}" if name in _SECRET_SECTIONS else key
            if is_secret(item, item_name):
                withheld.append((*path, key))
            elif (rest := kept(item, (*path, key), item_name)) or not item:
                shown[key] = rest
        return shown if isinstance(value, dict) else list(shown.values())

    return kept(values, (), ""), withheld
