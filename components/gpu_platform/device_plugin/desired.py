"""The standalone plugins' releases, each confined to the nodes whose cards it hands out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.daemons import NFD_IMAGE
from gpu_platform.core.nodes import GPU_PRESENT_LABEL, SHARING_LABEL
from gpu_platform.core.objects import namespace
from gpu_platform.core.placement import affinity_for
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.versions import AMD_PLUGIN, DEVICE_PLUGIN
from gpu_platform.device_plugin.defaults import (
    AMD_IMAGE,
    AMD_NFD_LABEL,
    CRITICAL_ADDONS,
    NVIDIA_IMAGE,
    OLD_GFD_IMAGE,
    gfd_is_a_subchart,
)

# AMD's chart merges our selector into its own, which needs a label that NFD would not give an Instinct card.
AMD_NODES = {"gpu-platform/vendor": "amd", AMD_NFD_LABEL: "true"}
_SHARED_MODES = ("mig", "mps", "time-slicing")
# A cloud's plugin keeps the whole cards, and cannot share them in these ways.
_MODES_BY_OWNER = {"standalone": (*_SHARED_MODES, "whole"), "cloud": _SHARED_MODES}


class Plugin(NamedTuple):
    namespace: KubeObject
    release: Release


class DevicePluginPlan(NamedTuple):
    runtime_class: KubeObject | None
    nvidia: Plugin | None
    amd: Plugin | None


def plan_device_plugins(
    site: Site,
    *,
    plugin_config: Mapping[str, Any] | None = None,
    mig_strategy: str = "single",
    runtime_class: str | None = None,
    only_on: Mapping[str, str] | None = None,
    with_operator: bool = False,
) -> DevicePluginPlan | None:
    """`only_on` has the labels by which a cloud's own plugin lets go of a node."""
    wiring = {
        "migStrategy": mig_strategy,
        **({"config": dict(plugin_config)} if plugin_config else {}),
        **({"runtimeClassName": runtime_class} if runtime_class else {}),
    }
    # The operator, k3s and RKE2 make the class themselves.
    supplied = with_operator or site.distribution in ("k3s", "rke2")
    plan = DevicePluginPlan(
        runtime_class=_runtime_class(site, runtime_class) if runtime_class and not supplied else None,
        nvidia=_nvidia(site, wiring, {GPU_PRESENT_LABEL: "true", **(only_on or {})}, own_nfd=not with_operator),
        amd=_amd(site),
    )
    return plan if any(plan) else None


def node_labels(pool: PoolSpec) -> dict[str, str]:
    return dict(AMD_NODES) if pool.card.vendor == "amd" else {}


def _runtime_class(site: Site, name: str) -> KubeObject:
    """Like a namespace, it may exist already and workloads name it, so we never delete it."""
    body = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": name}
    return KubeObject(body, site.at("toolkit"), patch=True, retained=True)


def _nvidia(site: Site, wiring: Values, selector: Values, *, own_nfd: bool) -> Plugin | None:
    modes = _MODES_BY_OWNER.get(site.owners.get("devicePlugin", ""))
    if not modes or not (pools := site.nvidia_pools(*modes)):
        return None
    at = site.at("pools", next(iter(pools)), "sharing")
    tolerations = site.tolerations(pools.values())
    # By mode and not by pool, so that adding a pool does not change the affinity.
    pod = {"nodeSelector": selector, "affinity": affinity_for(SHARING_LABEL, modes)}
    values = {
        **wiring,
        **pod,
        "tolerations": [CRITICAL_ADDONS, *tolerations],
        "gfd": {"enabled": True},
        "nfd": {"enabled": own_nfd, **({"worker": {**pod, "tolerations": tolerations}} if own_nfd else {})},
    }
    return Plugin(
        namespace(site.namespace(DEVICE_PLUGIN), at=at, privileged=True),
        site.release(DEVICE_PLUGIN, merge(values, _nvidia_mirror(site)), at=at),
    )


def _nvidia_mirror(site: Site) -> Values:
    gfd = {"gfd": _pulled(site, OLD_GFD_IMAGE)} if gfd_is_a_subchart(site.version(DEVICE_PLUGIN)) else {}
    return {**_pulled(site, NVIDIA_IMAGE), "nfd": _pulled(site, NFD_IMAGE), **gfd}


def _pulled(site: Site, image: str) -> Values:
    return {**_image(site, image), **_secrets(site)}


def _image(site: Site, image: str) -> Values:
    return {"image": {"repository": site.image(image)}} if site.spec.mirror.registry else {}


def _secrets(site: Site) -> Values:
    return {"imagePullSecrets": site.pull_secrets} if site.pull_secrets else {}


def _amd(site: Site) -> Plugin | None:
    pools = {name: pool for name, pool in site.pools.items() if pool.card.vendor == "amd"}
    if not pools:
        return None
    at = site.at("pools", next(iter(pools)), "gpu")
    image = _image(site, AMD_IMAGE)
    values = {
        "labeller": {"enabled": True},
        "node_selector_enabled": True,
        "node_selector": AMD_NODES,
        "tolerations": [CRITICAL_ADDONS, *site.tolerations(pools.values())],
        **({"dp": image, "lbl": image} if image else {}),
        **_secrets(site),
    }
    return Plugin(
        namespace(site.namespace(AMD_PLUGIN), at=at, privileged=True), site.release(AMD_PLUGIN, values, at=at)
    )
