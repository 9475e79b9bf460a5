"""Which of ACK's modes each pool is in, and what is declared through Alibaba Cloud's API."""

from collections.abc import Iterable
from typing import NamedTuple

from gpu_platform.ack.effect import DISABLED, DRIVER_LABEL, MODE_LABEL
from gpu_platform.ack.spec import AckSpec, AddonSpec
from gpu_platform.core.alerts import Alert
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values, content_hash, merge, plain


class AckPlan(NamedTuple):
    cluster_id: str
    region: str
    addon: AddonSpec
    alerts: tuple[Alert, ...]
    notification_policy_id: str | None
    source: Source


def plan_ack(spec: AckSpec, site: Site, *, alerts: Iterable[Alert] = ()) -> AckPlan | None:
    if not spec.cluster_id or not spec.region:
        return None
    # With another Prometheus the alerts are evaluated there.
    for_arms = tuple(alerts) if site.owners.get("prometheus", "cloud") == "cloud" else ()
    at = site.at("ack", "clusterId")
    return AckPlan(spec.cluster_id, spec.region, spec.addon, for_arms, spec.notification_policy_id, at)


def kept_labels(site: Site, pool: PoolSpec) -> dict[str, str]:
    """A node without the mode label has 0 GPUs, so it stays when the node leaves the stack."""
    if site.distribution != "ack" or pool.card.vendor != "nvidia":
        return {}
    own_modes = {"cgpu": "cgpu", **({"whole": "default"} if site.owners.get("devicePlugin") == "cloud" else {})}
    # ACK reads the driver's label only when a node joins, so it is for node pools and not for named nodes.
    driver = None if pool.nodes else site.spec.driver.version
    return {MODE_LABEL: own_modes.get(pool.mode, DISABLED), **({DRIVER_LABEL: driver} if driver else {})}


def freed_nodes(site: Site) -> dict[str, str]:
    """The selector for nodes that ACK's plugin leaves alone."""
    return {MODE_LABEL: DISABLED} if site.distribution == "ack" else {}


def facts(spec: AckSpec, plan: AckPlan | None = None) -> Values:
    """For `Cluster.facts["ack"]`. What no rule reads is there as a hash, so that `diff` sees it change."""
    stated = spec.model_dump(by_alias=True, exclude_defaults=True, exclude={"addon": {"config"}})
    config = {"addon": {"configHash": content_hash(plain(plan.addon.config))}} if plan and plan.addon.config else {}
    return merge(stated, config, {"alertsHash": content_hash(plan.alerts)} if plan and plan.alerts else {})
