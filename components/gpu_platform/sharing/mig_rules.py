"""Rules on MIG layouts."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake
from gpu_platform.sharing.mig_config import MIG_CONFIG_LABEL, MIG_DISABLED, MIG_FILE, Cut, custom_layouts, cut_of
from gpu_platform.sharing.plugin_config import NO_SHARING, configs_of, loaded_config


def _labelled(plan: Forecast) -> Iterator[tuple[Node, Cut | None]]:
    for node in plan.nodes:
        if node.labels.get(MIG_CONFIG_LABEL, MIG_DISABLED) != MIG_DISABLED:
            yield node, cut_of(plan, node)


@rule("mig-layout-invalid", Severity.ERROR)
def layouts_fit_the_cards(plan: Forecast) -> Iterator[Problem]:
    """Each card has its own MIG profiles, in fixed places; some, like GB10, have no MIG. The manager fails on a layout
    that the card cannot hold, and the node is left with no GPUs.

    Fix: Use the card's own profiles, in a combination that fits.
    """
    for node, cut in _labelled(plan):
        at = node.source_of(MIG_CONFIG_LABEL)
        if cut and cut.fault:
            label = "" if node.pool else f" ({MIG_CONFIG_LABEL}={cut.name})"
            yield Problem(at, f"{node.title}{label}: {cut.fault[0]}", cut.fault[1], node=node)
        elif cut and cut.profiles and node.card and node.card.mig is None and node.pool:
            message = f"the MIG profiles of {node.card.name} are not known, so the layout of {node.title} is unchecked"
            yield Problem(at, message, "compare it with `nvidia-smi mig -lgip`", node, severity=Severity.WARNING)


@rule("mig-strategy", Severity.ERROR)
def strategy_suits_the_layouts(plan: Forecast) -> Iterator[Problem]:
    """The strategy `single`, the operator's default, needs every card of a node cut into one size. With several sizes
    the node advertises nothing and its product label ends in MIG-INVALID. `none` advertises no instances at all.

    Fix: Set `mig.strategy: mixed`, and ask for nvidia.com/mig-<profile>.
    """
    for node, cut in _labelled(plan):
        for plugin in plan.daemons_on(node, Program.DEVICE_PLUGIN) if cut and not cut.fault else ():
            assert cut is not None
            config = loaded_config(plugin, configs_of(plan, plugin) or {}, node) or NO_SHARING
            strategy, sizes = config.mig_strategy(plugin), ", ".join(cut.profiles)
            if strategy.text == "single" and cut.profiles and not cut.uniform:
                cause = f"makes several sizes ({sizes})" if len(cut.profiles) > 1 else "leaves some cards whole"
            elif strategy.text == "none" and cut.profiles and configs_of(plan, plugin) is not None:
                cause = f"cuts the cards into {sizes}"
            else:
                continue
            message = (
                f"the layout {cut.name} of {node.title} {cause}, which {strategy.key}: {strategy.text} cannot serve"
            )
            yield Problem(strategy.at, message, f"set {strategy.key}: mixed", node=node)


def _default_layout(plan: Forecast) -> Iterator[Problem]:
    for manager in plan.daemons_of(Program.MIG_MANAGER):
        default = manager.settings["config.default"]
        if default.text not in ("", MIG_DISABLED):
            message = f"{default.key} is {default.text}, and the API server accepts only all-disabled or nothing there"
            yield Problem(default.at, message, f"remove it, and label each node {MIG_CONFIG_LABEL}={default.text}")


@rule("mig-config-not-loaded", Severity.ERROR)
def layouts_reach_the_manager(plan: Forecast) -> Iterator[Problem]:
    """The MIG manager reads its layouts from the key config.yaml of its ConfigMap, under `mig-configs`, and only a
    running manager acts on a node's label.

    Fix: Keep `migManager.enabled` on, and put the layouts under that key.
    """
    for manager, file in custom_layouts(plan).items():
        assert manager.config is not None
        entries = manager.config.entries(plan, manager.namespace)
        if isinstance(file, Mistake):
            yield Problem(file.at, f"the MIG manager's {MIG_FILE} {file.message}", file.fix)
        elif isinstance(file, Setting) and not file["mig-configs"]:
            yield Problem(
                file.at, f"the MIG manager's {MIG_FILE} has no `mig-configs`", "put the layouts under that key"
            )
        elif file is None and entries and isinstance(entries.value, dict):
            message = f"{entries.key} has no key {MIG_FILE}, the only one that the MIG manager reads"
            yield Problem(entries.at, message, f"rename the key to {MIG_FILE}")
    yield from _default_layout(plan)
    if any(daemon.owner == "operator" for daemon in plan.daemons) and not plan.daemons_of(Program.MIG_MANAGER):
        for node, _ in _labelled(plan):
            if node.labels.get(f"{MIG_CONFIG_LABEL}.state") != "success":
                message = f"{node.title} asks for a MIG layout, and the operator's MIG manager is off"
                yield Problem(node.source_of(MIG_CONFIG_LABEL), message, "set migManager.enabled: true", node=node)


RULES = (layouts_fit_the_cards, strategy_suits_the_layouts, layouts_reach_the_manager)
