"""From the paths on a command line to the texts that may be worth reading."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gpu_platform.core.source import InputError, Source, unusable
from gpu_platform.core.text_files import read_stream, read_text

STDIN = "<stdin>"
_SUFFIXES = (".yaml", ".yml", ".json")
_INSTALLED = ("node_modules", "__pycache__", "site-packages")


class InputFile(NamedTuple):
    name: str
    text: str
    named: bool = True  # False when it was only found in a folder, where files that are not ours are passed over.
    unreadable: InputError | None = None


def input_files(paths: Iterable[str | Path]) -> Iterator[InputFile]:
    """Each file once, in the order given, with a folder's files in the order of their names."""
    found: dict[str, tuple[Path, bool]] = {}
    for path in map(Path, paths):
        named = not os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        for file in _with_its_chart(path) if named else _files_in(path):
            real = os.path.realpath(file)
            if named or real not in found:
                found[real] = (file, named)
    for file, named in found.values():
        name = STDIN if str(file) == "-" else str(file)
        try:
            yield InputFile(name, read_stream(sys.stdin.buffer, name) if name is STDIN else read_text(file), named)
        except InputError as error:
            yield InputFile(name, "", named, error)


def _with_its_chart(file: Path) -> list[Path]:
    """Only the Chart.yaml beside a values.yaml shows that its keys are those of a parent chart."""
    about = file.parent / "Chart.yaml"
    return [file, about] if file.name == "values.yaml" and about.is_file() else [file]


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise unusable(Source(str(error.filename)), f"cannot be read: {error.strerror}", "check its permissions")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _INSTALLED)
        for name in sorted(files):
            path = Path(parent, name)
            if name.lower().endswith(_SUFFIXES) and not name.startswith((".", "~$")) and path.is_file():
                yield path
