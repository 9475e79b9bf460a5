"""Ends what the sandbox's commands left behind. Pulumi's plugins, for one, outlive a Pulumi that was killed."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from gpu_platform_sandbox.environment import MARKER


def kill_strays(root: Path, session: int) -> None:
    """Only processes that inherited this sandbox's marker. A program that detached itself, such as tmux, is spared."""
    marker = f"{MARKER}={root}".encode()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            pid = int(process.name)
            ours = pid != os.getpid() and marker in (process / "environ").read_bytes().split(b"\0")
            if ours and (os.getsid(pid) == session or b"pulumi" in (process / "cmdline").read_bytes()):
                os.kill(pid, signal.SIGKILL)
