"""Pods that should run and do not: the platform's own, and users' pods that wait for a GPU."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from gpu_platform.core.blueprint import KubeObject, group_by
from gpu_platform.core.forecast import DRA_CLASS
from gpu_platform.core.placement import Placement
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.rules import Finding, Severity
from gpu_platform.core.tree import as_list, as_map, as_text, dig
from gpu_platform.review import drift
from gpu_platform.review.observed import is_gpu_resource
from gpu_platform_cli.drift.causes import Cause, cause_of, condition, state_of
from gpu_platform_cli.drift.comparison import Comparison

_PATIENCE = timedelta(seconds=60)  # For a pod on which no scheduler has said anything yet.


def platform_pods(both: Comparison) -> Iterator[Finding]:
    pools = {live.name: planned.pool for live, planned in both.members}
    for node, pods in both.failing_pods.items():
        for pod in pods:
            cause = cause_of(pod, both.seen)
            message = f"the pod {pod.name}{f' on node {node}' if node else ''} is {cause.why}"
            subjects = {"node": node, "pool": pools.get(node or ""), "object": pod.title}
            yield drift.PLATFORM_POD_FAILING.finding(pod.source, message, cause.next_step, **subjects)
    for found in both.workloads:
        status, is_set = as_map(found.body.get("status")), found.kind == "DaemonSet"
        wanted = status.get("desiredNumberScheduled", 0) if is_set else dig(found.body, "spec", "replicas") or 0
        made = status.get("currentNumberScheduled" if is_set else "replicas", 0)
        if made < wanted:
            message = f"{found.title} has {made} of its {wanted} pods, as when Pod Security or a quota refuses them"
            fix = f"kubectl -n {found.namespace} describe {found.kind.lower()} {found.name}"
            yield drift.PLATFORM_POD_FAILING.finding(found.source, message, fix, object=found.title)


def waiting_pods(both: Comparison) -> Iterator[Finding]:
    """One finding for the pods of a namespace that wait for the same reason."""
    for alike in group_by(filter(_is_pending, both.seen.of("Pod")), _situation).values():
        pod = alike[0]
        if (verdict := _why_waiting(both, pod)) is None:
            continue
        cause, severity = verdict
        if severity is not Severity.ERROR and not any(map(_has_waited, alike)):
            continue
        kind = drift.CLAIM_PENDING if dig(pod.body, "spec", "resourceClaims") else drift.GPU_POD_PENDING
        others = f" (and {len(alike) - 1} more)" if len(alike) > 1 else ""
        message = f"the pod {pod.namespace}/{pod.name}{others} is Pending: {cause.why}"
        node = dig(pod.body, "spec", "nodeName")
        yield kind.finding(pod.source, message, cause.next_step, node=node, object=pod.title)._replace(
            severity=severity
        )
    for claim in both.seen.of("ResourceClaim"):
        # A claim with no pod is unallocated by design, and one that a pod owns was reported with the pod.
        idle = not dig(claim.body, "status", "allocation") and not dig(claim.body, "metadata", "ownerReferences")
        if idle and (fault := next(_claim_faults(both, claim.body), None)):
            message = f"the claim {claim.namespace}/{claim.name} can never be allocated: {fault.why}"
            yield drift.CLAIM_PENDING.finding(claim.source, message, fault.next_step, object=claim.title)


def _situation(pod: KubeObject) -> object:
    spec = pod.body["spec"]
    wants = _gpu_limits(pod), spec.get("resourceClaims"), spec.get("nodeName")
    return pod.namespace, repr(wants), Placement.of(spec), state_of(pod)


def _is_pending(pod: KubeObject) -> bool:
    return dig(pod.body, "status", "phase") == "Pending" and not dig(pod.body, "spec", "schedulingGates")


def _has_waited(pod: KubeObject) -> bool:
    created = as_text(dig(pod.body, "metadata", "creationTimestamp"))
    is_old = bool(created) and datetime.now(UTC) - datetime.fromisoformat(created) > _PATIENCE
    return is_old or condition(pod, "PodScheduled").get("status") == "False"


def _gpu_limits(pod: KubeObject) -> Counter[str]:
    limits: Counter[str] = Counter()
    for container in as_list(dig(pod.body, "spec", "containers")):
        amounts = as_map(dig(container, "resources", "limits")).items()
        limits.update({name: int(parse_quantity(amount) or 0) for name, amount in amounts if is_gpu_resource(name)})
    return +limits


def _why_waiting(both: Comparison, pod: KubeObject) -> tuple[Cause, Severity] | None:
    limits, claims = _gpu_limits(pod), as_list(dig(pod.body, "spec", "resourceClaims"))
    if not limits and not claims:
        return None
    if dig(pod.body, "spec", "nodeName"):
        return cause_of(pod, both.seen), Severity.WARNING
    if fault := next(_reference_faults(both, pod), None) or _no_node_fits(both, pod, limits):
        return fault, Severity.ERROR
    fix = f"wait for a GPU to come free, or see: kubectl -n {pod.namespace} describe pod {pod.name}"
    return Cause(state_of(pod), fix), Severity.WARNING


def _no_node_fits(both: Comparison, pod: KubeObject, limits: Counter[str]) -> Cause | None:
    if not limits:
        return None
    offers = [(node, both.seen.advertised[name]) for name, node in both.seen.nodes.items()]
    # An autoscaled group may yet grow a node for it.
    offers += [
        (node, {offer.resource: offer.amount for offer in both.promised.offers_on(node)})
        for node in both.promised.nodes
        if node.autoscaled
    ]
    fix = f"ask for what a pool offers: pulumi stack output usage -s {both.stack_name}"
    big = [node for node, amounts in offers if all(amounts.get(name, 0) >= asked for name, asked in limits.items())]
    asked = " and ".join(f"{amount} {name}" for name, amount in limits.items())
    if not big:
        return Cause(f"no node advertises {asked}", fix)
    if not any(map(Placement.of(pod.body["spec"]).reaches, big)):
        return Cause(f"its selector or tolerations keep it from every node that has {asked}", fix)
    return None


def _reference_faults(both: Comparison, pod: KubeObject) -> Iterator[Cause]:
    for reference in as_list(dig(pod.body, "spec", "resourceClaims")):
        template = reference.get("resourceClaimTemplateName")
        kind = "ResourceClaimTemplate" if template else "ResourceClaim"
        name = as_text(template or reference.get("resourceClaimName"))
        if found := both.seen.find(kind, name, pod.namespace):
            yield from _claim_faults(both, found.body["spec"] if template else found.body)
        else:
            fix = f"create it, or add {pod.namespace} to dra.namespaces to get the stack's template there"
            yield Cause(f"its namespace has no {kind} {name}", fix)


def _claim_faults(both: Comparison, claim: object) -> Iterator[Cause]:
    most = max((amounts.get(DRA_CLASS, 0) for amounts in both.seen.advertised.values()), default=0)
    may_grow = any(not pool.spec.nodes and pool.spec.mode == "dra" for pool in both.stack.pools.values())
    for request in as_list(dig(claim, "spec", "devices", "requests")):
        exact = request.get("exactly", request)
        name, count = exact.get("deviceClassName"), exact.get("count", 1)
        if name and not both.seen.find("DeviceClass", name):
            yield Cause(f"the DeviceClass {name} does not exist", "name one that `kubectl get deviceclasses` lists")
        elif name == DRA_CLASS and count > most and not may_grow:
            why = f"it asks for {count} of {DRA_CLASS}, and no node publishes more than {most}"
            yield Cause(why, "ask for fewer, or look at the DRA plugin: kubectl get resourceslices")
