"""Timing, and the row that a benchmark reports."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gpu_platform_cli.new_project import project_files
from gpu_platform_cli.output_folder import write_new_files

GPU_PLATFORM = str(Path(sys.executable).with_name("gpu-platform"))


class NotMeasuredError(Exception):
    """Something that the benchmark needs is missing."""


class Row(NamedTuple):
    what: str
    against: str
    seconds: float
    baseline: float
    target: float
    remark: str = ""

    def __str__(self) -> str:
        ratio = self.seconds / self.baseline
        result = f"**{ratio:.2f}x** ({self.seconds:.3g} s / {self.baseline:.3g} s){self.remark}"
        holds = "yes" if ratio <= self.target else "no"
        return f"| {self.what} | {self.against} | {self.target:g}x | {result} | {holds} |"


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(*actions: Callable[[], object], rounds: int) -> list[float]:
    """In turns and after a warm-up, so that a busy moment or a cold cache weighs on all alike."""
    timings = [[seconds_of(action) for action in actions] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*timings[1:], strict=True)]


def run(*command: str, cwd: Path) -> int:
    """The command's peak memory in MB. Status 1 is allowed: it means findings."""
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_maxrss // (1_000_000 if sys.platform == "darwin" else 1_000)


@contextmanager
def scratch_project() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        write_new_files(Path(folder), project_files(None))
        yield Path(folder)
