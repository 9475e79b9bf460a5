"""The spec's sections for what runs beside the plugins: DRA, vGPU, Volcano, storage and monitoring."""

from collections.abc import Iterable

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.daemons import Program, image_tag
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.objects import OUR_LABELS
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.tree import Values, as_map, dig
from gpu_platform.core.versions import NFS_PROVISIONER, PROMETHEUS_STACK, VOLCANO
from gpu_platform.dashboard.desired import NAME as DASHBOARD
from gpu_platform.dra.effect import dra_releases
from gpu_platform.storage.effect import provisioner_of
from gpu_platform.vgpu.effect import MEMORY, NUMBER, positive, vgpu_settings
from gpu_platform.volcano.names import DEFAULT_QUEUE, ROOT_QUEUE
from gpu_platform_cli.detection.draft import Draft
from gpu_platform_cli.detection.owners import EXACT_VERSION
from gpu_platform_cli.detection.pools import PATCHED
from gpu_platform_cli.running.observation import Observation, images_of
from gpu_platform_cli.takeover.obstacles import SIGNATURES

_QUEUE_FIELDS = ("weight", "capability", "deserved", "guarantee", "parent", "reclaimable", "priority")
_MOST_NAMES = 10


def draft_features(draft: Draft, plan: Forecast, seen: Observation) -> None:
    _dra(draft, plan, seen)
    _vgpu(draft, plan, seen)
    _volcano(draft, plan, seen)
    _storage(draft, plan)
    _monitoring(draft, plan, seen)


def is_ours(found: KubeObject) -> bool:
    return OUR_LABELS.items() <= found.labels.items()


def _dra(draft: Draft, plan: Forecast, seen: Observation) -> None:
    if any(values["resources.computeDomains.enabled"] for _, values in dra_releases(plan)):
        draft.put(("dra", "computeDomains"), True)
    if templates := list(filter(is_ours, seen.of("ResourceClaimTemplate"))):
        draft.put(("dra", "claimTemplate"), templates[0].name)
        draft.put(("dra", "namespaces"), sorted({one.namespace or "" for one in templates}))


def _vgpu(draft: Draft, plan: Forecast, seen: Observation) -> None:
    """The factor is always written, since every running pod's request is counted in it."""
    node = next((node for node in plan.nodes if NUMBER in seen.advertised[node.name]), None)
    plugin = next(iter(plan.daemons_of(Program.VGPU_PLUGIN)), None)
    if node is None and plugin is None:
        return
    settings = vgpu_settings(plan, plugin)
    factor, split = positive(settings.factor), positive(settings.split)
    if node and node.gpus:
        amounts = seen.advertised[node.name]
        split = split or amounts[NUMBER] // node.gpus
        if node.card and node.card.memory_mib and (units := amounts.get(MEMORY, 0) // node.gpus):
            factor = factor or node.card.memory_mib // units
    version = plugin.version.text if plugin and EXACT_VERSION.fullmatch(plugin.version.text) else None
    for key, value in {"memoryFactor": factor, "splitCount": split, "version": version}.items():
        if value:
            draft.put(("vgpu", key), value)
        else:
            draft.todo(("vgpu", key), f"set vgpu.{key} to what the plugin runs with; without it `up` uses the default")


def _volcano(draft: Draft, plan: Forecast, seen: Observation) -> None:
    if not plan.releases_of(VOLCANO) and not any(seen.running(SIGNATURES[VOLCANO.name])):
        return
    draft.put(("volcano", "enabled"), True)
    queues = [one for one in seen.of("Queue") if one.name != ROOT_QUEUE]
    declared = [one for one in queues if is_ours(one) or one.get("metadata", "annotations", PATCHED)]
    for queue in declared:
        draft.put(("volcano", "queues", queue.name), _queue(queue, dig(draft.spec, "vgpu", "memoryFactor") or 1))
    if others := [one.name for one in queues if one not in declared and one.name != DEFAULT_QUEUE]:
        note = f"these queues stay outside the stack unless you list them under `queues`: {_some(others)}"
        draft.todo(("volcano", "queues"), note)
    if dashboard := seen.find("Deployment", DASHBOARD):
        version = image_tag(images_of(dashboard)[0])
        if is_ours(dashboard):
            draft.put(("volcano", "dashboard"), {"enabled": True, "version": version})
        else:
            draft.todo(("volcano", "dashboard"), "the dashboard stays outside the stack unless you enable it here")


def _queue(queue: KubeObject, unit_mib: int) -> Values:
    spec = as_map(queue.body.get("spec"))
    written = spec | {"guarantee": dig(spec, "guarantee", "resource")}
    for key, amounts in written.items():
        if isinstance(amounts, dict) and MEMORY in amounts:
            written[key] = amounts | {MEMORY: f"{int(parse_quantity(amounts[MEMORY]) or 0) * unit_mib}Mi"}
    return {key: written[key] for key in _QUEUE_FIELDS if written.get(key) not in (None, {}, "", ROOT_QUEUE)}


def _storage(draft: Draft, plan: Forecast) -> None:
    for release in plan.releases_of(NFS_PROVISIONER)[:1]:
        values = release.settings()
        found = {
            "server": values["nfs.server"].text,
            "path": values["nfs.path"].text or "/nfs-storage",  # The chart's default.
            "mountOptions": values["nfs.mountOptions"].value,
            "className": values["storageClass.name"].text,
            "defaultClass": values["storageClass.defaultClass"].value,
            "provisioner": provisioner_of(release),
        }
        draft.put(("storage", "nfs"), {key: value for key, value in found.items() if value})


def _monitoring(draft: Draft, plan: Forecast, seen: Observation) -> None:
    monitor = next(filter(is_ours, (*seen.of("ServiceMonitor"), *seen.of("PodMonitor"))), None)
    if plan.releases_of(PROMETHEUS_STACK):
        draft.put(("monitoring",), {"enabled": True, "prometheus": {"owner": "stack"}})
        if monitor is None:
            note = "`stack` takes this Prometheus over. If others rely on it, use `existing` and drop its chart below"
            draft.todo(("monitoring", "prometheus", "owner"), note)
    elif monitor and plan.cluster.distribution == "ack":
        draft.put(("monitoring",), {"enabled": True})
    elif monitor:
        labels = {key: value for key, value in monitor.labels.items() if key not in OUR_LABELS}
        prometheus = {"owner": "existing", "namespace": monitor.namespace, "labels": labels}
        draft.put(("monitoring",), {"enabled": True, "prometheus": prometheus})


def _some(names: Iterable[str]) -> str:
    listed = sorted(names)
    return ", ".join(listed[:_MOST_NAMES]) + (", ..." if len(listed) > _MOST_NAMES else "")
