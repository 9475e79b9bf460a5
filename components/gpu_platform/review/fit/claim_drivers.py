"""What a claim needs of NVIDIA's DRA driver: its class, its feature gates, and a config that it can read."""

import re
from collections.abc import Iterator, Mapping

from gpu_platform.core.blueprint import KubeObject, once_per_plan
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import closest, suggest
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import older
from gpu_platform.dra.api import GROUP
from gpu_platform.dra.effect import dra_releases, is_before_renumbering
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.review.fit.claim_shapes import REMOVED_KINDS, api_obstacle, shape_obstacles, unknown_fields
from gpu_platform.review.fit.claims import MEMORY, claim_spec, claims_of, device_requests, expressions, is_gpu_class
from gpu_platform.review.fit.obstacles import Cause, Obstacle
from gpu_platform.review.fit.supply import supplies_of

_VFIO_CLASS = "vfio.gpu.nvidia.com"
_GPU_CLASSES = (DRA_CLASS, "mig.nvidia.com", _VFIO_CLASS)
_DOMAIN_CLASSES = ("compute-domain-daemon.nvidia.com", "compute-domain-default-channel.nvidia.com")
_CONFIG_API = "resource.nvidia.com/v1beta1"
_CONFIG_KINDS = ("GpuConfig", "MigDeviceConfig", "VfioDeviceConfig")
_STRATEGY_GATES = {"TimeSlicing": "TimeSlicingSettings", "MPS": "MPSSupport"}
_INTERVALS = ("Default", "Short", "Medium", "Long")
# A field of a request, its gate in Kubernetes, and the version that turned the gate on.
_CLUSTER_GATES = (("firstAvailable", "DRAPrioritizedList", "1.34"), ("adminAccess", "DRAAdminAccess", "1.34"))


@once_per_plan
def claim_obstacles(plan: Forecast) -> Mapping[KubeObject, tuple[Obstacle, ...]]:
    """For every DRA object, whether or not a pod uses it."""
    found = {claim: (*shape_obstacles(claim), *_of_claim(plan, claim)) for claim in claims_of(plan)}
    for device_class in plan.objects_of("DeviceClass", GROUP):
        found[device_class] = tuple(_of_configs(plan, device_class.get("spec", "config")))
    found |= {one: () for kind in REMOVED_KINDS for one in plan.objects_of(kind, GROUP)}
    return {one: (*filter(None, [api_obstacle(plan, one)]), *obstacles) for one, obstacles in found.items()}


def _of_claim(plan: Forecast, claim: KubeObject) -> Iterator[Obstacle]:
    devices = claim_spec(claim).get("devices")
    for request in device_requests(claim):
        name = request.get("deviceClassName")
        yield from _absent_class(plan, name)
        if name.text == _VFIO_CLASS and not devices.get("config"):
            yield from _gate_off(plan, name, f"the class {_VFIO_CLASS}", "PassthroughSupport")
        if name.text == DRA_CLASS:
            yield from _memory_on_unified_cards(plan, request)
    yield from _of_configs(plan, devices.get("config"))
    for request in devices.get("requests").elements():
        for key, gate, since in _CLUSTER_GATES:
            if (used := request.get(key) or request.get("exactly", key)) and older(plan.cluster.kubernetes, since):
                text = f"uses {key}, whose feature gate {gate} is off by default before Kubernetes {since}"
                yield Obstacle(Cause.FEATURE_GATE, used.at, text, f"turn it on, or drop {key}", certain=False)


@once_per_plan
def _installed_classes(plan: Forecast) -> tuple[set[str], bool]:
    """The classes, and whether the Blueprint holds the driver that would bring NVIDIA's."""
    classes = {one.name for one in plan.objects_of("DeviceClass", GROUP)}
    rendered = any(one.labels.get("helm.sh/chart") for one in plan.objects_of("DeviceClass", GROUP))
    releases = dra_releases(plan)
    for release, values in releases:
        if values["resources.gpus.enabled"]:
            classes.update(_GPU_CLASSES[:2] if _before(release.version, "25.12") else _GPU_CLASSES)
        if values["resources.computeDomains.enabled"]:
            classes.update(_DOMAIN_CLASSES)
    if any(operator.manages_dra for operator in operators(plan)) or plan.objects_of("GPUCluster", "nvidia.com"):
        return classes | {*_GPU_CLASSES, *_DOMAIN_CLASSES}, True
    return classes, bool(releases or rendered or classes.issuperset(_DOMAIN_CLASSES))


def _before(version: str, release: str) -> bool:
    return is_before_renumbering(version) and older(version, release)


def _absent_class(plan: Forecast, name: Setting) -> Iterator[Obstacle]:
    classes, has_driver = _installed_classes(plan)
    if name.text in classes or not is_gpu_class(name.text):
        return
    text = f"asks for the device class {name.text}, which nothing installs, so its pods stay Pending"
    described = has_driver or plan.cluster.complete
    if "/" in name.text:
        text = f"gives the resource name {name.text} as a device class"
        yield Obstacle(Cause.DEVICE_CLASS, name.at, text, f"write {DRA_CLASS}")
    elif name.text in (*_GPU_CLASSES, *_DOMAIN_CLASSES):
        if described:
            yield Obstacle(Cause.DEVICE_CLASS, name.at, text, _class_fix(name.text, classes, has_driver=has_driver))
    elif plan.cluster.complete or (described and "nvidia" in name.text):
        # Somebody may have made a class of their own, in a file that we were not given.
        fix = f"did you mean {closest(name.text, sorted(classes)[:50]) or DRA_CLASS!r}? Otherwise add its DeviceClass"
        yield Obstacle(Cause.DEVICE_CLASS, name.at, text, fix, certain=plan.cluster.complete)


