"""How one node is shared: from its plugin's config where that is known, or else from its labels and resources."""

from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.ack.effect import MEMORY_RESOURCE, MODE_LABEL
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.node_objects import COUNT_LABEL, PRODUCT_LABEL
from gpu_platform.core.nodes import DRA_NODE_LABEL, GPU_RESOURCE, SHARING_LABEL, Node
from gpu_platform.core.tree import Values, as_int, leaves
from gpu_platform.sharing.mig_config import MIG_CONFIG_LABEL, cut_of
from gpu_platform.sharing.plugin_config import NO_SHARING, configs_of, loaded_config
from gpu_platform.vgpu.effect import NUMBER
from gpu_platform_cli.detection.draft import UNKNOWN

_MIG_PREFIX = "nvidia.com/mig-"
_UNDERSTOOD = ("version", "sharing")


class Sharing(NamedTuple):
    spec: Values  # Empty for whole cards.
    gpus: int | None
    doubt: str | None = None


def sharing_of(plan: Forecast, node: Node, advertised: Mapping[str, int]) -> Sharing:
    marks = {"dra": DRA_CLASS, "vgpu": NUMBER, "cgpu": MEMORY_RESOURCE}
    modes = [mode for mode, resource in marks.items() if resource in advertised]
    if not advertised:  # A node list shows no DRA devices, and a plugin may be down.
        label = "dra" if node.labels.get(DRA_NODE_LABEL) == "true" else node.labels.get(SHARING_LABEL, "")
        modes = [label] if label in marks else []
    if len(modes) + any(name.startswith("nvidia.com/") for name in advertised) > 1:
        return _unknown(node, f"two plugins hand out the same cards ({', '.join(advertised)}): choose one")
    ack_mode = node.labels.get(MODE_LABEL, "default")
    if ack_mode not in ("default", "disabled", "cgpu"):
        return _unknown(node, f"a pool cannot be in ACK's mode {ack_mode}")
    if modes:
        return Sharing({"mode": modes[0]}, node.gpus)
    sliced, cut = _replicas(plan, node, advertised), _mig(plan, node, advertised)
    if cut and sliced.spec:
        return _unknown(node, "its MIG instances are also sliced, which a pool cannot say")
    if cut or sliced.spec or advertised:
        return cut or sliced
    return Sharing({}, node.gpus, "it advertises no GPU now, so how it is to be shared is not known")


def _unknown(node: Node, why: str) -> Sharing:
    """`check` refuses the file until the user has chosen, since a wrong mode would evict the node's pods."""
    return Sharing({"mode": UNKNOWN}, node.gpus, why)


def _replicas(plan: Forecast, node: Node, advertised: Mapping[str, int]) -> Sharing:
    plugin = next(iter(plan.daemons_on(node, Program.DEVICE_PLUGIN)), None)
    entries = configs_of(plan, plugin) if plugin else None
    config = loaded_config(plugin, entries, node) if plugin and entries is not None else None
    if plugin and config and config is not NO_SHARING:
        spec = {}
        if config.replicas:
            spec = {"mode": config.mode, "replicas": max(config.replicas.values())}
            spec |= {"rename": True} if config.section["renameByDefault"] else {}
            spec |= {} if config.mode == "mps" or config.one_per_container(plugin) else {"onePerContainer": False}
        paths = [path for path, _ in leaves(config.document.value) if path and path[0] not in _UNDERSTOOD]
        others = ", ".join(".".join(map(str, path)) for path in paths if path != ("flags", "migStrategy"))
        doubt = f"its plugin config also sets {others}, which `up` drops: set them under `values`" if others else None
        return Sharing(spec, node.gpus, doubt)
    return _replicas_by_label(node, advertised)


def _replicas_by_label(node: Node, advertised: Mapping[str, int]) -> Sharing:
    renamed = f"{GPU_RESOURCE}.shared" in advertised
    slices = advertised.get(f"{GPU_RESOURCE}.shared" if renamed else GPU_RESOURCE, 0)
    devices = as_int(node.labels.get(COUNT_LABEL)) or node.gpus
    replicas = slices // devices if slices and devices else as_int(node.labels.get(f"{GPU_RESOURCE}.replicas")) or 1
    if replicas < 2:
        return Sharing({}, node.gpus)
    mode = "mps" if node.labels.get(f"{GPU_RESOURCE}.sharing-strategy") == "mps" else "time-slicing"
    doubt = "if containers may now ask for several slices, add onePerContainer: false" if mode != "mps" else None
    return Sharing({"mode": mode, "replicas": replicas, **({"rename": True} if renamed else {})}, node.gpus, doubt)


def _mig(plan: Forecast, node: Node, advertised: Mapping[str, int]) -> Sharing | None:
    single = node.labels.get(PRODUCT_LABEL, "").removesuffix("-SHARED").partition("-MIG-")[2]
    totals = {_profile(name): amount for name, amount in advertised.items() if name.startswith(_MIG_PREFIX)}
    if single:
        totals = {_profile(single): as_int(node.labels.get(COUNT_LABEL)) or 0}
    if not totals or not node.gpus:
        return None
    gpus, doubt, cut = node.gpus, None, cut_of(plan, node)
    if single and cut and cut.cards and cut.cards[0]:
        gpus = max(1, sum(totals.values()) // sum(cut.cards[0].values()))
    elif single and not node.labels.get(MIG_CONFIG_LABEL, "").startswith("all-"):
        doubt = "labels count MIG instances and not cards: check gpusPerNode and the instances per card"
    alike = not cut or all(layout == cut.cards[0] for layout in cut.cards)
    if not alike or any(total % gpus for total in totals.values()) or (not single and GPU_RESOURCE in advertised):
        return _unknown(node, "its cards are cut in different ways, and a pool has one layout for all")
    return Sharing({"mode": "mig", "profiles": {name: total // gpus for name, total in totals.items()}}, gpus, doubt)


def _profile(name: str) -> str:
    return name.removeprefix(_MIG_PREFIX).removesuffix(".shared").replace("gb.", "gb+")
