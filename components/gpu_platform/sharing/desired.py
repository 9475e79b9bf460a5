"""The ConfigMaps that share cards, and the labels by which a node picks its entry."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.nodes import GPU_RESOURCE
from gpu_platform.core.objects import hashed_config_map, namespace
from gpu_platform.core.pools import Mig, Mps, PoolSpec, TimeSlicing
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values
from gpu_platform.core.yaml_io import dump
from gpu_platform.sharing.mig_config import MIG_CONFIG_LABEL, MIG_DISABLED, MIG_FILE
from gpu_platform.sharing.plugin_config import PLUGIN_CONFIG_LABEL

# No pool name has a dot, so this entry cannot collide with one.
WHOLE_CARDS = "whole.cards"


class SharingPlan(NamedTuple):
    namespace: KubeObject | None
    plugin_config: KubeObject | None
    mig_config: KubeObject | None
    mig_strategy: str

    @property
    def plugin_values(self) -> Values:
        """The `config` section, which the operator's chart and the plugin's own spell alike."""
        return {"name": self.plugin_config.name, "default": WHOLE_CARDS} if self.plugin_config else {}


def plan_sharing(site: Site, plugin_namespace: str, mig_manager_namespace: str | None) -> SharingPlan:
    """`mig_manager_namespace` is None when nothing in the cluster cuts cards."""
    layouts = {
        name: pool.sharing.profiles for name, pool in site.nvidia_pools().items() if isinstance(pool.sharing, Mig)
    }
    plugin_config = _plugin_config(site, plugin_namespace)
    mig_config = _mig_config(site, layouts, mig_manager_namespace) if layouts and mig_manager_namespace else None
    home = plugin_config or mig_config
    return SharingPlan(
        namespace=namespace(home.namespace or plugin_namespace, at=home.source, privileged=True) if home else None,
        plugin_config=plugin_config,
        mig_config=mig_config,
        # The strategy is cluster-wide. `single` keeps the name nvidia.com/gpu and allows MPS, so it is preferred.
        mig_strategy="mixed" if any(len(layout) > 1 for layout in layouts.values()) else "single",
    )


def node_labels(name: str, pool: PoolSpec, *, mig_manager: bool) -> dict[str, str]:
    """Entries are named after pools, so that an autoscaled group keeps its labels when its settings change."""
    labels = {PLUGIN_CONFIG_LABEL: name} if isinstance(pool.sharing, TimeSlicing | Mps) else {}
    if isinstance(pool.sharing, Mig):
        labels[MIG_CONFIG_LABEL] = _layout_name(name)
    elif pool.card.mig and mig_manager:
        # Removing the label would leave a card that was once cut as it is.
        labels[MIG_CONFIG_LABEL] = MIG_DISABLED
    return labels


def _layout_name(pool: str) -> str:
    return f"pool-{pool}"


def _plugin_config(site: Site, in_namespace: str) -> KubeObject | None:
    entries = {
        name: dump({"version": "v1", "sharing": _sharing_section(pool.sharing)})
        for name, pool in site.nvidia_pools().items()
        if isinstance(pool.sharing, TimeSlicing | Mps)
    }
    if not entries:
        return None
    return hashed_config_map(
        "device-plugin-config",
        in_namespace,
        {WHOLE_CARDS: dump({"version": "v1"}), **entries},
        at=site.at("pools"),
        origins={("data", name): site.at("pools", name, "sharing") for name in entries},
    )


def _sharing_section(sharing: TimeSlicing | Mps) -> Values:
    shared = {"renameByDefault": sharing.rename, "resources": [{"name": GPU_RESOURCE, "replicas": sharing.replicas}]}
    if isinstance(sharing, Mps):
        return {"mps": shared}
    return {"timeSlicing": {"failRequestsGreaterThanOne": sharing.one_per_container, **shared}}


def _mig_config(site: Site, layouts: dict[str, dict[str, int]], in_namespace: str) -> KubeObject:
    entries = {MIG_DISABLED: [{"devices": "all", "mig-enabled": False}]} | {
        _layout_name(name): [{"devices": "all", "mig-enabled": True, "mig-devices": dict(sorted(layout.items()))}]
        for name, layout in layouts.items()
    }
    data = {MIG_FILE: dump({"version": "v1", "mig-configs": entries})}
    return hashed_config_map("mig-layouts", in_namespace, data, at=site.at("pools"))
