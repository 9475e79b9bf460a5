"""Why a pod of the platform is not running, from what it says."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.tree import Values, as_list, as_text, dig
from gpu_platform_cli.running.observation import Observation


class Cause(NamedTuple):
    why: str
    next_step: str


_NO_DRIVER = Cause(
    "it finds no NVIDIA driver",
    "look at the driver pod on this node, or run `nvidia-smi` on it; driver.owner says who installs the driver",
)
_NO_RUNTIME = Cause(
    "the container runtime has no working `nvidia` handler",
    "check cluster.distribution and toolkit.owner, which decide how containerd is set up",
)
# Each needs all of its words. The first that matches wins.
_KNOWN = (
    (
        ("error getting device memory", "not supported"),
        Cause(
            '"error getting device memory: Not Supported": this plugin is too old for a card with unified memory',
            "use device plugin v0.17.4 or newer (GPU Operator v25.3.3 and later bring it), then run `pulumi up`",
        ),
    ),
    (
        ("memory info", "not supported"),
        Cause(
            "it asks for the card's memory, which a card with unified memory does not report",
            "share this card by time-slicing, or by DRA with driver 0.4.0 or newer",
        ),
    ),
    (('no runtime for "nvidia"',), _NO_RUNTIME),
    (("waiting for nvidia container stack",), _NO_RUNTIME),
    (("libnvidia-ml.so",), Cause("it cannot load NVML: no driver, or not the nvidia runtime", _NO_RUNTIME.next_step)),
    (("driver/library version mismatch",), Cause("the driver changed under a running kernel", "reboot the node")),
    (("waiting for the nvidia driver",), _NO_DRIVER),
    (("no nvidia driver",), _NO_DRIVER),
    (("configmap", "not found"), Cause("a ConfigMap that it reads is gone", "pulumi up --refresh")),
    (("oomkilled",), Cause("it ran out of memory", "raise its memory limit under `values`")),
    (("imagepull",), Cause("its image cannot be pulled", "check the tag, mirror.registry and mirror.pullSecrets")),
)


def is_ready(pod: KubeObject) -> bool:
    return condition(pod, "Ready").get("status") == "True"


def condition(found: KubeObject, name: str) -> Values:
    return next((one for one in as_list(dig(found.body, "status", "conditions")) if one.get("type") == name), {})


def _stalled(pod: KubeObject) -> Values:
    keys = ("initContainerStatuses", "containerStatuses")
    stalled = [one for key in keys for one in as_list(dig(pod.body, "status", key)) if not one.get("ready")]
    return next((one for one in stalled if dig(one, "state", "waiting")), stalled[0] if stalled else {})


def state_of(pod: KubeObject) -> str:
    """As `kubectl get pods` and `describe` would put it."""
    stalled, scheduled = _stalled(pod), condition(pod, "PodScheduled")
    state = dig(stalled, "state", "waiting") or dig(stalled, "state", "terminated")
    state = state or (scheduled if scheduled.get("status") == "False" else pod.body.get("status"))
    reason = as_text(dig(state, "reason") or dig(pod.body, "status", "phase")) or "Pending"
    message = " ".join(as_text(dig(state, "message")).split())[:300]
    return f"{'not ready' if reason == 'Running' else reason}{': ' if message else ''}{message}"


def cause_of(pod: KubeObject, seen: Observation) -> Cause:
    stalled, state = _stalled(pod), state_of(pod)
    crash = dig(stalled, "lastState", "terminated")
    said = f"{state} {crash.get('reason')} {crash.get('message')} {seen.logs.get(stalled['name'])}" if crash else state
    for words, cause in _KNOWN:
        if all(word in said.lower() for word in words):
            return Cause(f"{state.partition(':')[0]}, because {cause.why}", cause.next_step)
    look = f"logs {pod.name} -c {stalled['name']} --previous" if crash else f"describe pod {pod.name}"
    return Cause(state, f"kubectl -n {pod.namespace} {look}")
