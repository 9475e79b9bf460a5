"""A spec, planned: the Blueprint that is checked, and the plans that are applied."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from gpu_platform.ack import desired as ack
from gpu_platform.composition import Features, plan_features, plan_node_pools
from gpu_platform.core.blueprint import Blueprint, Cluster, KubeObject, Release, Waiver, group_by, parts_of
from gpu_platform.core.site import Site
from gpu_platform.core.tree import merge
from gpu_platform.monitoring.desired import prometheus_owner
from gpu_platform.pools.desired import PoolPlan
from gpu_platform.profiles import PROFILES, owners_of
from gpu_platform.spec import PlatformSpec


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
    site = replace(site, default_owners={**site.owners, "prometheus": prometheus_owner(spec.monitoring, site)})
    pools = plan_node_pools(spec, site)
    features = plan_features(spec, site)
    parts = list(parts_of(features))
    blueprint = Blueprint(
        releases=tuple(part for part in parts if isinstance(part, Release)),
        objects=_patches_merged(part for part in parts if isinstance(part, KubeObject)),
        nodes=tuple(node for pool in pools.values() for node in pool.nodes),
        cluster=_cluster(spec, site, features),
        waivers=tuple(
            Waiver(waiver.rule, waiver.reason, site.at("waivers", index), waiver.pool, waiver.object)
            for index, waiver in enumerate(spec.waivers)
        ),
    )
    return Stack(spec, site, pools, features, blueprint)


def _cluster(spec: PlatformSpec, site: Site, features: Features) -> Cluster:
    # These sections act outside the cluster's objects, and `diff` must still see them change.
    facts = spec.model_dump(mode="json", by_alias=True, exclude_defaults=True, include={"hosts", "wait"})
    if spec.ack.model_fields_set:
        facts["ack"] = ack.facts(spec.ack, features.ack)
    installed = {part.chart for part in parts_of(features) if isinstance(part, Release)}
    facts["values"] = {chart: "unused" for chart, values in spec.values.items() if values and chart not in installed}
    return Cluster(
        locate=site.locate,
        kubernetes=site.kubernetes,
        context=spec.cluster.context,
        distribution=site.distribution,
        owners=site.owners,
        driver_version=None if site.owners["driver"] == "operator" else spec.driver.version,
        complete=True,
        facts={section: values for section, values in facts.items() if values},
    )


def _patches_merged(objects: Iterable[KubeObject]) -> tuple[KubeObject, ...]:
    """Several features may each patch one namespace."""
    groups = group_by(objects, lambda found: (found.title, found.namespace) if found.patch else found)
    return tuple(replace(same[0], body=merge(*(found.body for found in same))) for same in groups.values())
