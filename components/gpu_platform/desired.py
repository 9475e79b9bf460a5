"""The whole platform, composed from the features. This is the only place where they meet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import Blueprint, Cluster, KubeObject, Release, Waiver, group_by, parts_of
from gpu_platform.core.nodes import GPU_PRESENT_LABEL
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.tree import merge
from gpu_platform.core.versions import DEVICE_PLUGIN, GPU_OPERATOR
from gpu_platform.dashboard import desired as dashboard
from gpu_platform.dra import desired as dra
from gpu_platform.gpu_operator import desired as gpu_operator
from gpu_platform.pools.desired import PoolPlan, plan_pools
from gpu_platform.profiles import PROFILES, installs_operator, owners_of
from gpu_platform.sharing import desired as sharing
from gpu_platform.spec import PlatformSpec
from gpu_platform.storage import desired as storage
from gpu_platform.vgpu import desired as vgpu
from gpu_platform.volcano import desired as volcano


class Features(NamedTuple):
    sharing: sharing.SharingPlan
    operator: gpu_operator.OperatorPlan | None
    dra: dra.DraPlan | None
    vgpu: vgpu.VgpuPlan | None
    storage: storage.StoragePlan | None
    volcano: volcano.VolcanoPlan | None
    dashboard: dashboard.DashboardPlan | None


class Stack(NamedTuple):
    """A spec with all that follows from it. The Blueprint that is checked holds the very objects that are applied."""

    spec: PlatformSpec
    site: Site
    pools: dict[str, PoolPlan]
    features: Features
    blueprint: Blueprint


def plan_stack(spec: PlatformSpec, written: Any = None) -> Stack:
    """`written` is the spec as read from its file, which gives findings their lines."""
    site = Site(spec, owners_of(spec), PROFILES[spec.profile].distribution, written)
    pools = plan_pools(site, lambda name, pool: _node_labels(spec, site, name, pool))
    features = _plan_features(spec, site)
    parts = list(parts_of(features))
    blueprint = Blueprint(
        releases=tuple(part for part in parts if isinstance(part, Release)),
        objects=_patches_merged(part for part in parts if isinstance(part, KubeObject)),
        nodes=tuple(node for pool in pools.values() for node in pool.nodes),
        cluster=_cluster(spec, site),
        waivers=tuple(
            Waiver(waiver.rule, waiver.reason, site.at("waivers", index), waiver.pool, waiver.object)
            for index, waiver in enumerate(spec.waivers)
        ),
    )
    return Stack(spec, site, pools, features, blueprint)


def _plan_features(spec: PlatformSpec, site: Site) -> Features:
    with_operator = installs_operator(spec)
    plugin_chart = GPU_OPERATOR if site.owners["devicePlugin"] == "operator" else DEVICE_PLUGIN
    shared = sharing.plan_sharing(
        site, site.namespace(plugin_chart), site.namespace(GPU_OPERATOR) if with_operator else None
    )
    operator = None
    if with_operator:
        operator = gpu_operator.plan_operator(
            site,
            plugin_config=shared.plugin_values if plugin_chart is GPU_OPERATOR else None,
            mig_config=shared.mig_config.name if shared.mig_config else None,
            mig_strategy=shared.mig_strategy,
        )
    split = vgpu.plan_vgpu(spec.vgpu, site)
    volumes = storage.plan_storage(spec.storage, site)
    scheduler = volcano.plan_volcano(
        spec.volcano,
        site,
        device_config=split.device_config if split else None,
        vgpu_unit_mib=split.factor if split else 1,
        ignored_provisioners=volumes.provisioners if volumes else (),
    )
    return Features(
        sharing=shared,
        operator=operator,
        dra=dra.plan_dra(spec.dra, site),
        vgpu=split,
        storage=volumes,
        volcano=scheduler,
        dashboard=dashboard.plan_dashboard(spec.volcano.dashboard, site) if scheduler else None,
    )


def _node_labels(spec: PlatformSpec, site: Site, name: str, pool: PoolSpec) -> dict[str, str]:
    if pool.card.vendor != "nvidia":
        return {}
    with_operator = installs_operator(spec)
    return {
        # NVIDIA's charts select this label, which only the operator would otherwise write.
        **(gpu_operator.node_labels(site, pool) if with_operator else {GPU_PRESENT_LABEL: "true"}),
        **sharing.node_labels(name, pool, mig_manager=with_operator and gpu_operator.runs_mig_manager(site)),
        **dra.node_labels(pool),
    }


def _cluster(spec: PlatformSpec, site: Site) -> Cluster:
    return Cluster(
        locate=site.locate,
        kubernetes=site.kubernetes,
        context=spec.cluster.context,
        distribution=site.distribution,
        owners=site.owners,
        driver_version=None if site.owners["driver"] == "operator" else spec.driver.version,
        complete=True,
    )


def _patches_merged(objects: Iterable[KubeObject]) -> tuple[KubeObject, ...]:
    """Several features may each patch one namespace."""
    groups = group_by(objects, lambda found: (found.title, found.namespace) if found.patch else found)
    return tuple(replace(same[0], body=merge(*(found.body for found in same))) for same in groups.values())
