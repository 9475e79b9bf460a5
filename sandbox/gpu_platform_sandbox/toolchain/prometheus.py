"""Prometheus and promtool: the user's own, else Debian's package unpacked into the cache (conda-forge's is too old)."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from gpu_platform_sandbox.errors import SandboxError, say
from gpu_platform_sandbox.toolchain.cache import cached

PROGRAMS = ("prometheus", "promtool")


def program(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    return cached("prometheus", _unpack) / "usr" / "bin" / name


def _unpack(folder: Path) -> None:
    if not shutil.which("apt-get"):
        raise SandboxError("install Prometheus, so that `prometheus` and `promtool` are on the PATH")
    say(f"unpacking the distribution's Prometheus package into {folder}")
    with tempfile.TemporaryDirectory() as scratch:
        # Package lists of our own: the system's may be empty, and only root can refresh them.
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}"]
        (Path(scratch) / "partial").mkdir()
        _run([*apt, "update"], scratch)
        _run([*apt, "download", "prometheus"], scratch)
        # Newer releases of Debian ship promtool apart.
        subprocess.run([*apt, "download", "promtool"], cwd=scratch, capture_output=True)
        for package in Path(scratch).glob("*.deb"):
            _run(["dpkg", "-x", str(package), str(folder)], scratch)


def _run(argv: list[str], cwd: str) -> None:
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SandboxError(f"cannot get Prometheus; install it and put it on the PATH. {argv[0]} said: {done.stderr}")
