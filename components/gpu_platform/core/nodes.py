"""A node, or a group of identical ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gpu_platform.core.catalogue import Card
from gpu_platform.core.source import Source

POOL_LABEL = "gpu-platform/pool"
SHARING_LABEL = "gpu-platform/sharing"
HOSTNAME_LABEL = "kubernetes.io/hostname"
GPU_PRESENT_LABEL = "nvidia.com/gpu.present"
NFD_LABELS = tuple(f"feature.node.kubernetes.io/pci-{device}.present" for device in ("10de", "0300_10de", "0302_10de"))
# Without a MIG manager the host cuts the cards. This annotation of a planned node says how: "1g.10gb=7".
HOST_MIG_LAYOUT = "gpu-platform/host-mig-layout"
GPU_RESOURCE = "nvidia.com/gpu"
HOST_RESOURCES = ("cpu", "memory")
DRA_NODE_LABEL = "nvidia.com/dra-kubelet-plugin"
CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane"
DEFAULT_HOST_RESERVE_GIB = 16


class Taint(NamedTuple):
    key: str
    value: str = ""
    effect: str = "NoSchedule"

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"

    def toleration(self) -> dict[str, str]:
        return {"key": self.key, "operator": "Exists", "effect": self.effect}


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    source: Source
    labels: Mapping[str, str]
    card: Card | None = None
    gpus: int | None = None  # Physical cards.
    taints: tuple[Taint, ...] = ()
    annotations: Mapping[str, str] = field(default_factory=dict)
    allocatable: Mapping[str, str] = field(default_factory=dict)  # As observed; empty for a node of a stack file.
    count: int = 1  # An autoscaled pool is one Node that stands for this many, which may be none.
    autoscaled: bool = False
    os: str | None = None  # As driver images spell it: ubuntu22.04.
    runtime: str | None = None  # containerd://2.1.5
    kubelet: str | None = None
    host_reserve_gib: int = DEFAULT_HOST_RESERVE_GIB
    label_sources: Mapping[str, int] | None = None  # The line behind each label.

    @property
    def pool(self) -> str | None:
        return self.labels.get(POOL_LABEL)

    @property
    def title(self) -> str:
        """How a message names it. Findings that differ only in this are reported once."""
        return f"pool {self.pool}" if self.pool else f"node {self.name}"

    @property
    def has_nvidia_gpu(self) -> bool:
        if self.card:
            return self.card.vendor == "nvidia"
        return bool(self.gpus) or any(self.labels.get(label) == "true" for label in (GPU_PRESENT_LABEL, *NFD_LABELS))

    @property
    def has_gpu(self) -> bool:
        return self.card is not None or self.has_nvidia_gpu

    def source_of(self, label: str) -> Source:
        return Source(self.source.file, (self.label_sources or {}).get(label, self.source.line))
