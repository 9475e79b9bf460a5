"""The parent's handle on the supervisor process."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.toolchain import program


class Remote:
    def __init__(self, root: Path, context: str) -> None:
        self._pipe, theirs = Pipe()
        self._lock = threading.Lock()
        args = [str(theirs.fileno()), str(os.getsid(0)), str(root), str(program("etcd").parent), context]
        with theirs:
            # In a session of its own, so that Ctrl-C reaches the user's command and leaves the cluster up.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "gpu_platform_sandbox.supervisor", *args],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def call(self, method: str, *args: object) -> Any:
        try:
            with self._lock:
                self._pipe.send((method, args))
                answer = self._pipe.recv()
        except (EOFError, OSError):
            raise SandboxError("the sandbox has stopped") from None
        if isinstance(answer, SandboxError):
            raise answer
        return answer

    def close(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(20)
        # Its children are still there if it was killed.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()
