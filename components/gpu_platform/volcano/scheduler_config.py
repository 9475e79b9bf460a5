"""The scheduler's configuration file: the chart's default, with what the pools and the queues need."""

import json

from gpu_platform.core.nodes import GPU_RESOURCE
from gpu_platform.core.pools import Mig, Mps, PoolSpec, TimeSlicing
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, merge, plain
from gpu_platform.core.versions import VOLCANO, older
from gpu_platform.volcano.names import DEVICE_CLASS_PREFIX, DRA_SWITCH, PLUGINS, ROOT_QUEUE, VGPU_SWITCH
from gpu_platform.volcano.spec import PluginSpec, VolcanoSpec

# These veto evictions, which only works ahead of the tier that picks the victims.
_FIRST_TIER = ("priority", "gang", "conformance", "sla", "cdp", "pdb")
# Well above nodeorder's 1, so that GPUs decide the placement before CPU and memory do.
_GPU_WEIGHT = 10


def scheduler_config(spec: VolcanoSpec, site: Site) -> Values:
    plugins = _derived_plugins(spec, site)
    for name, given in spec.scheduler.plugins.items():
        plugins[name] = merge(plugins.get(name, {}), _entry(given))
        if not given.enabled:
            del plugins[name]
    names = [name for name in (*PLUGINS, *sorted(set(plugins) - set(PLUGINS))) if name in plugins]
    tiers = [[name for name in names if (name in _FIRST_TIER) == first] for first in (True, False)]
    actions = ["enqueue", "allocate", "backfill", *(["reclaim"] if "capacity" in plugins else [])]
    return {
        "actions": ", ".join(spec.scheduler.actions or actions),
        "tiers": [{"plugins": [{"name": name, **plugins[name]} for name in tier]} for tier in tiers if tier],
    }


def _entry(plugin: PluginSpec) -> Values:
    """Sorted, so that reordering a stack file does not restart the scheduler."""
    entry = {**plugin.options, **({"arguments": plain(plugin.arguments)} if plugin.arguments else {})}
    ordered: Values = json.loads(json.dumps(entry, sort_keys=True, default=str))
    return ordered


def _derived_plugins(spec: VolcanoSpec, site: Site) -> dict[str, Values]:
    plugins: dict[str, Values] = {
        "priority": {},
        "gang": {"enablePreemptable": False},
        "conformance": {},
        "overcommit": {},
        "drf": {"enablePreemptable": False},
        "predicates": {},
        "nodeorder": {},
        **_queue_plugin(spec),
        **_placement_plugin(spec.scheduler.placement, site),
    }
    if site.nvidia_pools("vgpu"):
        # With the default weight of 0 the policy would order the cards of a node, but not the nodes.
        policy = {"deviceshare.SchedulePolicy": spec.scheduler.placement, "deviceshare.ScheduleWeight": _GPU_WEIGHT}
        plugins["deviceshare"] = {"arguments": {VGPU_SWITCH: True, **policy}}
    if site.nvidia_pools("dra") and older(site.version(VOLCANO), "1.15"):
        plugins["predicates"] = {"arguments": {DRA_SWITCH: True}}
    return plugins


def _queue_plugin(spec: VolcanoSpec) -> dict[str, Values]:
    """`proportion` divides by weight alone. Anything more needs `capacity`, unless the user has named one."""
    queues = spec.queues.values()
    nested = any(queue.parent != ROOT_QUEUE for queue in queues)
    limits_devices = any(name.startswith(DEVICE_CLASS_PREFIX) for queue in queues for name in queue.capability)
    named = {name for name, plugin in spec.scheduler.plugins.items() if plugin.enabled}
    needs_capacity = nested or limits_devices or any(queue.deserved for queue in queues)
    if "capacity" in named or (needs_capacity and "proportion" not in named):
        return {"capacity": {"enableHierarchy": True} if nested else {}}
    return {"proportion": {}}


def _placement_plugin(placement: str, site: Site) -> dict[str, Values]:
    """Left alone, both plugins look only at CPU and memory."""
    resources = sorted({GPU_RESOURCE, *(name for pool in site.pools.values() for name in _other_resources(pool))})
    if placement == "binpack":
        weights = {f"binpack.resources.{name}": _GPU_WEIGHT for name in resources}
        return {
            "binpack": {
                "arguments": {"binpack.weight": _GPU_WEIGHT, "binpack.resources": ", ".join(resources), **weights}
            }
        }
    if older(site.version(VOLCANO), PLUGINS["resource-strategy-fit"]):
        return {}
    strategies = {name: {"type": "LeastAllocated", "weight": 1} for name in resources}
    return {"resource-strategy-fit": {"arguments": {"resourceStrategyFitWeight": _GPU_WEIGHT, "resources": strategies}}}


def _other_resources(pool: PoolSpec) -> list[str]:
    if pool.card.vendor == "amd":
        return ["amd.com/gpu"]
    if isinstance(pool.sharing, Mig):
        return [f"nvidia.com/mig-{profile}" for profile in pool.sharing.profiles]
    return [f"{GPU_RESOURCE}.shared"] if isinstance(pool.sharing, TimeSlicing | Mps) and pool.sharing.rename else []
