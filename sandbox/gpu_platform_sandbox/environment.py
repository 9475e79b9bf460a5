"""The environment of a command in the sandbox, which shares no cluster, state or passphrase with the user's own."""

import os
import secrets
import shlex
import shutil
import sys
from pathlib import Path

from gpu_platform_sandbox.toolchain import program
from gpu_platform_sandbox.toolchain.provider import BINARY, provider, sdk_version

MARKER = "GPU_PLATFORM_SANDBOX"

_REACHES_OUTSIDE = ("HELM_KUBE", "KUBERNETES_", "PULUMI_ACCESS_TOKEN", "PULUMI_CONFIG", "PULUMI_API")


def _pulumi() -> Path:
    """The user's own, which is likely newer, unless it is another sandbox's."""
    outer = os.environ.get(MARKER)
    path = os.pathsep.join(entry for entry in os.get_exec_path() if not (outer and entry.startswith(outer)))
    found = shutil.which("pulumi", path=path)
    return Path(found).absolute() if found else program("pulumi")


def _install_commands(root: Path) -> None:
    pulumi, commands = _pulumi(), root / "bin"
    commands.mkdir()
    for name in ("kubectl", "helm"):
        (commands / name).symlink_to(program(name))
    shim = [sys.executable, "-P", str(Path(__file__).with_name("pulumi_shim.py")), str(pulumi), str(root / "projects")]
    (commands / "pulumi").write_text(f'#!/bin/sh\nexec {shlex.join(shim)} "$@"\n')
    (commands / "pulumi").chmod(0o755)
    plugin = root / "pulumi" / "plugins" / f"resource-kubernetes-v{sdk_version()}"
    plugin.mkdir(parents=True)
    (plugin / BINARY).symlink_to(provider(pulumi))


def prepare(root: Path, stack: str) -> dict[str, str]:
    _install_commands(root)
    (root / "state").mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(_REACHES_OUTSIDE)}
    direct = ",".join(filter(None, [env.get("NO_PROXY") or env.get("no_proxy"), "127.0.0.1"]))
    return env | {
        MARKER: str(root),
        "PATH": os.pathsep.join([str(root / "bin"), str(Path(sys.executable).parent), *os.get_exec_path()]),
        "NO_PROXY": direct,
        "no_proxy": direct,
        "KUBECONFIG": str(root / "cluster" / "kubeconfig"),
        "KUBECACHEDIR": str(root / "kube-cache"),
        "PULUMI_HOME": str(root / "pulumi"),
        "PULUMI_BACKEND_URL": f"file://{root / 'state'}",
        "PULUMI_CONFIG_PASSPHRASE": secrets.token_urlsafe(16),
        "PULUMI_STACK": stack,
        "PULUMI_PYTHON_CMD": sys.executable,
        "PULUMI_SKIP_UPDATE_CHECK": "true",
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        "PULUMI_IGNORE_AMBIENT_PLUGINS": "true",
        # A provider built from source is older than the SDK. The sandbox says so once, in place of Pulumi's warnings.
        "PULUMI_DEV": "true",
    }
