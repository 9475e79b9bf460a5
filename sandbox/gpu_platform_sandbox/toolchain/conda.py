"""Programs from conda-forge, installed by py-rattler so that users need no conda."""

import hashlib
import subprocess
import sys
from pathlib import Path

from gpu_platform_sandbox.errors import SandboxError, say
from gpu_platform_sandbox.toolchain.cache import cache_dir, cached


def environment(name: str, specs: tuple[str, ...]) -> Path:
    """The `bin` folder of an environment that holds `specs`."""

    def install(prefix: Path) -> None:
        say(f"installing {', '.join(specs)} from conda-forge into {prefix}")
        # A process of its own: rattler's threads can crash the interpreter that they outlive.
        script = Path(__file__).with_name("conda_install.py")
        argv = [sys.executable, "-P", str(script), str(prefix), str(cache_dir() / "downloads"), *specs]
        done = subprocess.run(argv, capture_output=True, text=True)
        if done.returncode:
            raise SandboxError(f"cannot install {name} from conda-forge: {done.stderr.strip()}")

    digest = hashlib.sha256(" ".join(specs).encode()).hexdigest()[:8]
    return cached(f"{name}-{digest}", install) / "bin"
