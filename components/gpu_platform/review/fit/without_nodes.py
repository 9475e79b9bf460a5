"""What can be said of a request when there are values files but no node list: names and shares, not amounts."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.node_objects import PRODUCT_LABEL
from gpu_platform.core.nodes import GPU_RESOURCE
from gpu_platform.core.source import closest
from gpu_platform.review.fit.demand import Demand
from gpu_platform.review.fit.hardware import ONE_SHARE, SHARED, name_fix, share_limit
from gpu_platform.review.fit.obstacles import Cause, Refusal
from gpu_platform.review.fit.requests import MIG_PREFIX, VGPU_CORES, VGPU_MEMORY, VGPU_NUMBER, is_standard
from gpu_platform.review.fit.supply import describes_advertiser, dra_serves_plain_requests
from gpu_platform.sharing.plugin_config import PLUGIN_CONFIG_LABEL, PluginConfig, configs_of, loaded_config

_USUAL_NAMES = (GPU_RESOURCE, GPU_RESOURCE + SHARED, VGPU_NUMBER, VGPU_MEMORY, VGPU_CORES)


class Setup(NamedTuple):
    """One way in which a node's device plugin may be running."""

    plugin: Daemon
    config: PluginConfig
    usual: bool  # It needs no label on the node.


def possible_setups(plan: Forecast, entry: str | None = None) -> list[Setup] | None:
    """None when a config is missing or broken, which has a finding of its own."""
    setups = []
    for plugin in plan.daemons_of(Program.DEVICE_PLUGIN):
        entries = configs_of(plan, plugin)
        if entries is None or any(config.refused for config in entries.values()):
            return None
        by_label = entries if plugin.config and plugin.config.follows_label else {}
        if entry and entry in by_label:
            setups.append(Setup(plugin, by_label[entry], usual=True))
            continue
        if default := loaded_config(plugin, entries, None):
            setups.append(Setup(plugin, default, usual=plugin in plan.on_any_gpu_node))
        setups += [Setup(plugin, config, usual=False) for config in by_label.values() if config is not default]
    return setups


def refusals_without_nodes(plan: Forecast, demand: Demand) -> Iterator[Refusal]:
    chosen = (one.values[0] for one in demand.placement.selector if one.key == PLUGIN_CONFIG_LABEL)
    setups = possible_setups(plan, next(chosen, None))
    for resource, amount in demand.requests.largest:
        if not is_standard(resource):
            yield _unusual_name(resource)
        elif resource.startswith("nvidia.com/") and setups:
            yield from _by_setup(demand, setups, resource, amount)
        elif resource.startswith("nvidia.com/") and _plugin_is_replaced(plan, resource):
            other = DRA_CLASS if plan.daemons_of(Program.DRA_PLUGIN) else VGPU_NUMBER
            text = f"asks for {resource}, but the device plugin is off and the cards are offered as {other}"
            yield Refusal(Cause.RESOURCE, resource, text, name_fix(resource, [other]), certain=False)


def _unusual_name(resource: str) -> Refusal:
    guess = f"{MIG_PREFIX}1g.10gb or the like" if "mig" in resource.lower() else closest(resource, _USUAL_NAMES)
    text = f"asks for {resource}, a name that neither NVIDIA's nor Volcano's plugin advertises"
    return Refusal(Cause.RESOURCE, resource, text, f"ask for {guess or GPU_RESOURCE}", certain=False)


def _plugin_is_replaced(plan: Forecast, resource: str) -> bool:
    plugins = plan.daemons_of(Program.DEVICE_PLUGIN, Program.CLOUD_PLUGIN, Program.HAMI_PLUGIN)
    if plugins or dra_serves_plain_requests(plan):
        return False
    return describes_advertiser(plan, resource)


def _by_setup(demand: Demand, setups: list[Setup], resource: str, amount: int) -> Iterator[Refusal]:
    refusals = [_refusal(demand, setup, resource, amount) for setup in setups]
    found = [refusal for refusal in refusals if refusal]
    if len(found) == len(setups):
        yield min(found, key=lambda refusal: (refusal.certain, refusal.cause is Cause.RESOURCE))
    elif resource == GPU_RESOURCE and not demand.placement.keys:
        # Other nodes may be labelled for another config, but nothing sends the pod there.
        usual = (refusal for refusal, setup in zip(refusals, setups, strict=True) if refusal and setup.usual)
        if refusal := next(usual, None):
            yield refusal._replace(text=f"{refusal.text} on nodes with the default config", certain=False)


def _refusal(demand: Demand, setup: Setup, resource: str, amount: int) -> Refusal | None:
    plugin, config, _ = setup
    device, strategy = resource.removesuffix(SHARED), config.mig_strategy(plugin)
    if device != GPU_RESOURCE and strategy.text != "mixed":
        text = f"asks for {resource}, but {strategy.key} is {strategy.text}, so there is only {GPU_RESOURCE}"
        return Refusal(Cause.RESOURCE, resource, text, f"set {strategy.key} to mixed, or ask for {GPU_RESOURCE}")
    if (advertised := config.advertised_name(device)) != resource:
        text = f"asks for {resource}, but {plugin.title} advertises {advertised}"
        return Refusal(Cause.RESOURCE, resource, text, name_fix(resource, [advertised]))
    if device not in config.replicas:
        return None
    if amount > 1 and config.one_per_container(plugin):
        text = f"asks for {amount} {resource} in one container, but {share_limit(config.mode)} refuses more than one"
        return Refusal(Cause.SHARES, resource, text, ONE_SHARE)
    if amount > 1:
        text = f"asks for {amount} {resource} in one container, but more than one slice may be the same card"
        return Refusal(Cause.SHARES, resource, text, ONE_SHARE, certain=False)
    product = next((one.values[0] for one in demand.placement.selector if one.key == PRODUCT_LABEL), None)
    if product and resource == GPU_RESOURCE and not product.endswith("-SHARED"):
        text = f"selects {PRODUCT_LABEL}={product}, but the label of a shared card ends in -SHARED"
        return Refusal(Cause.SELECTOR, "nodeSelector", text, f"select {product}-SHARED")
    return None
