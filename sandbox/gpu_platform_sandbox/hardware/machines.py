"""A cluster as it is before the stack is applied."""

import uuid
from dataclasses import dataclass, field

from gpu_platform_sandbox.data import Obj
from gpu_platform_sandbox.hardware.cards import Card

NO_CARD = Card("", 0, vendor="")


@dataclass(frozen=True)
class Machine:
    name: str
    distribution: str = "kubeadm"
    card: Card = NO_CARD
    gpus: int = 0
    os: str = "ubuntu24.04"
    driver: str | None = None  # the version that the host or the cloud installed
    runtime_handler: bool = False  # the container runtime already knows `nvidia`
    runtime_default: bool = False
    partitions: tuple[str, ...] = ()  # the MIG instances that the host cuts each card into at boot
    group: str | None = None  # the pool, when an autoscaler made this machine
    control_plane: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    taints: tuple[Obj, ...] = ()

    @property
    def unified_memory(self) -> bool:
        return self.card.memory_mib is None

    @property
    def arch(self) -> str:
        return "arm64" if self.unified_memory else "amd64"

    @property
    def memory_gib(self) -> int:
        return 120 if self.unified_memory else max(128, 256 * self.gpus)

    @property
    def cpus(self) -> int:
        return 20 if self.unified_memory else max(32, 24 * self.gpus)

    def gpu_uuid(self, index: int) -> str:
        return f"GPU-{uuid.uuid5(uuid.NAMESPACE_DNS, f'{index}.{self.name}')}"


@dataclass(frozen=True)
class Site:
    context: str
    kubernetes: str
    distribution: str
    machines: tuple[Machine, ...]
    chart_versions: dict[str, str] = field(default_factory=dict)
