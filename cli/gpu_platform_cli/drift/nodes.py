"""Each node against its pool."""

from collections import Counter
from collections.abc import Iterator, Mapping

from gpu_platform.core.daemons import ADVERTISERS
from gpu_platform.core.nodes import POOL_LABEL, Node
from gpu_platform.core.rules import Finding, RuleInfo, Severity
from gpu_platform.preflight import empty_nodes, missing_nodes
from gpu_platform.review import drift
from gpu_platform.sharing.mig_config import MIG_CONFIG_LABEL
from gpu_platform.volcano.names import VGPU_MEMORY
from gpu_platform_cli.drift.causes import Cause, cause_of, condition
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.drift.leftovers import kept_mode

_MIG_STATE = f"{MIG_CONFIG_LABEL}.state"
_OPERANDS = "nvidia.com/gpu.deploy.operands"


def node_differences(both: Comparison, upstream: Cause | None) -> Iterator[Finding]:
    """`upstream` is a change to a release or an object, which explains a node where nothing nearer does."""
    yield from missing_nodes(both.stack, both.seen.nodes.values())
    yield from empty_nodes(both.stack, both.seen.nodes.values())
    for live, planned in both.members:
        yield from _availability(both, live, planned)
        if wrong := _wrong_labels(both, live, planned):
            yield _about(drift.LABELS_DIFFER, live, planned, wrong.why, wrong.next_step)
        if live.card and planned.card and planned.card.name not in (live.card.name, live.card.product):
            message = f"has {live.card.name} cards, and its pool declares {planned.card.name}"
            yield _about(
                drift.CARD_DIFFERS, live, planned, message, "correct `gpu`, or give the node a pool of its own"
            )
        yield from _capacity(both, live, planned, upstream)
    yield from _pool_sizes(both)
    yield from _strays(both)


def _about(kind: RuleInfo, live: Node, planned: Node, message: str, fix: str) -> Finding:
    subjects = {"node": live.name, "pool": planned.pool, "object": f"Node/{live.name}"}
    return kind.finding(planned.source, f"node {live.name} {message}", fix, **subjects)


def _is_down(both: Comparison, live: Node) -> bool:
    found = both.seen.find("Node", live.name)
    return not found or condition(found, "Ready").get("status") != "True"


def _availability(both: Comparison, live: Node, planned: Node) -> Iterator[Finding]:
    found = both.seen.find("Node", live.name)
    if _is_down(both, live):
        fix = f"kubectl describe node {live.name}"
        yield _about(drift.NODE_UNAVAILABLE, live, planned, "is not ready, so its GPUs cannot be used", fix)
    elif found and found.get("spec", "unschedulable"):
        message, fix = (
            "is cordoned, so no new pod gets its GPUs",
            f"when the work on it is done: kubectl uncordon {live.name}",
        )
        yield _about(drift.NODE_UNAVAILABLE, live, planned, message, fix)._replace(severity=Severity.WARNING)


def _wrong_labels(both: Comparison, live: Node, planned: Node) -> Cause | None:
    pool = both.stack.pools[planned.pool or ""]
    wanted = {**pool.labels, **pool.kept_labels}
    faults = [
        f"has {key}={live.labels[key]}, not {value}" if key in live.labels else f"lacks the label {key}={value}"
        for key, value in wanted.items()
        if live.labels.get(key) != value
    ]
    if not faults:
        return None
    on_group = f"set them on its node group: pulumi stack output nodeGroupLabels -s {both.stack_name}"
    return Cause(" and ".join(faults), on_group if planned.autoscaled else both.up)


