"""Pulumi's Kubernetes provider: downloaded where that works, else built from its Go module."""

import os
import shutil
import subprocess
import tempfile
import time
from importlib import metadata
from pathlib import Path

from gpu_platform_sandbox.errors import SandboxError, say
from gpu_platform_sandbox.toolchain import conda
from gpu_platform_sandbox.toolchain.cache import cached, is_cached, offline

BINARY = "pulumi-resource-kubernetes"
BUILT_VERSION = "4.25.0"
_MODULE = "github.com/pulumi/pulumi-kubernetes/provider/v4"
_REVISION = "v4.0.0-20260115033456-f47bc2d6f199"
_BUILT = f"provider-{BUILT_VERSION}-built"


def sdk_version() -> str:
    """The provider version that a program on this interpreter asks for."""
    return metadata.version("pulumi-kubernetes")


def is_built() -> bool:
    """Whether the provider in use is the one built from source."""
    return is_cached(_BUILT) and not is_cached(f"provider-{sdk_version()}")


def provider(pulumi: Path) -> Path:
    downloaded = f"provider-{sdk_version()}"
    if is_cached(downloaded) or not (offline() or is_cached(_BUILT)):
        try:
            home = cached(downloaded, lambda folder: _download(pulumi, folder))
            return home / "plugins" / f"resource-kubernetes-v{sdk_version()}" / BINARY
        except SandboxError as error:
            say(str(error))
    return cached(_BUILT, _build) / BINARY


def _download(pulumi: Path, home: Path) -> None:
    say(f"downloading Pulumi's Kubernetes provider {sdk_version()}")
    env = {**os.environ, "PULUMI_HOME": str(home), "PULUMI_SKIP_UPDATE_CHECK": "true"}
    argv = [str(pulumi), "plugin", "install", "resource", "kubernetes", sdk_version()]
    try:
        subprocess.run(argv, env=env, capture_output=True, check=True, timeout=300)
    except subprocess.SubprocessError:
        raise SandboxError("Pulumi cannot download its Kubernetes provider") from None


def _build(folder: Path) -> None:
    say(f"building Pulumi's Kubernetes provider {BUILT_VERSION} from source into {folder}")
    say("this happens once, and takes about 10 minutes on 2 cores and 5 GB of Go's caches")
    go = shutil.which("go") or str(conda.environment("go", ("go-nocgo>=1.24",)) / "go")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        # The module's own main package embeds generated files that are not published.
        shutil.copy(Path(__file__).with_name("provider_main.go"), work / "main.go")
        _go(go, work, "mod", "init", "sandbox-provider")
        _go(go, work, "get", f"{_MODULE}@{_REVISION}")
        source = Path(_go(go, work, "list", "-m", "-f", "{{.Dir}}", _MODULE).strip())
        shutil.copyfile(source / "cmd" / BINARY / "schema.json", work / "schema.json")
        _go(go, work, "mod", "tidy")
        flags = f"-s -w -X {_MODULE}/pkg/version.Version={BUILT_VERSION}"
        _go(go, work, "build", "-ldflags", flags, "-o", str(folder / BINARY), ".")


def _go(go: str, work: Path, *args: str) -> str:
    started = time.monotonic()
    env = {**os.environ, "CGO_ENABLED": "0"}
    pipe = subprocess.PIPE
    with subprocess.Popen([go, *args], cwd=work, env=env, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            while True:
                try:
                    out, err = process.communicate(timeout=30)
                    break
                except subprocess.TimeoutExpired:
                    say(f"go {args[0]} is still running ({time.monotonic() - started:.0f} s)")
        finally:
            process.kill()
    if process.returncode:
        raise SandboxError(f"cannot build the provider; `go {args[0]}` said:\n{err[-2000:]}")
    return out
