"""The Volcano release and its queues."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, Origins, Release
from gpu_platform.core.objects import kube_object, namespace
from gpu_platform.core.quantity import MIB, parse_quantity
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, content_hash, dig
from gpu_platform.core.versions import VOLCANO, older
from gpu_platform.core.yaml_io import dump
from gpu_platform.volcano.names import DEFAULT_QUEUE, DRA_GATE, QUEUE_API, VGPU_MEMORY
from gpu_platform.volcano.scheduler_config import scheduler_config
from gpu_platform.volcano.spec import ImageSpec, QueueSpec, VolcanoSpec

CONFIG_HASH_LABEL = "gpu-platform/config-hash"
_CONFIG = ("custom", "scheduler_config_override")


class VolcanoPlan(NamedTuple):
    namespace: KubeObject
    release: Release
    queues: dict[str, KubeObject]  # By name.
    context: str  # Where to ask whether the webhook answers.


def installs_volcano(spec: VolcanoSpec, site: Site) -> bool:
    if spec.enabled is not None:
        return spec.enabled
    return bool(spec.model_fields_set - {"enabled"} or site.nvidia_pools("vgpu"))


def plan_volcano(
    spec: VolcanoSpec,
    site: Site,
    *,
    device_config: KubeObject | None = None,
    vgpu_unit_mib: int = 1,
    ignored_provisioners: Sequence[str] = (),
) -> VolcanoPlan | None:
    """The keyword arguments come from vGPU (its ConfigMap and memory factor) and from storage."""
    if not installs_volcano(spec, site):
        return None
    at = site.at("volcano")
    values = {"basic": _images(spec.image, site), "custom": _custom(spec, site, device_config, ignored_provisioners)}
    return VolcanoPlan(
        namespace=namespace(site.namespace(VOLCANO), at=at),
        release=site.release(VOLCANO, values, at=at, origins=_origins(spec, site), protected=spec.protect),
        queues={name: _queue(name, queue, site, vgpu_unit_mib) for name, queue in sorted(spec.queues.items())},
        context=site.spec.cluster.context,
    )


def _images(image: ImageSpec, site: Site) -> Values:
    mirror = site.spec.mirror
    values = {
        "image_registry": image.registry or mirror.registry,
        "image_tag_version": image.tag,
        "image_pull_secret": image.pull_secret or next(iter(mirror.pull_secrets), None),  # The chart takes one.
        # A release's tag never moves, so a restart need not depend on the registry. One's own build may.
        "image_pull_policy": "Always" if image.tag else "IfNotPresent",
    }
    return {key: value for key, value in values.items() if value}


def _custom(spec: VolcanoSpec, site: Site, device_config: KubeObject | None, provisioners: Sequence[str]) -> Values:
    config, version = dump(scheduler_config(spec, site)), site.version(VOLCANO)
    # The scheduler reloads its file, but registers devices and reads their ConfigMap once per process.
    read_at_start = [_raw_config(site) or config, device_config and device_config.body["data"]]
    values: Values = {
        "scheduler_config_override": config,
        "scheduler_podLabels": {CONFIG_HASH_LABEL: f"h{content_hash(read_at_start)}"},
        "default_tolerations": site.tolerations(),
    }
    if provisioners and not older(version, "1.13"):
        values["ignored_provisioners"] = ",".join(sorted(provisioners))
    if site.nvidia_pools("dra") and older(version, "1.14"):
        values["scheduler_feature_gates"] = f"{DRA_GATE}=true"
    return values


def _raw_config(site: Site) -> str:
    return str(dig(site.spec.values, VOLCANO.name, *_CONFIG) or "")


def _origins(spec: VolcanoSpec, site: Site) -> Origins:
    """Below the config's own key come the lines of its actions and of each plugin."""
    origins: Origins = {("basic",): site.at("volcano", "image"), ("protect",): site.at("volcano", "protect")}
    if _raw_config(site):
        return origins
    return {
        **origins,
        _CONFIG: site.at("volcano", "scheduler"),
        (*_CONFIG, "actions"): site.at("volcano", "scheduler", "actions"),
        **{(*_CONFIG, name): site.at("volcano", "scheduler", "plugins", name) for name in spec.scheduler.plugins},
    }


def _queue(name: str, queue: QueueSpec, site: Site, unit_mib: int) -> KubeObject:
    fields = {
        "weight": queue.weight,
        # Always written: the controller would fill it in, and then own the field.
        "parent": None if older(site.version(VOLCANO), "1.11") else queue.parent,
        "capability": _in_units(queue.capability, unit_mib) or None,
        "deserved": _in_units(queue.deserved, unit_mib) or None,
        "guarantee": {"resource": _in_units(queue.guarantee, unit_mib)} if queue.guarantee else None,
        "reclaimable": queue.reclaimable,
        "priority": queue.priority,
    }
    spec = {key: value for key, value in fields.items() if value is not None}
    at = site.at("volcano", "queues", name)
    origins: Origins = {("spec", key): site.at("volcano", "queues", name, key) for key in spec}
    if name == DEFAULT_QUEUE:
        body = {"apiVersion": QUEUE_API, "kind": "Queue", "metadata": {"name": name}, "spec": spec}
        return KubeObject(body, at, origins, patch=True)
    return kube_object(QUEUE_API, "Queue", name, at=at, origins=origins, spec=spec)


def _in_units(amounts: Mapping[str, str], unit_mib: int) -> dict[str, str]:
    """Rounded down, so that children that fit their parent in MiB also fit it in units."""
    converted = dict(sorted(amounts.items()))
    if memory := parse_quantity(amounts.get(VGPU_MEMORY)):
        converted[VGPU_MEMORY] = str(int(memory) // (unit_mib * MIB))
    return converted
