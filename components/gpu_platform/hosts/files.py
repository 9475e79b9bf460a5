"""Each pool's steps as one shell script, and as a cloud-init file that runs it."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from gpu_platform.core.yaml_io import dump
from gpu_platform.hosts.desired import Step

_STEPS = Path(__file__).parent / "steps"
_ON_THE_HOST = "/usr/local/sbin/gpu-platform-prepare"
_REBOOT_FLAG = "/run/gpu-platform/reboot"
_NEED_PACKAGES = ("driver", "toolkit", "nfs")


def host_files(plan: Mapping[str, Sequence[Step]]) -> dict[str, str]:
    """Text by relative path, all under hosts/. A pool whose hosts own nothing has no folder."""
    files = {"hosts/README.md": _index(plan)}
    for pool, steps in plan.items():
        if steps:
            script = _script(pool, steps)
            files[f"hosts/{pool}/prepare.sh"] = script
            files[f"hosts/{pool}/cloud-init.yaml"] = _cloud_init(script)
    return files


def _script(pool: str, steps: Sequence[Step]) -> str:
    """The spec's values appear only as quoted variables. All code is the fixed text of steps/."""
    settings = {"pool": pool} | {name: value for step in steps for name, value in step.settings.items()}
    names = [step.name for step in steps]
    shared = ["common", *(["packages"] if set(names) & set(_NEED_PACKAGES) else [])]
    parts = [
        "#!/usr/bin/env bash\n"
        "# Prepares a host of one pool. Written by `gpu-platform render`; a second run changes nothing.\n"
        "set -euo pipefail\n",
        "".join(f"readonly {name}={shlex.quote(value)}\n" for name, value in settings.items()),
        *((_STEPS / f"{name}.sh").read_text() for name in (*shared, *names)),
        f'readonly steps=({" ".join(names)})\nmain "$@"\n',
    ]
    return "\n".join(parts)


def _cloud_init(script: str) -> str:
    config = {
        "write_files": [{"path": _ON_THE_HOST, "permissions": "0755", "content": script}],
        "runcmd": [[_ON_THE_HOST]],
        "power_state": {"mode": "reboot", "condition": ["test", "-e", _REBOOT_FLAG]},
    }
    return f"#cloud-config\n{dump(config)}"


def _index(plan: Mapping[str, Sequence[Step]]) -> str:
    rows = (f"| {pool} | {'; '.join(step.summary for step in steps) or 'nothing'} |\n" for pool, steps in plan.items())
    return (
        "# Host files\n\n"
        "Run `sudo bash POOL/prepare.sh` on each host, or give `POOL/cloud-init.yaml` to a new one as user data.\n\n"
        f"| Pool | What the host owns |\n|---|---|\n{''.join(rows)}"
    )
