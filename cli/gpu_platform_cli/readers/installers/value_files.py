"""The values files that a declared release points to."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

from gpu_platform.core.settings import Setting
from gpu_platform.core.text_files import read_text
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform_cli.readers.declared import Unread, ValuesLayer
from gpu_platform_cli.readers.values import values_in


class ValueFiles:
    """Finds them among the files that were given, or else on disk, and remembers which were used."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._given = {os.path.abspath(name): (name, text) for name, text in texts.items()}  # noqa: PTH100
        self.used: set[str] = set()

    def beside(self, reference: Setting, path: str) -> list[ValuesLayer]:
        """`path` starts at the folder of the file that names it."""
        return self._first_of([Path(reference.at.file).parent / path], reference, path)

    def in_repository(self, reference: Setting, path: str) -> list[ValuesLayer]:
        """`path` starts at the root of a repository, which may be any folder above the file that names it."""
        folders = Path(reference.at.file).absolute().parents
        return self._first_of([folder / path.lstrip("/") for folder in folders], reference, path)

    def _first_of(self, candidates: list[Path], reference: Setting, path: str) -> list[ValuesLayer]:
        for candidate in candidates if PurePath(path).suffix in (".yaml", ".yml", ".json") else ():
            found = self._given.get(os.path.abspath(candidate))  # noqa: PTH100 (resolve() would follow links)
            if found is None and os.path.isfile(candidate):  # noqa: PTH113 (is_file() raises on a long name)
                found = os.path.relpath(candidate), read_text(candidate)
            if found:
                name, text = found
                self.used.add(name)
                return list(values_in(parse_documents(text, name), name))
        return [Unread(reference.at, f"the values file {path}", "run check in a checkout that holds it, unencrypted")]
