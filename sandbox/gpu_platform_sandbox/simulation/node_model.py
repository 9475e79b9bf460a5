"""Runs a node's pods in thought: which of them start, and what they then do to the node. It writes nothing."""

import math
import re
from dataclasses import dataclass, field

from gpu_platform_sandbox.data import Obj, dig, name_of, namespace_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cache
from gpu_platform_sandbox.simulation.host import CrashError, Effects, Host, NotStartedError, Process
from gpu_platform_sandbox.simulation.programs import PROGRAMS
from gpu_platform_sandbox.simulation.roles import Role, command_line, roles_of

JOB_SECONDS = 2.0

_ORDER = {role: position for position, role in enumerate(Role)}
_ADVERTISERS = {
    Role.DEVICE_PLUGIN: "nvidia",
    Role.DRA_PLUGIN: "nvidia",
    Role.VGPU_PLUGIN: "nvidia",
    Role.ACK_PLUGIN: "nvidia",
    Role.ACK_SHARE_PLUGIN: "nvidia",
    Role.AMD_PLUGIN: "amd",
}


@dataclass(frozen=True)
class PodState:
    phase: str
    reason: str = ""
    message: str = ""


@dataclass
class NodeState:
    effects: Effects
    pods: list[tuple[Obj, PodState]] = field(default_factory=list)
    processes: list[tuple[Role, Process]] = field(default_factory=list)
    next_change: float = math.inf  # when the next pod will finish

    @property
    def advertisers(self) -> list[str]:
        """The pods that hand out this node's cards. With more than one, the cards are booked twice."""
        return [
            f"{namespace_of(process.pod)}/{name_of(process.pod)}"
            for role, process in self.processes
            if _ADVERTISERS.get(role) == process.machine.card.vendor
        ]


def is_active(pod: Obj) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and dig(pod, "status", "phase") not in ("Succeeded", "Failed")


def limits_of(container: Obj) -> dict[str, int]:
    """The extended resources that a container asks for."""
    limits = dig(container, "resources", "limits", default={})
    return {name: quantity(value) for name, value in limits.items() if "/" in name}


def quantity(value: str | int) -> int:
    """A whole number, which the API server writes as `3k` when it is 3000."""
    number, suffix = re.findall(r"(\d*)(.*)", str(value))[0]
    return int(number or 0) * {"k": 10**3, "M": 10**6, "Ki": 2**10, "Mi": 2**20}.get(suffix, 1)


def run_node(cluster: Cache, host: Host, node: Obj, now: float) -> NodeState:
    machine = host.machine
    state = NodeState(Effects(machine.driver, machine.runtime_handler, machine.runtime_default))
    pods = [(pod, roles_of(pod)) for pod in cluster.pods_on(machine.name) if is_active(pod)]
    pods.sort(key=lambda entry: (min(map(_ORDER.__getitem__, entry[1]), default=len(_ORDER)), _age(entry[0])))
    for pod, roles in pods:
        try:
            outcome = _run_pod(cluster, host, node, state, pod, roles, now)
        except NotStartedError as error:
            outcome = PodState("Pending", error.reason, str(error))
        except CrashError as error:
            outcome = PodState("Running", "CrashLoopBackOff", str(error))
        state.pods.append((pod, outcome))
    alive = {pod["metadata"]["uid"] for pod, outcome in state.pods if not outcome.reason}
    host.started = {uid: time for uid, time in host.started.items() if uid in alive}
    host.memory = {key: memory for key, memory in host.memory.items() if key[0] in alive}
    host.processes = state.processes
    host.stuck = len(alive) < len(pods)
    return state


def _age(pod: Obj) -> str:
    return str(pod["metadata"].get("creationTimestamp", ""))


def _run_pod(
    cluster: Cache, host: Host, node: Obj, state: NodeState, pod: Obj, roles: dict[Role, Obj], now: float
) -> PodState:
    uid, effects = pod["metadata"]["uid"], state.effects
    if uid not in host.started:
        if refusal := _refusal(pod, effects):
            return PodState("Failed", "UnexpectedAdmissionError", refusal)
        _mount_volumes(cluster, pod)
    _run_init_containers(pod, effects)
    if uid not in host.started and pod["spec"].get("runtimeClassName") == "nvidia" and not effects.runtime_handler:
        raise NotStartedError(
            'failed to get sandbox runtime: no runtime for "nvidia" is configured', "ContainerCreating"
        )
    for role, container in roles.items():
        process = Process(cluster, host, node, effects, pod, container, host.memory.setdefault((uid, role), {}))
        if program := PROGRAMS.get(role):
            program(process)
        effects.running.add(role)
        state.processes.append((role, process))
    ends = host.started.setdefault(uid, now) + _duration(pod)
    if ends <= now:
        return PodState("Succeeded")
    state.next_change = min(state.next_change, ends)
    return PodState("Running")


def _refusal(pod: Obj, effects: Effects) -> str:
    for container in pod["spec"]["containers"]:
        for resource, amount in limits_of(container).items():
            if amount > 1 and resource in effects.single_unit:
                return f"request for '{resource}: {amount}' too large: maximum request size for shared resources is 1"
    return ""


def _mount_volumes(cluster: Cache, pod: Obj) -> None:
    for volume in pod["spec"].get("volumes", ()):
        if (source := volume.get("configMap")) and not source.get("optional"):
            found = cluster.get(kinds.CONFIG_MAP, source["name"], namespace_of(pod))
            failed = f'MountVolume.SetUp failed for volume "{volume["name"]}"'
            if found is None:
                raise NotStartedError(f'{failed}: configmap "{source["name"]}" not found', "ContainerCreating")
            for item in source.get("items", ()):
                if item["key"] not in found.get("data", {}) | found.get("binaryData", {}):
                    raise NotStartedError(f"{failed}: non-existent config key: {item['key']}", "ContainerCreating")


def _run_init_containers(pod: Obj, effects: Effects) -> None:
    names = {container["name"] for container in pod["spec"].get("initContainers", ())}
    if names & {"driver-validation", "toolkit-validation"} and not effects.driver:
        raise NotStartedError("waiting for the NVIDIA driver to be set up")
    if "toolkit-validation" in names and not (effects.runtime_handler or Role.TOOLKIT in effects.running):
        raise NotStartedError("waiting for nvidia container stack to be setup")


def _duration(pod: Obj) -> float:
    if pod["spec"].get("restartPolicy", "Always") == "Always":
        return math.inf
    commands = " ".join(word for container in pod["spec"]["containers"] for word in command_line(container))
    if sleep := re.search(r"\bsleep\s+(?:(\d+)([smhd]?)\b)?", commands):
        unit = {"m": 60, "h": 3600, "d": 86400}.get(sleep[2], 1)
        return float(sleep[1]) * unit if sleep[1] and not re.search(r"\b(while|until)\b", commands) else math.inf
    return JOB_SECONDS