def _class_fix(name: str, classes: set[str], *, has_driver: bool) -> str:
    if not has_driver:
        return "give a pool `sharing: {mode: dra}`, or ask for nvidia.com/gpu in place of a claim"
    if name in _DOMAIN_CLASSES:
        return "set resources.computeDomains.enabled: true in the DRA driver's values"
    if DRA_CLASS in classes:
        return "use DRA driver 25.12.0 or later"
    return "set resources.gpus.enabled: true and gpuResourcesEnabledOverride: true in the DRA driver's values"


def _of_configs(plan: Forecast, configs: Setting) -> Iterator[Obstacle]:
    for config in configs.elements():
        if config.get("opaque", "driver").text != DRA_CLASS:
            continue
        parameters = config.get("opaque", "parameters")
        yield from _unreadable(parameters)
        strategy = parameters.get("sharing", "strategy")
        if gate := _STRATEGY_GATES.get(strategy.text):
            yield from _gate_off(plan, strategy, f"the sharing strategy {strategy.text}", gate)
        if parameters.get("kind").text == "VfioDeviceConfig":
            yield from _gate_off(plan, parameters.get("kind"), "VfioDeviceConfig", "PassthroughSupport")


def _unreadable(parameters: Setting) -> Iterator[Obstacle]:
    """The API server stores any parameters. The driver decodes them strictly, once the pod is on its node."""
    sharing = parameters.get("sharing")
    choices = [(parameters.get("apiVersion"), (_CONFIG_API,)), (parameters.get("kind"), _CONFIG_KINDS)]
    choices += [(sharing.get("strategy"), tuple(_STRATEGY_GATES))] if sharing else []
    choices += [(interval, _INTERVALS)] if (interval := sharing.get("timeSlicingConfig", "interval")) else []
    for setting, allowed in choices:
        if setting.text not in allowed:
            text = f"gives the driver the {setting.path[-1]} {setting.text!r}, which it refuses when the pod starts"
            yield Obstacle(Cause.CLAIM_CONFIG, setting.at, text, suggest(setting.text, allowed))
    yield from unknown_fields(sharing, ("strategy", "timeSlicingConfig", "mpsConfig"), Cause.CLAIM_CONFIG)
    yield from unknown_fields(sharing.get("timeSlicingConfig"), ("interval",), Cause.CLAIM_CONFIG)
    threads = sharing.get("mpsConfig", "defaultActiveThreadPercentage")
    if not 0 <= (as_int(threads.value) or 0) <= 100:
        yield Obstacle(Cause.CLAIM_CONFIG, threads.at, f"asks for {threads.text}% of the threads", "use 100 at most")


def _gate_off(plan: Forecast, used: Setting, what: str, gate: str) -> Iterator[Obstacle]:
    plugins = plan.daemons_of(Program.DRA_PLUGIN)
    if plugins and not any(_has_gate(plugin, gate) for plugin in plugins):
        plugin = plugins[0]
        by_hand = plugin.origin.startswith("DaemonSet/")
        fix = (
            f"add {gate}=true to FEATURE_GATES" if by_hand else f"set {plugin.settings['featureGates'][gate].key}: true"
        )
        text = f"uses {what}, but the feature gate {gate} is off in {plugin.title}, so its pods never start"
        yield Obstacle(Cause.FEATURE_GATE, used.at, text, fix)


def _has_gate(plugin: Daemon, gate: str) -> bool:
    if _before(plugin.version.text, "25.8"):
        return gate in _STRATEGY_GATES.values()  # There were no gates yet.
    sections = ("kubeletPlugin.containers.gpus.env", "gpus.kubeletPlugin.env")
    variables = [plugin.env, *(plugin.settings[section].variables() for section in sections)]
    lists = [found["FEATURE_GATES"].text for found in variables if "FEATURE_GATES" in found]
    gates = {name: value.text for name, value in plugin.settings["featureGates"].entries()}
    gates |= dict(re.findall(r"(\w+)\s*=\s*(\w+)", ",".join(lists)))
    return gates.get(gate, gates.get("AllAlpha", "")).lower() in ("true", "t", "1")


def _memory_on_unified_cards(plan: Forecast, request: Setting) -> Iterator[Obstacle]:
    """A selector that fails on one device stops the scheduler's search, even if other nodes would do."""
    for expression in expressions(request):
        text = "".join(expression.text.split())
        if not re.search(MEMORY, text) or re.search(r"""['"]memory['"]in|has\(""", text):
            continue
        with_cards = [one for one in supplies_of(plan) if one.sample.has_nvidia_gpu]
        nodes = [one.sample for one in [one for one in with_cards if DRA_CLASS in (one.offers or {})] or with_cards]
        unified = [node for node in nodes if node.card and node.card.unified_memory]
        if unified:
            yield Obstacle(
                Cause.DEVICE_SELECTOR,
                expression.at,
                f"selects on memory, which the unified-memory cards of {unified[0].title} do not publish:"
                ' the expression fails with "no such key: memory"',
                "drop the selector, or start it with `!('memory' in device.capacity['gpu.nvidia.com']) ||`",
                certain=len(unified) == len(nodes),
            )
