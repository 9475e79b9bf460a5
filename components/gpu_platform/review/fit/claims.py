"""ResourceClaims and their templates: what they ask for, and how a pod refers to them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.forecast import DRA_CLASS
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import closest
from gpu_platform.core.tree import as_int, dig
from gpu_platform.core.versions import older
from gpu_platform.dra.api import GROUP
from gpu_platform.review.fit.obstacles import Cause, Obstacle
from gpu_platform.review.fit.workloads import Workload

CLAIM, TEMPLATE = "ResourceClaim", "ResourceClaimTemplate"
STRUCTURED_CLAIMS = "1.31"  # Where Kubernetes replaced the first design of DRA.
MEMORY = r"""device\.capacity\[['"]gpu\.nvidia\.com['"]\](?:\.memory\b|\[['"]memory['"]\])"""
_AT_LEAST = re.compile(
    MEMORY + r"""\.(?:compareTo\(quantity\(['"]([\w.]+)['"]\)\)>=?0|isGreaterThan\(quantity\(['"]([\w.]+)['"]\)\))"""
)
_REFERENCES = {"resourceClaimName": CLAIM, "resourceClaimTemplateName": TEMPLATE}


class DeviceNeed(NamedTuple):
    cards: int = 0
    memory_bytes: int = 0  # The least that a selector accepts in one of them.
    shared: bool = False  # A ResourceClaim is named, so all replicas use the same cards.
    selective: bool = False  # It has selectors, which we read only for memory.
    open: bool = False  # It also needs devices that we cannot count.


def claims_of(plan: Blueprint) -> list[KubeObject]:
    return plan.objects_of(CLAIM, GROUP) + plan.objects_of(TEMPLATE, GROUP)


def claim_spec(claim: KubeObject) -> Setting:
    return claim.get("spec", "spec") if claim.kind == TEMPLATE else claim.get("spec")


def alternatives(request: Setting) -> list[Setting]:
    """The parts of a request that name a class, in any version's layout. One of them has to be met."""
    return list(request.get("firstAvailable").elements()) or [request.get("exactly") or request]


def device_requests(claim: KubeObject) -> Iterator[Setting]:
    for request in claim_spec(claim).get("devices", "requests").elements():
        yield from alternatives(request)


def expressions(request: Setting) -> list[Setting]:
    return [selector.get("cel", "expression") for selector in request.get("selectors").elements()]


def is_gpu_class(name: str) -> bool:
    return "gpu" in name.lower() or "nvidia" in name.lower()


def used_claims(plan: Blueprint, workload: Workload) -> list[KubeObject | None]:
    """None for each that is not in the Blueprint."""
    if "resourceClaims" not in workload.spec:
        return []
    references = (_reference(entry) for entry in workload.pod.get("resourceClaims").elements())
    return [plan.find(found[0], found[1].text, workload.owner.namespace) if found else None for found in references]


def mentions_claims(workload: Workload) -> bool:
    return "resourceClaims" in workload.spec or any(
        dig(one.value, "resources", "claims") for one in workload.containers
    )


def claims_gpus(plan: Blueprint, workload: Workload) -> bool:
    """A claim that is not in the Blueprint may be for one."""
    if not workload.spec.get("resourceClaims"):
        return mentions_claims(workload)
    return any(
        claim is None or any(is_gpu_class(one.get("deviceClassName").text) for one in device_requests(claim))
        for claim in used_claims(plan, workload)
    )


def devices_of(plan: Blueprint, workload: Workload) -> DeviceNeed:
    used = used_claims(plan, workload)
    if not used:
        return DeviceNeed()
    # A template gives new cards each time that it is named, and a claim the same ones.
    claims = list(dict.fromkeys(one for one in used if one and one.kind == CLAIM))
    claims += [one for one in used if one and one.kind == TEMPLATE]
    requests = [alternatives(one) for claim in claims for one in claim_spec(claim)["devices.requests"].elements()]
    counted = [options for options in requests if all(map(_takes_whole_cards, options))]
    return DeviceNeed(
        cards=sum(min(max(as_int(one.get("count").value) or 1, 1) for one in options) for options in counted),
        memory_bytes=max((min(map(_least_memory, options)) for options in counted), default=0),
        shared=any(claim.kind == CLAIM for claim in claims),
        selective=any(expressions(one) for options in counted for one in options),
        open=len(counted) < len(requests) or None in used,
    )


def _takes_whole_cards(request: Setting) -> bool:
    shares = request.get("adminAccess") or request.get("capacity")
    return request.get("deviceClassName").text == DRA_CLASS and not shares


def _least_memory(request: Setting) -> int:
    """Read only from a plain chain of `&&`, where every part has to hold."""
    texts = ("".join(expression.text.split()) for expression in expressions(request))
    parts = (part for text in texts if not re.search(r"\|\||\?|!\(", text) for part in text.split("&&"))
    bounds = (parse_quantity(found[1] or found[2]) for part in parts if (found := _AT_LEAST.fullmatch(part)))
    return int(max(filter(None, bounds), default=0))


def _reference(entry: Setting) -> tuple[str, Setting] | None:
    holder = entry.get("source") or entry
    return next(((kind, holder.get(key)) for key, kind in _REFERENCES.items() if holder.get(key)), None)


def reference_obstacles(plan: Blueprint, workload: Workload) -> Iterator[Obstacle]:
    if not mentions_claims(workload):
        return
    declared = {entry.get("name").text: entry for entry in workload.pod.get("resourceClaims").elements()}
    uses = [use for one in workload.containers for use in one.get("resources", "claims").elements()]
    for use in uses:
        if (name := use.get("name").text) not in declared:
            text = f"gives a container the claim {name or use.text!r}, which is not among the pod's resourceClaims"
            yield Obstacle(Cause.CLAIM_REFERENCE, use.at, text, "write `- name: NAME` with a name from that list")
    for (name, entry), claim in zip(declared.items(), used_claims(plan, workload), strict=False):
        if found := _misshapen(plan, entry) or (None if claim else _absent(plan, workload, entry)):
            yield found
        elif not uses and devices_of(plan, workload).cards:
            text = f"claims {name!r} but gives it to no container, so the GPU is taken and not seen"
            fix = f"add `claims: [{{name: {name}}}]` to the container's resources"
            yield Obstacle(Cause.CLAIM_REFERENCE, entry.at, text, fix, certain=False)


def _misshapen(plan: Blueprint, entry: Setting) -> Obstacle | None:
    if entry.get("source"):
        if older(plan.cluster.kubernetes, STRUCTURED_CLAIMS):
            return None
        text = f"names its claim under `source`, which Kubernetes {STRUCTURED_CLAIMS} removed"
        return Obstacle(Cause.CLAIM_SHAPE, entry.get("source").at, text, "move the key up, beside `name`")
    if sum(bool(entry.get(key)) for key in _REFERENCES) != 1:
        text = f"must set one of {' and '.join(_REFERENCES)} in each of its resourceClaims"
        return Obstacle(Cause.CLAIM_SHAPE, entry.at, text, "name a template for a GPU per pod, or a claim to share one")
    return None


@once_per_plan
def _made_by_compute_domains(plan: Blueprint) -> set[str]:
    domains = plan.objects_of("ComputeDomain", "resource.nvidia.com")
    return {domain.get("spec", "channel", "resourceClaimTemplate", "name").text for domain in domains}


def _absent(plan: Blueprint, workload: Workload, entry: Setting) -> Obstacle | None:
    reference = _reference(entry)
    if reference is None or reference[1].text in _made_by_compute_domains(plan):
        return None
    kind, name = reference
    namespace, other_kind = workload.owner.namespace, CLAIM if kind == TEMPLATE else TEMPLATE
    if elsewhere := plan.find(kind, name.text):
        fix = (
            f"it is in the namespace {elsewhere.namespace}: create one in {namespace} too (in a stack, dra.namespaces)"
        )
    elif plan.find(other_kind, name.text, namespace):
        fix = f"it is a {other_kind}: use {next(key for key in _REFERENCES if _REFERENCES[key] == other_kind)}"
    elif near := closest(name.text, [one.name for one in plan.objects_of(kind, GROUP)[:50]]):
        fix = f"did you mean {near!r}?"
    elif plan.cluster.complete:
        fix = "create it, and give its file to this check too"
    else:
        return None
    text = f"names the {kind} {name.text!r}, which is not in its namespace, so the pod stays Pending"
    return Obstacle(Cause.CLAIM_REFERENCE, name.at, text, fix, certain=plan.cluster.complete)
