"""What an interrupted `up` left, and what will be done about each thing. No release is ever uninstalled."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.tree import Values
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.observation import Observation
from gpu_platform_cli.takeover.locks import Lock
from gpu_platform_cli.takeover.state import RELEASE_TYPE, Untracked, pending_operations, resources, untracked

_OWNERS = {"dead": "which has ended", "alive": "which is still running", "unknown": "which may still be running"}


class Recovery(NamedTuple):
    locks: list[Lock]
    pending: list[str]
    never_finished: list[Install]  # First installs. Without the record, Helm installs over the objects that exist.
    unfinished: list[Install]
    missing: Untracked

    def __bool__(self) -> bool:
        return bool(self.locks or self.pending or self.never_finished or self.unfinished or self.missing)

    def steps(self) -> Iterator[tuple[str, str]]:
        """Each thing found, and its repair."""
        for lock in self.locks:
            yield f"The stack is locked by {lock}, {_OWNERS[lock.owner]}.", "remove the lock"
        if self.pending:
            yield f"Pulumi never saw the end of: {', '.join(self.pending)}.", "clear these pending operations"
        for install in self.never_finished:
            yield (
                f"The first install of release {install.title} did not finish.",
                "remove Helm's record of it; its objects stay, and `up` installs over them",
            )
        for install in self.unfinished:
            yield (
                f"Revision {install.revision} of release {install.title} is stuck in {install.status}.",
                "mark that revision as failed, so that `up` upgrades the release again",
            )
        for title in self.missing.titles:
            yield f"The cluster has {title}, and the state does not.", "import it"


def plan_recovery(planned: Blueprint, seen: Observation, state: Values, locks: list[Lock]) -> Recovery:
    missing = untracked(planned, seen, state)
    tracked = {one.get("id") for one in resources(state) if one["type"] == RELEASE_TYPE}
    stuck = [one for one in seen.installs if one.interrupted and (one.title in tracked or one in missing.installs)]
    never = [one for one in stuck if one in missing.installs and (one.status, one.revision) == ("pending-install", 1)]
    return Recovery(
        locks,
        pending_operations(state),
        never_finished=never,
        unfinished=[one for one in stuck if one not in never],
        missing=missing._replace(installs=[one for one in missing.installs if one not in never]),
    )
