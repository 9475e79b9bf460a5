"""What NVIDIA's device plugin advertises on a node, and the labels that feature discovery gives it."""

from collections import Counter

from gpu_platform.core.daemons import Daemon
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.node_objects import COUNT_LABEL, MEMORY_LABEL, PRODUCT_LABEL
from gpu_platform.core.nodes import GPU_RESOURCE, Node
from gpu_platform.core.versions import older
from gpu_platform.sharing.mig_config import Cut, cut_of
from gpu_platform.sharing.plugin_config import PluginConfig, configs_of, loaded_config

FIRST_PLUGIN_FOR_UNIFIED_MEMORY = "v0.17.4"


def mig_resource(profile: str) -> str:
    return f"nvidia.com/mig-{profile.replace('+', '.')}"


def offers(plan: Forecast, node: Node, plugin: Daemon) -> list[Offer] | None:
    """None when a fact is missing."""
    entries, cut = configs_of(plan, plugin), cut_of(plan, node)
    if entries is None:
        return [] if plan.cluster.complete else None
    if cut is None or node.gpus is None:
        return None
    config = loaded_config(plugin, entries, node)
    crashes = node.card and node.card.unified_memory and older(plugin.version.text, FIRST_PLUGIN_FOR_UNIFIED_MEMORY)
    if config is None or cut.fault or crashes:
        return []
    strategy = config.mig_strategy(plugin).text
    if config.mode == "mps" and (strategy == "mixed" or cut.profiles):
        return []
    is_cut = bool(cut.profiles) and strategy != "none"
    return [
        _offer(plugin, config, resource, count, is_mig=is_cut and (strategy == "single" or resource != GPU_RESOURCE))
        for resource, count in devices(cut, strategy).items()
    ]


def devices(cut: Cut, strategy: str) -> dict[str, int]:
    """The devices of a node before any are shared."""
    if strategy == "none":
        return {GPU_RESOURCE: len(cut.cards)}
    if strategy == "single" and not cut.uniform:
        return {}
    found: Counter[str] = Counter()
    for layout in cut.cards:
        if layout is None:
            found[GPU_RESOURCE] += 1
        for profile, count in (layout or {}).items():
            found[GPU_RESOURCE if strategy == "single" else mig_resource(profile)] += count
    return dict(found)


def _offer(plugin: Daemon, config: PluginConfig, resource: str, count: int, *, is_mig: bool) -> Offer:
    if resource not in config.replicas:
        return Offer(resource, count, "mig" if is_mig else "whole", plugin)
    limit = 1 if config.one_per_container(plugin) else None
    return Offer(config.advertised_name(resource), count * config.replicas[resource], config.mode, plugin, limit)


def discovered_labels(plan: Forecast, node: Node) -> dict[str, str]:
    """What GPU feature discovery writes. The product gains a suffix, which breaks selectors written for whole cards."""
    card, cut = node.card, cut_of(plan, node)
    if card is None or cut is None or node.gpus is None or node.name not in plan.offers:
        return {}
    offer = next((offer for offer in plan.offers_on(node) if offer.resource.startswith(GPU_RESOURCE)), None)
    shared = offer if offer and offer.mode in ("time-slicing", "mps") else None
    # Under the single strategy the labels describe MIG instances in place of cards.
    instance = cut.profiles[0] if offer and cut.profiles and cut.uniform and offer.by else None
    count = devices(cut, "single")[GPU_RESOURCE] if instance else node.gpus
    suffixes = [f"-MIG-{instance}"] if instance else []
    suffixes += ["-SHARED"] if shared and shared.resource == GPU_RESOURCE else []
    labels = {
        PRODUCT_LABEL: card.product + "".join(suffixes),
        COUNT_LABEL: count,
        MEMORY_LABEL: None if card.unified_memory or instance else card.memory_mib,
        "nvidia.com/gpu.replicas": shared.amount // count if shared else 1,
        "nvidia.com/gpu.sharing-strategy": shared.mode if shared else "none",
        "nvidia.com/gpu.family": card.family,
        "nvidia.com/gpu.compute.major": card.compute and card.compute[0],
        "nvidia.com/gpu.compute.minor": card.compute and card.compute[1],
        "nvidia.com/mig.capable": None if card.mig is None else str(bool(card.mig)).lower(),
    }
    return {key: str(value) for key, value in labels.items() if value is not None}
