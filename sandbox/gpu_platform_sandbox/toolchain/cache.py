"""The per-user cache. An entry is either complete or rebuilt, however its last install ended."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from gpu_platform_sandbox.errors import say


def offline() -> bool:
    return os.environ.get("GPU_PLATFORM_OFFLINE", "") not in ("", "0")


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpu-platform"


def is_cached(name: str) -> bool:
    return (cache_dir() / name / ".complete").exists()


def cached(name: str, install: Callable[[Path], None]) -> Path:
    """The folder `name`, filled by `install` the first time. It is filled in place: conda packages cannot be moved."""
    folder = cache_dir() / name
    if is_cached(name):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another process that is installing {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_cached(name):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            (folder / ".complete").touch()
    return folder
