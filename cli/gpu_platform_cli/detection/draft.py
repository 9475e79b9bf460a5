"""A spec in the making, with a note beside each thing that the user must settle."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gpu_platform.core.source import KeyPath
from gpu_platform.core.tree import Values
from gpu_platform.core.yaml_io import dump
from gpu_platform.stack_file import SPEC_KEY
from gpu_platform_cli.formats.text import printable

UNKNOWN = "UNKNOWN"
_HEADER = "# yaml-language-server: $schema=stack.schema.json\n# Written by `gpu-platform detect`.\n"
_NOTE_WIDTH = 100


@dataclass
class Draft:
    spec: Values = field(default_factory=dict)
    notes: dict[KeyPath, list[str]] = field(default_factory=dict)

    def put(self, path: KeyPath, value: Any) -> None:
        section = self.spec
        for key in path[:-1]:
            section = section.setdefault(str(key), {})
        section[str(path[-1])] = value

    def todo(self, path: KeyPath, note: str) -> None:
        """It stands above the key, or at the end of the nearest section above that is written."""
        self.notes.setdefault(path, []).append(note)

    def text(self) -> str:
        return f"{_HEADER}config:\n  {SPEC_KEY}:\n" + textwrap.indent("".join(self._lines(self.spec, ())), " " * 4)

    def _lines(self, section: Values, path: KeyPath) -> Iterator[str]:
        for key, value in section.items():
            here = (*path, key)
            yield from self._comments(here)
            if isinstance(value, dict) and value and any(noted[: len(here)] == here != noted for noted in self.notes):
                yield dump({key: None}).removesuffix(" null\n") + "\n"
                yield textwrap.indent("".join(self._lines(value, here)), "  ")
            else:
                yield re.sub(r"(?m)^\.\.\.\n\Z", "", dump({key: value}))  # The end mark after a `|+` block.
        depth = len(path)
        for noted in self.notes:
            if noted[:depth] == path != noted and (noted[depth] not in section or _is_leaf(section, noted, depth)):
                yield from self._comments(noted)

    def _comments(self, path: KeyPath) -> Iterator[str]:
        for note in self.notes.get(path, ()):
            lines = textwrap.wrap(
                f"TODO: {printable(note)}", _NOTE_WIDTH, break_on_hyphens=False, break_long_words=False
            )
            yield from (f"# {' '.join(line.split())}\n" for line in lines)


def _is_leaf(section: Values, noted: KeyPath, depth: int) -> bool:
    """The note is for something inside a value that is written in one piece."""
    value = section[str(noted[depth])]
    return len(noted) > depth + 1 and not (isinstance(value, dict) and value)
