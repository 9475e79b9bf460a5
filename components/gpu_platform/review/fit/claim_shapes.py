"""DRA objects that the API server refuses: a layout of another version, or a version that it does not serve."""

from collections.abc import Iterator, Sequence

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import suggest
from gpu_platform.core.tree import as_int, as_map
from gpu_platform.core.versions import at_least, older
from gpu_platform.dra.api import FIRST_KUBERNETES, GROUP, STABLE_KUBERNETES, served_versions
from gpu_platform.review.fit.claims import STRUCTURED_CLAIMS, TEMPLATE, alternatives, claim_spec, expressions
from gpu_platform.review.fit.obstacles import Cause, Obstacle

REMOVED_KINDS = ("ResourceClass", "ResourceClaimParameters", "ResourceClassParameters", "PodSchedulingContext")
_DEVICE_FIELDS = ("deviceClassName", "selectors", "allocationMode", "count", "adminAccess", "tolerations", "capacity")
_FIRST_DESIGN = ("v1alpha1", "v1alpha2")
_BETAS = ("v1beta1", "v1beta2")


def version_of(found: KubeObject) -> str:
    return found.api_version.rpartition("/")[2]


def api_obstacle(plan: Blueprint, found: KubeObject) -> Obstacle | None:
    kubernetes, version, at = plan.cluster.kubernetes, version_of(found), found.get("apiVersion").at
    if older(kubernetes, FIRST_KUBERNETES) and "alpha" in version:
        return None
    served = served_versions(kubernetes or STABLE_KUBERNETES)
    layout = "directly on each request" if served[0] == "v1beta1" else "under `exactly`"
    fix = f"use {GROUP}/{served[0]}{'' if found.kind == 'DeviceClass' else f', with deviceClassName {layout}'}"
    if found.kind in REMOVED_KINDS or version in _FIRST_DESIGN:
        text = f"is of DRA's first design, which Kubernetes {STRUCTURED_CLAIMS} removed"
        fix = "drop it: the driver installs DeviceClasses, which claims name" if found.kind in REMOVED_KINDS else fix
        return Obstacle(Cause.CLAIM_API, at, text, fix)
    if older(kubernetes, FIRST_KUBERNETES):
        text = f"is {found.api_version}, but Kubernetes {kubernetes} has no DRA beyond alpha"
        return Obstacle(Cause.CLAIM_API, at, text, f"upgrade to {STABLE_KUBERNETES}, or ask for nvidia.com/gpu")
    if version in served or (kubernetes is None and version in _BETAS):
        return None
    optional = version == "v1alpha3" if not at_least(kubernetes, STABLE_KUBERNETES) else version in _BETAS
    cluster = f"Kubernetes {kubernetes or STABLE_KUBERNETES}"
    text = f"is {found.api_version}, which {cluster} does not serve{' by default' if optional else ''}"
    return Obstacle(Cause.CLAIM_API, at, text, fix, certain=plan.cluster.complete or not optional)


def shape_obstacles(claim: KubeObject) -> Iterator[Obstacle]:
    if version_of(claim) in _FIRST_DESIGN:
        return
    spec, outer = claim_spec(claim), claim.get("spec")
    if claim.kind == TEMPLATE and outer.get("devices"):
        yield _wrong(outer.get("devices"), "has devices directly under spec", "a template needs spec.spec.devices")
    elif claim.kind != TEMPLATE and outer.get("spec"):
        yield _wrong(outer.get("spec"), "has spec.spec, as only a template does", "move it up to spec.devices")
    elif old := spec.get("resourceClassName") or spec.get("deviceClassName"):
        yield _wrong(old, f"names its class in {old.key}", "name it as deviceClassName in devices.requests")
    else:
        yield from unknown_fields(spec, ("devices",))
        yield from unknown_fields(spec.get("devices"), ("requests", "constraints", "config"))
        yield from _requests(version_of(claim), spec.get("devices"))


def unknown_fields(section: Setting, known: Sequence[str], cause: Cause = Cause.CLAIM_SHAPE) -> Iterator[Obstacle]:
    for key, entry in section.entries():
        if key not in known:
            yield Obstacle(cause, entry.at, f"has the unknown field {entry.key}", suggest(key, known))


def _requests(version: str, devices: Setting) -> Iterator[Obstacle]:
    requests = devices.get("requests")
    if requests and not isinstance(requests.value, list):
        yield _wrong(requests, "has requests that are not a list", "start each request with `- name:`")
    for request in requests.elements():
        if misplaced := _layout(version, request):
            yield misplaced
            continue
        flat = version not in ("v1", "v1beta2")
        yield from unknown_fields(request, ("name", "firstAvailable", *(_DEVICE_FIELDS if flat else ("exactly",))))
        if not request.get("name"):
            yield _wrong(request, "has a request with no name", "add `name: gpu`")
        for device in alternatives(request):
            yield from _device(device, nested=device.path != request.path)
    names = {request.get("name").text for request in requests.elements()}
    for entry in (*devices.get("config").elements(), *devices.get("constraints").elements()):
        for name in entry.get("requests").elements():
            if name.text.partition("/")[0] not in names:
                yield _wrong(name, f"refers to the request {name.text!r}, which it lacks", suggest(name.text, names))


def _layout(version: str, request: Setting) -> Obstacle | None:
    flat = [key for key in _DEVICE_FIELDS if key in as_map(request.value)]
    if version in ("v1", "v1beta2") and flat:
        text = f"has {', '.join(flat)} directly on a request, which {GROUP}/{version} refuses as unknown"
        return _wrong(request.get(flat[0]), text, f"put {', '.join(flat)} under `exactly`")
    if version not in ("v1", "v1beta2") and request.get("exactly").given:
        text = f"has `exactly`, which {GROUP}/{version} refuses as an unknown field"
        return _wrong(request.get("exactly"), text, "put deviceClassName directly on the request, or move to v1")
    if request.get("firstAvailable") and (request.get("exactly") or flat):
        return _wrong(request, "has a request with both a class and firstAvailable", "keep one of the two")
    return None


def _device(device: Setting, *, nested: bool) -> Iterator[Obstacle]:
    if nested:
        yield from unknown_fields(device, (*_DEVICE_FIELDS, *(() if device.path[-1] == "exactly" else ("name",))))
    if not device.get("deviceClassName"):
        yield _wrong(device, "has a request with no deviceClassName", "name a class, such as gpu.nvidia.com")
    mode, count = device.get("allocationMode"), device.get("count")
    if mode and mode.text not in ("ExactCount", "All"):
        yield _wrong(mode, f"has the allocationMode {mode.text!r}", suggest(mode.text, ("ExactCount", "All")))
    elif count and mode.text == "All":
        yield _wrong(count, "sets a count with allocationMode: All", "remove one of the two")
    elif count and (isinstance(count.value, str) or (as_int(count.value) or 0) < 1):
        yield _wrong(count, f"has the count {count.text!r}", "write a whole number of 1 or more, without quotes")
    for expression in expressions(device):
        if not expression.text:
            yield _wrong(expression, "has a selector with no cel.expression", "write `- cel: {expression: ...}`")


def _wrong(setting: Setting, text: str, fix: str) -> Obstacle:
    return Obstacle(Cause.CLAIM_SHAPE, setting.at, text, fix)
