"""A pod's state, written as a kubelet would write it."""

import ipaddress
import itertools
from datetime import UTC, datetime

from gpu_platform_sandbox.data import Obj, dig
from gpu_platform_sandbox.simulation.node_model import PodState

# Endpoints refuse loopback addresses. This range is reserved for tests, and nothing connects to it.
_NETWORK = ipaddress.ip_network("198.18.0.0/15")
_addresses = itertools.count(1)


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def reported_state(pod: Obj) -> PodState:
    first = dig(pod, "status", "containerStatuses", default=[{}])[0]
    waiting = dig(first, "state", "waiting", default={})
    return PodState(dig(pod, "status", "phase", default=""), waiting.get("reason", ""), waiting.get("message", ""))


def pod_status(pod: Obj, state: PodState) -> Obj:
    now = timestamp()
    if state.phase == "Failed":
        return {"phase": "Failed", "reason": state.reason, "message": state.message}
    started = dig(pod, "status", "startTime", default=now)
    ready, initialized = state == PodState("Running"), state.reason != "PodInitializing"
    conditions = {"PodScheduled": True, "Initialized": initialized, "ContainersReady": ready, "Ready": ready}
    address = dig(pod, "status", "podIP") or str(_NETWORK[next(_addresses) % _NETWORK.num_addresses])
    init_state = _container_state(PodState("Succeeded" if initialized else "Running"), started, now)
    return {
        "phase": state.phase,
        "startTime": started,
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": [
            {"type": name, "status": str(holds), "lastTransitionTime": now} for name, holds in conditions.items()
        ],
        "initContainerStatuses": [
            _container(container, init_state, initialized) for container in pod["spec"].get("initContainers", ())
        ],
        "containerStatuses": [
            _container(container, _container_state(state, started, now), ready)
            for container in pod["spec"]["containers"]
        ],
    }


def _container(container: Obj, state: Obj, ready: bool) -> Obj:
    identity = {"name": container["name"], "image": container["image"], "imageID": ""}
    return identity | {"ready": ready, "started": ready, "restartCount": int("lastState" in state)} | state


def _container_state(state: PodState, started: str, now: str) -> Obj:
    ended = {"startedAt": started, "finishedAt": now}
    if state.phase == "Succeeded":
        return {"state": {"terminated": {"exitCode": 0, "reason": "Completed", **ended}}}
    if not state.reason:
        return {"state": {"running": {"startedAt": now}}}
    waiting: Obj = {"state": {"waiting": {"reason": state.reason, "message": state.message}}}
    if state.reason == "CrashLoopBackOff":
        waiting["lastState"] = {"terminated": {"exitCode": 1, "reason": "Error", "message": state.message, **ended}}
    return waiting
