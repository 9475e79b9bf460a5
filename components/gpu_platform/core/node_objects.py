"""Between our Node and the Kubernetes object, whose labels are the only record of the hardware."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gpu_platform.core.catalogue import Card, bare_product, find_card, other_card
from gpu_platform.core.mig import most_instances
from gpu_platform.core.nodes import DEFAULT_HOST_RESERVE_GIB, GPU_RESOURCE, Node, Taint
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values, YamlMap, as_int, as_list, as_text, dig, text_map

PRODUCT_LABEL = "nvidia.com/gpu.product"
COUNT_LABEL = "nvidia.com/gpu.count"
MEMORY_LABEL = "nvidia.com/gpu.memory"
_AMD_PRODUCT_LABEL = "amd.com/gpu.product-name"
_MOST_CARDS = 1024  # A count above this is not believed.
_OS_RELEASE = "feature.node.kubernetes.io/system-os_release."
_OS_IMAGES = {
    "Container-Optimized": "cos",
    "Ubuntu": "ubuntu",
    "Debian": "debian",
    "Red Hat": "rhel",
    "Rocky": "rocky",
    "Amazon": "amzn",
}

# What a rendered node list must carry that no real label does.
_GROUP = "gpu-platform/group-size"
_CARDS = "gpu-platform/cards"
_RESERVE = "gpu-platform/host-reserve-gib"


def node_from_object(body: Values, source: Source) -> Node:
    raw_labels = dig(body, "metadata", "labels")
    labels, annotations = text_map(raw_labels), text_map(dig(body, "metadata", "annotations"))
    allocatable = text_map(dig(body, "status", "allocatable") or dig(body, "status", "capacity"))
    info = text_map(dig(body, "status", "nodeInfo"))
    card = _card(labels, allocatable)
    cards = as_int(annotations.get(_CARDS)) or _physical_cards(card, labels, allocatable)
    reserve = as_int(annotations.get(_RESERVE))
    return Node(
        name=as_text(dig(body, "metadata", "name")),
        source=source,
        labels=labels,
        card=card,
        gpus=cards if 0 < cards <= _MOST_CARDS else None,
        taints=tuple(_taint(taint) for taint in as_list(dig(body, "spec", "taints"))),
        annotations=annotations,
        allocatable=allocatable,
        count=0 if annotations.get(_GROUP) == "0" else 1,
        autoscaled=_GROUP in annotations,
        os=_operating_system(labels, info.get("osImage", "")),
        runtime=info.get("containerRuntimeVersion"),
        kubelet=info.get("kubeletVersion"),
        host_reserve_gib=DEFAULT_HOST_RESERVE_GIB if reserve is None else reserve,
        label_sources=raw_labels.lines if isinstance(raw_labels, YamlMap) else None,
    )


def node_to_objects(node: Node) -> Iterator[Values]:
    """The node as `kubectl get nodes` would list it. An empty group gives one entry that counts for nothing."""
    annotations = {**node.annotations, _CARDS: str(node.gpus)}
    if node.autoscaled:
        annotations[_GROUP] = str(node.count)
    if node.card and node.card.unified_memory:
        annotations[_RESERVE] = str(node.host_reserve_gib)
    labels = {**_hardware_labels(node), **node.labels}
    numbers = range(1, max(node.count, 1) + 1)
    for name in [f"{node.pool}-{number}" for number in numbers] if node.autoscaled else [node.name]:
        yield {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": labels, "annotations": annotations},
            "spec": {"taints": [taint._asdict() for taint in node.taints]} if node.taints else {},
        }


def _hardware_labels(node: Node) -> dict[str, str]:
    labels: dict[str, str] = {}
    if release := re.fullmatch(r"([a-z]+)([0-9.]*)", node.os or ""):
        labels |= {f"{_OS_RELEASE}ID": release[1], f"{_OS_RELEASE}VERSION_ID": release[2]}
    if node.card is None:
        return labels
    if node.card.vendor == "amd":
        return labels | {_AMD_PRODUCT_LABEL: node.card.product}
    memory = {} if node.card.unified_memory else {MEMORY_LABEL: str(node.card.memory_mib)}
    return labels | {PRODUCT_LABEL: node.card.product, COUNT_LABEL: str(node.gpus)} | memory


def _taint(taint: Any) -> Taint:
    return Taint(*(as_text(dig(taint, key)) for key in Taint._fields))


def _card(labels: Mapping[str, str], allocatable: Mapping[str, str]) -> Card | None:
    if _AMD_PRODUCT_LABEL in labels or as_int(allocatable.get("amd.com/gpu")):
        name = labels.get(_AMD_PRODUCT_LABEL, "AMD")
        return find_card(name) or other_card(name, None, vendor="amd")
    product = labels.get(PRODUCT_LABEL) or labels.get("aliyun.accelerator/nvidia_name")
    if not product:
        return None
    stated = labels.get(MEMORY_LABEL) or labels.get("aliyun.accelerator/nvidia_mem", "").removesuffix("MiB")
    # Under the single strategy the memory label describes one MIG instance.
    memory = None if "-MIG-" in product else as_int(stated)
    if card := find_card(product):
        return card._replace(memory_mib=memory) if memory and not card.unified_memory else card
    card = other_card(bare_product(product), memory, labels.get("nvidia.com/gpu.family"))
    major, minor = (as_int(labels.get(f"nvidia.com/gpu.compute.{part}")) for part in ("major", "minor"))
    return card._replace(
        compute=(major, minor or 0) if major else None,
        mig={} if labels.get("nvidia.com/mig.capable") == "false" else None,
    )


def _physical_cards(card: Card | None, labels: Mapping[str, str], allocatable: Mapping[str, str]) -> int:
    count = as_int(labels.get(COUNT_LABEL)) or as_int(labels.get("aliyun.accelerator/nvidia_count"))
    if not count:
        advertised = as_int(allocatable.get(GPU_RESOURCE)) or as_int(allocatable.get("amd.com/gpu")) or 0
        count = advertised // max(as_int(labels.get("nvidia.com/gpu.replicas")) or 1, 1)
    # Under the single strategy the count is one of MIG instances.
    profile = labels.get(PRODUCT_LABEL, "").removesuffix("-SHARED").partition("-MIG-")[2]
    if card and card.mig and profile in card.mig:
        count = -(-count // most_instances(card.mig, profile))
    return count


def _operating_system(labels: Mapping[str, str], image: str) -> str | None:
    if name := labels.get(f"{_OS_RELEASE}ID"):
        return name + labels.get(f"{_OS_RELEASE}VERSION_ID", "")
    if not image.strip():
        return None
    name = next((name for start, name in _OS_IMAGES.items() if image.startswith(start)), image.split()[0].lower())
    version = re.search(r"[0-9]+(\.[0-9]+)?", image)
    return ("rhcos" if "CoreOS" in image and name == "rhel" else name) + (version[0] if version else "")
