"""Who holds a stack's lock, and whether that process still runs."""

import json
import os
import re
import socket
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from gpu_platform.core.tree import Values, as_int, as_map, as_text
from gpu_platform_cli.takeover.pulumi import Pulumi

_HOLDER = re.compile(r"created by (?P<username>.*)@(?P<hostname>\S+) \(pid (?P<pid>\d+)\) at (?P<timestamp>\S+)")


class Lock(NamedTuple):
    user: str = ""
    host: str = ""
    pid: int | None = None
    since: str = ""

    @classmethod
    def of(cls, content: Values) -> "Lock":
        user, host, since = (as_text(content.get(key)) for key in ("username", "hostname", "timestamp"))
        return cls(user, host, as_int(content.get("pid")), since[:19])

    def __str__(self) -> str:
        return f"process {self.pid} of {self.user}@{self.host}, since {self.since}" if self.pid else "an update"

    @property
    def owner(self) -> Literal["alive", "dead", "unknown"]:
        # On Windows, os.kill ends the process that it is asked about.
        if self.host != socket.gethostname() or not self.pid or self.pid < 1 or os.name != "posix":
            return "unknown"
        try:
            os.kill(self.pid, 0)
        except ProcessLookupError:
            return "dead"
        except PermissionError:
            return "alive"
        return "dead" if _is_zombie(self.pid) else "alive"


def _is_zombie(pid: int) -> bool:
    """A killed process keeps its id until its parent collects it, which the init of many containers never does."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return False


def read_locks(pulumi: Pulumi, project: str) -> list[Lock]:
    backend, short = as_text(pulumi.json("whoami", "--json").get("url")), pulumi.stack.rpartition("/")[2]
    if backend.startswith(("https://", "http://")):
        # Pulumi Cloud says that an update runs, but not where.
        stacks = [one for one in pulumi.json("stack", "ls", "--json") if one["name"].rpartition("/")[2] == short]
        return [Lock() for one in stacks if one.get("updateInProgress")]
    folder = Path(unquote(backend.removeprefix("file://").partition("?")[0])).expanduser() / ".pulumi"
    if not (backend.startswith("file://") and folder.is_dir()):
        return probe_locks(pulumi, project)
    homes = (folder / "locks" / "organization" / project / short, folder / "locks" / short)
    return [_from_file(file) for home in homes for file in sorted(home.glob("*.json"))]


def _from_file(file: Path) -> Lock:
    try:
        return Lock.of(as_map(json.loads(file.read_text())))
    except (OSError, ValueError):
        return Lock()


def probe_locks(pulumi: Pulumi, project: str) -> list[Lock]:
    """A bucket's locks show only in the refusal of an operation, so this tries one that can match no resource."""
    nothing = f"urn:pulumi:{pulumi.stack.rpartition('/')[2]}::{project}::gpu-platform:index:LockProbe::none"
    ended = pulumi.attempt("refresh", "--stack", pulumi.stack, "--yes", "--skip-preview", "--target", nothing)
    said = ended.stdout + ended.stderr
    holders = [Lock.of(found.groupdict()) for found in _HOLDER.finditer(said)]
    return holders or ([Lock()] if "currently locked" in said else [])
