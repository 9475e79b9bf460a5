"""The flags that k3s and RKE2 record on each node, those of their config files included."""

import json

from gpu_platform.core.nodes import Node
from gpu_platform.core.tree import as_list, as_text

_ANNOTATIONS = ("k3s.io/node-args", "rke2.io/node-args")


def node_args(node: Node) -> list[str] | None:
    """None when the node does not show them."""
    text = next((node.annotations[key] for key in _ANNOTATIONS if key in node.annotations), "")
    try:
        return [as_text(word) for word in as_list(json.loads(text))] if text else None
    except (ValueError, RecursionError):
        return None


def flag_values(words: list[str], flag: str) -> list[str]:
    """Of each `--flag value` and `--flag=value`, in order."""
    values = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name == f"--{flag}":
            values.append(value if equals else following)
    return values
