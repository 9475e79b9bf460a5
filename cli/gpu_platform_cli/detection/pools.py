"""Nodes grouped into pools, by hardware and sharing."""

import re
from collections.abc import Sequence
from typing import Any

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.catalogue import CARDS, Card, find_card
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import POOL_LABEL, Node
from gpu_platform.core.tree import Values
from gpu_platform_cli.detection.draft import UNKNOWN, Draft
from gpu_platform_cli.detection.sharing import Sharing, sharing_of
from gpu_platform_cli.running.observation import Observation

PATCHED = "pulumi.com/patchForce"  # On every object that a stack patches.
_NODE_GROUP_LABELS = (
    "alibabacloud.com/nodepool-id",
    "karpenter.sh/nodepool",
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
)
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeleted", "DeletionCandidate")


def draft_pools(draft: Draft, plan: Forecast, seen: Observation) -> dict[str, list[Node]]:
    nodes = [node for node in plan.nodes if node.has_gpu or node.pool or seen.advertised[node.name]]
    shared = {node.name: sharing_of(plan, node, seen.advertised[node.name]) for node in nodes}
    groups = group_by(
        sorted(nodes, key=lambda node: (node.pool is None, node.name)),
        lambda node: (node.pool, _is_grouped(node), repr(_hardware(node, shared[node.name]))),
    )
    pools: dict[str, list[Node]] = {}
    for members in groups.values():
        name = _free_name(members[0], shared[members[0].name], pools)
        pools[name] = members
        _draft_pool(draft, name, members, [shared[node.name] for node in members])
    if not pools:
        draft.put(("pools", "gpus"), {"gpu": UNKNOWN, "gpusPerNode": UNKNOWN, "nodes": [UNKNOWN]})
        draft.todo(("pools",), "no node shows a GPU in its labels or resources: `lspci` on a node tells what it has")
    return pools


def _is_grouped(node: Node) -> bool:
    """It has a pool's labels, and no stack patched them onto it: its node group did."""
    return node.pool is not None and PATCHED not in node.annotations


def _hardware(node: Node, sharing: Sharing) -> Values:
    taints = sorted(str(taint) for taint in node.taints if not taint.key.startswith(_PASSING_TAINTS))
    return {
        "gpu": _card(node.card, counts_memory=sharing.spec.get("mode") in ("vgpu", "cgpu")),
        "gpusPerNode": sharing.gpus or UNKNOWN,
        **({"sharing": sharing.spec} if sharing.spec else {}),
        **({"taints": taints} if taints else {}),
    }


def _card(card: Card | None, *, counts_memory: bool) -> Any:
    if card is None or card.name == "AMD":
        return UNKNOWN
    known = find_card(card.product)
    if known and not (counts_memory and known.memory_mib != card.memory_mib):
        return card.name if CARDS[card.name].product == card.product else card.product
    vendor = {} if card.vendor == "nvidia" else {"vendor": card.vendor}
    return {"name": card.product, "memoryMiB": card.memory_mib or UNKNOWN, **vendor}


def _free_name(node: Node, sharing: Sharing, taken: dict[str, list[Node]]) -> str:
    described = f"{node.card.name if node.card else 'gpus'}-{sharing.spec.get('mode', '')}"
    name = re.sub(r"[^a-z0-9]+", "-", (node.pool or described).lower())[:40].strip("-") or "gpus"
    choices = (name, *(f"{name[:34]}-{number}" for number in range(2, len(taken) + 2)))
    return next(choice for choice in choices if choice not in taken)


def _draft_pool(draft: Draft, name: str, members: Sequence[Node], sharing: Sequence[Sharing]) -> None:
    pool, at = _hardware(members[0], sharing[0]), ("pools", name)
    systems = {node.os or "" for node in members}
    if len(systems) == 1 and re.fullmatch(r"[a-z]+[0-9.]*", system := systems.pop()):
        pool["os"] = system
    if _is_grouped(members[0]):
        pool |= {"count": len(members), "selector": {POOL_LABEL: members[0].pool}}
    else:
        pool["nodes"] = [node.name for node in members]
        label = next((key for key in _NODE_GROUP_LABELS if key in members[0].labels), None)
        if label and not members[0].pool:
            selector = f"{{{label}: {members[0].labels[label]}}}"
            draft.todo((*at, "nodes"), f"if this group is autoscaled, write `count` and `selector: {selector}` instead")
    draft.put(at, pool)
    if UNKNOWN in (pool["gpu"], pool["gpusPerNode"]) or UNKNOWN in repr(pool["gpu"]):
        draft.todo((*at, "gpu"), "the labels do not describe the cards: see `nvidia-smi -L` or `lspci` on a node")
    for doubt in dict.fromkeys(filter(None, (one.doubt for one in sharing))):
        draft.todo((*at, "sharing"), doubt)
