"""Writing a set of generated files into a folder, without harming anything else in it."""

from collections.abc import Mapping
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
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Recorded first, so that a render that is cut short can be run again.
        record.write_text("".join(f"{name}\n" for name in sorted({*ours, *files})), encoding="utf-8")
        for name, text in files.items():
            _write(folder / name, text)
        for name in ours - set(files):
            (folder / name).unlink(missing_ok=True)
        record.write_text("".join(f"{name}\n" for name in sorted(files)), encoding="utf-8")
    except OSError as error:
        raise unusable(Source(str(error.filename)), f"cannot be written: {error.strerror}", "check --out") from None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    if text.startswith("#!"):
        path.chmod(0o755)
