"""A value together with how the user spells it and where.

The same program can be configured through a chart, a custom resource or a hand-written DaemonSet.
A rule that reads a Setting names the right key and line for each of them.
"""

from collections.abc import Iterator
from typing import Any

from gpu_platform.core.source import InputError, KeyPath, Locate, Mistake, Source, dotted
from gpu_platform.core.tree import YamlBlock, as_list, as_map, as_text, dig, line_of
from gpu_platform.core.yaml_io import parse_documents


class Setting:
    """One place in a tree of settings. Reading never fails: a missing or misshapen part is empty."""

    __slots__ = ("_locate", "_written", "path", "value")

    def __init__(self, value: Any, locate: Locate, path: KeyPath = (), *, written: Any = ...) -> None:
        self.value = value
        self.path = path
        self._locate = locate
        self._written = value if written is ... else written

    @classmethod
    def fixed(cls, value: Any, key: str, at: Source) -> "Setting":
        """A value worked out from elsewhere, such as the tag of an image."""
        return cls(value, lambda _: at, (key,))

    def get(self, *path: str | int) -> "Setting":
        value = self.value
        for part in path:  # This is the hottest loop of a large check, so the usual case avoids a call.
            value = value.get(part) if isinstance(value, dict) else dig(value, part)
        written = value if self._written is self.value else dig(self._written, *path)
        return Setting(value, self._locate, self.path + path, written=written)

    def __getitem__(self, dotted_key: str) -> "Setting":
        return self.get(*dotted_key.split("."))

    def __bool__(self) -> bool:
        """Truth as a Helm template sees it."""
        return bool(self.value)

    def __repr__(self) -> str:
        return f"Setting({self.key})"

    @property
    def key(self) -> str:
        return dotted(self.path)

    @property
    def at(self) -> Source:
        return self._locate(self.path)

    @property
    def given(self) -> bool:
        """False when the value is a chart default, or absent."""
        return self._written is not None

    @property
    def text(self) -> str:
        return as_text(self.value)

    def entries(self) -> Iterator[tuple[str, "Setting"]]:
        return ((key, self.get(key)) for key in as_map(self.value))

    def elements(self) -> Iterator["Setting"]:
        return (self.get(index) for index in range(len(as_list(self.value))))

    def variables(self) -> dict[str, "Setting"]:
        """A container-style `env` list, by name."""
        return {entry.get("name").text: entry.get("value") for entry in self.elements()}

    def parsed(self) -> "Setting | Mistake":
        """The YAML or JSON document held in this text, such as a ConfigMap entry."""
        block = self.value.source if isinstance(self.value, YamlBlock) else None
        try:
            documents = parse_documents(self.text, self.at.file, lines_before=(block.line or 0) if block else 0)
        except InputError as error:
            return error.mistakes[0] if block else error.mistakes[0]._replace(at=self.at)
        document = documents[0] if documents else None
        return Setting(document, lambda path: (block and line_of(document, path)[0]) or self.at)