def _capacity(both: Comparison, live: Node, planned: Node, upstream: Cause | None) -> Iterator[Finding]:
    expected = {offer.resource: offer.amount for offer in both.promised.offers_on(planned) if offer.amount}
    actual = both.seen.advertised[live.name]
    if planned.name not in both.promised.offers or actual == expected:
        return
    amounts = "; ".join(
        f"{actual.get(resource, 0)} {resource}, not {expected.get(resource, 0)}"
        for resource in {**expected, **actual}
        if actual.get(resource) != expected.get(resource)
    )
    unknown = Cause(
        "its plugin has not started, or runs with other settings",
        f"kubectl get pods -A -o wide --field-selector spec.nodeName={live.name}",
    )
    cause = next(_causes(both, live, planned, expected), upstream or unknown)
    message = f"advertises {amounts}. Likely cause: {cause.why}"
    yield _about(drift.CAPACITY_DIFFERS, live, planned, message, cause.next_step)


def _causes(both: Comparison, live: Node, planned: Node, expected: Mapping[str, int]) -> Iterator[Cause]:
    """The most telling first."""
    actual = both.seen.advertised[live.name]
    if _is_down(both, live):
        yield Cause("the node is not ready", f"kubectl describe node {live.name}")
    if wrong := _wrong_labels(both, live, planned):
        yield Cause(f"it {wrong.why}", wrong.next_step)
    if live.labels.get(_OPERANDS) == "false":
        yield Cause(f"{_OPERANDS}=false keeps the operator away", f"kubectl label node {live.name} {_OPERANDS}-")
    if VGPU_MEMORY in expected and actual and VGPU_MEMORY not in actual:
        yield Cause(
            "the plugin's memory factor is too small, so the kubelet drops its device list, which is above 4 MiB",
            f"restore the factor with `{both.up}`, and restart the vGPU plugin; vgpu.memoryFactor sets it",
        )
    # A driver that fails holds back every other pod on the node.
    for pod in sorted(
        both.failing_pods.get(live.name, ()), key=lambda pod: ("driver" not in pod.name, "plugin" not in pod.name)
    ):
        cause = cause_of(pod, both.seen)
        yield Cause(f"the pod {pod.name} is {cause.why}", cause.next_step)
    for daemon in both.promised.daemons_on(planned, *ADVERTISERS):
        for taint in daemon.placement.untolerated(live):
            yield Cause(f"{daemon.title} does not tolerate its taint {taint}", "add it to the pool's `taints`")
    if live.labels.get(_MIG_STATE, "success") != "success":
        why = f"its MIG layout is in state {live.labels[_MIG_STATE]}, as when a pod still holds a card"
        yield Cause(why, f"drain the GPU pods from {live.name}, and read the MIG manager's log there")
    if live.card and live.gpus and planned.gpus and live.gpus != planned.gpus:
        fix = f"run `nvidia-smi` on {live.name} and search its `dmesg` for Xid, or correct gpusPerNode"
        yield Cause(f"it shows {live.gpus} x {live.card.name}, and its pool declares {planned.gpus}", fix)


def _pool_sizes(both: Comparison) -> Iterator[Finding]:
    sizes = Counter(planned.pool for _, planned in both.members)
    for name, pool in both.stack.pools.items():
        if not pool.spec.nodes and sizes[name] != pool.spec.size:
            selector = ",".join(f"{key}={value}" for key, value in pool.spec.selector.items())
            yield drift.POOL_SIZE_DIFFERS.finding(
                both.stack.site.at("pools", name, "count"),
                f"pool {name} has {sizes[name]} nodes, and declares {pool.spec.size}",
                f"nothing, if the group has scaled; otherwise compare with `kubectl get nodes -l {selector}`",
                pool=name,
            )


def _strays(both: Comparison) -> Iterator[Finding]:
    claimed = {live.name for live, _ in both.members}
    for node in (node for node in both.seen.nodes.values() if node.name not in claimed):
        if node.has_gpu or node.pool or both.seen.advertised[node.name]:
            has = f"the label {POOL_LABEL}={node.pool}" if node.pool else "GPUs"
            message, fix = f"node {node.name} has {has}, and is in no pool", "add it to a pool, then run `pulumi up`"
            if kept := kept_mode(node):
                message, fix = f"{message}. {kept.why}", f"{fix}; or: {kept.next_step}"
            at = both.stack.site.at("pools")
            yield drift.NODE_IN_NO_POOL.finding(at, message, fix, node=node.name, object=f"Node/{node.name}")
