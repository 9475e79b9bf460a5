"""Writing a set of generated files into a folder, without harming anything else in it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gpu_platform.core.source import InputError, Mistake, Source, unusable
from gpu_platform.core.text_files import read_text

RECORD = ".gpu-platform-rendered"


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Replaces what an earlier render wrote, so that a chart's old version does not linger beside its new one."""
    record = folder / RECORD
    listed = read_text(record).splitlines() if record.is_file() else []
    ours = {name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    if foreign := [folder / name for name in files if name not in ours and (folder / name).exists()]:
        fix = "move it away, or render into another folder"
        raise InputError(
            *(Mistake(Source(str(path)), "exists, and `render` did not write it", fix) for path in foreign)
        )
    with _write_errors_explained():
        folder.mkdir(parents=True, exist_ok=True)
        # Recorded first, so that a render that is cut short can be run again.
        record.write_text("".join(f"{name}\n" for name in sorted({*ours, *files})), encoding="utf-8")
        for name, text in files.items():
            _write(folder / name, text)
        for name in ours - set(files):
            (folder / name).unlink(missing_ok=True)
        record.write_text("".join(f"{name}\n" for name in sorted(files)), encoding="utf-8")


def write_new_files(folder: Path, files: Mapping[str, str]) -> set[str]:
    """Writes those that do not exist, and returns the names of those that do."""
    kept = {name for name in files if (folder / name).exists() or (folder / name).is_symlink()}
    with _write_errors_explained():
        for name in (name for name in files if name not in kept):
            _write(folder / name, files[name])
    return kept


@contextmanager
def _write_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        at = Source(str(error.filename))
        raise unusable(at, f"cannot be written: {error.strerror}", "choose another folder") from None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    if text.startswith("#!"):
        path.chmod(0o755)
