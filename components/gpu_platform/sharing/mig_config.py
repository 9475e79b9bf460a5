"""How each card of a node ends up cut, as the MIG manager works it out from the node's label."""

import re
from typing import NamedTuple

from gpu_platform.core.blueprint import once_per_plan
from gpu_platform.core.catalogue import Card
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.mig import Layout, layout_fault, most_instances, size_fault
from gpu_platform.core.nodes import HOST_MIG_LAYOUT, Node
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake, suggest
from gpu_platform.core.tree import as_int, as_list, as_map

MIG_CONFIG_LABEL = "nvidia.com/mig.config"
MIG_DISABLED = "all-disabled"
MIG_FILE = "config.yaml"
_BUILT_IN_MAP = "default-mig-parted-config"
_UNIFORM = re.compile(r"all-([1-8]g\.[0-9]+gb)(\.me)?")


class Cut(NamedTuple):
    """The outcome on one node."""

    name: str
    cards: tuple[Layout | None, ...] = ()  # None for a card that stays whole.
    fault: tuple[str, str] | None = None  # Why the cards cannot be cut this way, and the fix.

    @property
    def profiles(self) -> list[str]:
        return sorted({profile for layout in self.cards for profile in layout or ()})

    @property
    def uniform(self) -> bool:
        """As the `single` strategy needs it: every card cut, and all instances of one size."""
        return all(layout is None for layout in self.cards) or (all(self.cards) and len(self.profiles) == 1)


@once_per_plan
def custom_layouts(plan: Forecast) -> dict[Daemon, Setting | Mistake | None]:
    """The parsed file of each MIG manager that is given one; None when it is not in the Blueprint."""
    files: dict[Daemon, Setting | Mistake | None] = {}
    for manager in plan.daemons_of(Program.MIG_MANAGER):
        if manager.config and manager.config.name.text not in ("", _BUILT_IN_MAP):
            entries = manager.config.entries(plan, manager.namespace)
            files[manager] = entries.get(MIG_FILE).parsed() if entries and entries.get(MIG_FILE) else None
    return files


def cut_of(plan: Forecast, node: Node) -> Cut | None:
    """None when the Blueprint does not say."""
    name, cards = node.labels.get(MIG_CONFIG_LABEL, MIG_DISABLED), node.gpus or 1
    manager = next(iter(plan.daemons_on(node, Program.MIG_MANAGER)), None)
    if name == MIG_DISABLED:
        cut_by_hand = MIG_CONFIG_LABEL not in node.labels and _shows_instances(node)
        return None if cut_by_hand else Cut(name, (None,) * cards)
    if node.card is None:
        return None
    if node.card.mig == {}:
        return Cut(name, fault=layout_fault(node.card.name, {}, {}))
    if manager is None and HOST_MIG_LAYOUT in node.annotations:
        pairs = (pair.partition("=") for pair in node.annotations[HOST_MIG_LAYOUT].split(","))
        return _checked(name, node.card, ({profile: as_int(count) or 0 for profile, _, count in pairs},) * cards)
    if manager in custom_layouts(plan):
        file = custom_layouts(plan)[manager]
        return _from_file(name, node.card, cards, file["mig-configs"]) if isinstance(file, Setting) else None
    return _built_in(name, node.card, cards) if manager or not node.allocatable else None


def _shows_instances(node: Node) -> bool:
    advertised = (resource for resource, amount in node.allocatable.items() if amount != "0")
    return "-MIG-" in node.labels.get("nvidia.com/gpu.product", "") or any("/mig-" in name for name in advertised)


def _fault(card: Card, layout: Layout) -> tuple[str, str] | None:
    if card.mig:
        return layout_fault(card.name, card.mig, layout)
    return size_fault(card.name, card.memory_mib, layout) if card.memory_mib else None


def _checked(name: str, card: Card, cards: tuple[Layout | None, ...]) -> Cut:
    faults = (_fault(card, layout) for layout in cards if layout)
    return Cut(name, cards, next(filter(None, faults), None))


def _built_in(name: str, card: Card, cards: int) -> Cut | None:
    if name == "all-enabled":
        return Cut(name, ({},) * cards)
    if not name.startswith("all-"):
        fix = "use a built-in layout such as all-balanced, or name your ConfigMap in migManager.config.name"
        return Cut(name, fault=(f"the MIG manager has no layout called {name}", fix))
    if not card.mig:
        fault = _fault(card, {name.removeprefix("all-"): 1})
        return Cut(name, fault=fault) if fault else None
    if name == "all-balanced":
        smallest = {size: next((key for key in card.mig if key.startswith(size)), "") for size in ("1g", "2g", "3g")}
        return Cut(name, ({key: 2 if size == "1g" else 1 for size, key in smallest.items() if key},) * cards)
    match = _UNIFORM.fullmatch(name)
    profile = match[1] + ("+me" if match[2] else "") if match else name.removeprefix("all-")
    return _checked(name, card, ({profile: most_instances(card.mig, profile) if profile in card.mig else 1},) * cards)


def _from_file(name: str, card: Card, cards: int, layouts: Setting) -> Cut:
    if not layouts.get(name):
        return Cut(
            name, fault=(f"the MIG manager's config has no layout called {name}", suggest(name, as_map(layouts.value)))
        )
    chosen: list[Layout | None] = [None] * cards
    for entry in layouts.get(name).elements():
        layout = {profile: as_int(count.value) or 0 for profile, count in entry["mig-devices"].entries()}
        layout = {profile: count for profile, count in layout.items() if count > 0}
        # A filter lists PCI ids, which no label carries: an entry for sizes that this card lacks is another card's.
        if entry["device-filter"] and any(_fault(card, {profile: 1}) for profile in layout):
            continue
        for index in range(cards):
            if entry["devices"].text == "all" or index in as_list(entry["devices"].value):
                chosen[index] = layout if entry["mig-enabled"] else None
    return _checked(name, card, tuple(chosen))
