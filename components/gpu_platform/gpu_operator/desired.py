"""The operator's release, with every value that people get wrong derived from the pools."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import KubeObject, Origins, Release
from gpu_platform.core.catalogue import Card
from gpu_platform.core.nodes import DRA_NODE_LABEL
from gpu_platform.core.objects import namespace
from gpu_platform.core.placement import CONTROL_PLANE_TOLERATION
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.versions import DRIVERS, GPU_OPERATOR
from gpu_platform.gpu_operator.containerd import TOOLKIT_VARIABLES
from gpu_platform.gpu_operator.defaults import bundle_of
from gpu_platform.gpu_operator.drivers import driver_suits
from gpu_platform.gpu_operator.mirror import mirror_values

PLUGIN_DEPLOY_LABEL = "nvidia.com/gpu.deploy.device-plugin"
PLUGIN_MODES = ("whole", "time-slicing", "mps", "mig")


class OperatorPlan(NamedTuple):
    namespace: KubeObject
    release: Release


def plan_operator(
    site: Site,
    *,
    plugin_config: Mapping[str, Any] | None = None,
    mig_config: str | None = None,
    mig_strategy: str = "single",
    exporter: Mapping[str, Any] | None = None,
    feature_discovery: bool = True,
) -> OperatorPlan:
    """The keyword arguments wire in what other features make: config names, and the `dcgmExporter` section."""
    tolerations = site.tolerations(site.nvidia_pools().values())
    values = {
        "driver": _driver(site),
        "toolkit": _toolkit(site),
        # Volcano's vGPU plugin passes cards by NVIDIA_VISIBLE_DEVICES, which needs nvidia as the default runtime.
        "cdi": {"enabled": not site.nvidia_pools("vgpu")},
        "devicePlugin": {"enabled": _runs_plugin(site), **({"config": dict(plugin_config)} if plugin_config else {})},
        **({} if feature_discovery else {"gfd": {"enabled": False}}),
        "mig": {"strategy": mig_strategy},
        "migManager": {"enabled": runs_mig_manager(site), **({"config": {"name": mig_config}} if mig_config else {})},
        "dcgmExporter": _exporter(site, exporter or {}),
        **_validator(site),
        "daemonsets": {"tolerations": tolerations},
        "node-feature-discovery": {"worker": {"tolerations": [CONTROL_PLANE_TOLERATION, *tolerations]}},
    }
    values = merge(values, mirror_values(site, site.version(GPU_OPERATOR)))
    at = site.at("profile")
    return OperatorPlan(
        namespace(site.namespace(GPU_OPERATOR), at=at, privileged=True),
        site.release(GPU_OPERATOR, values, at=at, origins=_origins(site)),
    )


def _runs_plugin(site: Site) -> bool:
    return site.owners.get("devicePlugin") == "operator" and bool(not site.pools or site.nvidia_pools(*PLUGIN_MODES))


def runs_mig_manager(site: Site) -> bool:
    """On as long as a card could be cut, since only the manager can make a cut card whole again."""
    pools = site.nvidia_pools().values()
    return site.owners["driver"] != "cloud" and any(pool.card.mig or pool.mode == "mig" for pool in pools)


def node_labels(site: Site, pool: PoolSpec) -> dict[str, str]:
    """Written either way: the operator keeps whatever value it finds, also a `false` left by an earlier mode."""
    served = site.owners.get("devicePlugin") == "operator" and pool.mode in PLUGIN_MODES
    return {PLUGIN_DEPLOY_LABEL: "true" if served else "false"}


def _driver(site: Site) -> Values:
    if site.owners["driver"] != "operator":
        return {"enabled": False}
    cards = [pool.card for pool in site.nvidia_pools().values()]
    version = site.spec.driver.version or _replacement_driver(bundle_of(site.version(GPU_OPERATOR)).driver, cards)
    return {
        "enabled": True,
        **({"version": version} if version else {}),
        # Set even with no DRA pool, because adding it later would roll the driver on every node.
        "manager": {"env": [{"name": "NODE_LABEL_FOR_GPU_POD_EVICTION", "value": DRA_NODE_LABEL}]},
    }


def _replacement_driver(default: str, cards: list[Card]) -> str | None:
    suiting = (version for version in (default, *DRIVERS) if all(driver_suits(version, card) for card in cards))
    version = next(suiting, default)
    return None if version == default else version


def _toolkit(site: Site) -> Values:
    if site.owners["toolkit"] != "operator":
        return {"enabled": False}
    variables = [{"name": name, "value": value} for name, value in TOOLKIT_VARIABLES.get(site.distribution, {}).items()]
    return {"enabled": True, **({"env": variables} if variables else {})}


def _validator(site: Site) -> Values:
    """The validator's plugin step waits for nvidia.com/gpu on every GPU node, also where a label keeps the plugin off.

    On a DRA or vGPU node it would never pass, which keeps the ClusterPolicy from being ready and stalls driver
    upgrades. The step has no switch, so it is pointed at the CUDA check, which there starts no pod and passes.
    """
    if _runs_plugin(site) and any(pool.mode not in PLUGIN_MODES for pool in site.nvidia_pools().values()):
        return {"validator": {"plugin": {"env": [{"name": "COMPONENT", "value": "cuda"}]}}}
    return {}


def _exporter(site: Site, wiring: Mapping[str, Any]) -> Values:
    own = {
        "enabled": site.owners.get("exporter") == "operator",
        # It uses 400 to 500 MiB, and is killed at 512Mi on nodes with eight cards.
        "resources": {"requests": {"memory": "512Mi"}, "limits": {"memory": "1Gi"}},
        # The operator's own monitor holds the ClusterPolicy back until Prometheus's CRDs exist.
        "serviceMonitor": {"enabled": False},
    }
    return merge(own, wiring)


def _origins(site: Site) -> Origins:
    return {
        ("driver",): site.at("driver", "owner"),
        ("driver", "version"): site.at("driver", "version"),
        ("toolkit",): site.at("toolkit"),
        ("toolkit", "env"): site.at("cluster", "distribution"),
        ("devicePlugin",): site.at("devicePlugin"),
        ("dcgmExporter",): site.at("exporter"),
        ("cdi",): site.at("pools"),
        ("mig",): site.at("pools"),
    }
