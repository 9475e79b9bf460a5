"""The form of a rule about Helm values: which keys it understands, and what changing them does."""

from typing import NamedTuple

from gpu_platform.core.daemons import Program
from gpu_platform.core.source import KeyPath
from gpu_platform.review.impact.model import NONE, RESTART, Disruption

EVERY_PROGRAM = tuple(Program)
PODS_RESTART = "Its pods restart; GPU workloads keep running."
NO_POD_CHANGES = "No pod template changes."
IMAGE = "repository image version imagePullPolicy imagePullSecrets"
POD = "resources tolerations nodeSelector affinity priorityClassName podLabels podAnnotations"


class Effect(NamedTuple):
    keys: str  # Dotted, and parted by spaces. A key covers all that is below it.
    kind: str
    disruption: Disruption
    summary: str
    reason: str
    # It acts on the nodes that run one of these, and not at all where the release runs none. Empty: on no node.
    programs: tuple[Program, ...] = ()

    def covers(self, path: KeyPath) -> bool:
        prefixes = (tuple(key.split(".")) for key in self.keys.split())
        return any(path[: len(prefix)] == prefix for prefix in prefixes)


def under(sections: str, keys: str) -> str:
    """`under("a b", "x")` is `"a.x b.x"`."""
    return " ".join(f"{section}.{key}" for section in sections.split() for key in keys.split())


def restarts(keys: str, kind: str, summary: str, *programs: Program) -> Effect:
    names = [f"the {program}" for program in programs]
    if not names or programs == EVERY_PROGRAM:
        return Effect(keys, kind, RESTART, summary, PODS_RESTART, programs)
    reason = f"That restarts {' and '.join(names)} on every node that runs one; GPU workloads keep running."
    return Effect(keys, kind, RESTART, summary, reason, programs)


def harmless(keys: str, kind: str, summary: str, reason: str = NO_POD_CHANGES) -> Effect:
    return Effect(keys, kind, NONE, summary, reason)


def switches(keys: str) -> Effect:
    """Keys that turn a program on or off. What that does is seen on each node."""
    return harmless(keys, "programs", "programs are turned on or off", "What that does to a node is listed by itself.")
