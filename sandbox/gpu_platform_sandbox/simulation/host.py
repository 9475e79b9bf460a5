"""The state of one simulated machine, and what a program that runs on it can see."""

import itertools
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Self

from gpu_platform_sandbox.data import DOMAIN, Obj, dig, labels_of, namespace_of, version_of
from gpu_platform_sandbox.hardware.machines import Machine
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cache
from gpu_platform_sandbox.simulation.roles import Role, command_line

LOST_GPUS = f"{DOMAIN}/lost-gpus"


class NotStartedError(Exception):
    """The pod is held back before its containers start."""

    def __init__(self, message: str, reason: str = "PodInitializing") -> None:
        super().__init__(message)
        self.reason = reason


class CrashError(Exception):
    """The program exits with this message."""


@dataclass
class Host:
    """What outlives a pod."""

    machine: Machine
    mig: dict[int, list[str]] = field(default_factory=dict)  # the instances on each card that has MIG on
    loaded_driver: str | None = None
    features: dict[Role, dict[str, str]] = field(default_factory=dict)  # labels that NFD has published
    published: set[str] = field(default_factory=set)
    resources: set[str] = field(default_factory=set)  # the kubelet keeps listing a resource, at 0, once it has seen it
    started: dict[str, float] = field(default_factory=dict)  # by pod
    memory: dict[tuple[str, Role], Obj] = field(default_factory=dict)  # what each running program has read
    processes: list[tuple[Role, "Process"]] = field(default_factory=list)
    stuck: bool = False

    @classmethod
    def booted(cls, machine: Machine) -> Self:
        return cls(machine, {index: list(machine.partitions) for index in range(machine.gpus) if machine.partitions})


@dataclass
class Effects:
    """What the programs that run on a machine now add up to."""

    driver: str | None = None
    runtime_handler: bool = False
    runtime_default: bool = False
    running: set[Role] = field(default_factory=set)
    resources: dict[str, int] = field(default_factory=dict)
    single_unit: set[str] = field(default_factory=set)  # resources of which a container may ask for only one
    devices: list[Obj] = field(default_factory=list)
    features: dict[Role, dict[str, str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)


@dataclass
class Process:
    cluster: Cache
    host: Host
    node: Obj
    effects: Effects
    pod: Obj
    container: Obj
    memory: Obj

    @property
    def machine(self) -> Machine:
        return self.host.machine

    @property
    def gpus(self) -> int:
        lost = dig(self.node, "metadata", "annotations", LOST_GPUS, default="")
        return max(0, self.machine.gpus - (int(lost) if lost.isdecimal() else 0))

    @property
    def tag(self) -> str:
        return str(self.container["image"].partition("@")[0].rpartition("/")[2].partition(":")[2])

    def older_than(self, *version: int) -> bool:
        return () < version_of(self.tag) < version

    def label(self, key: str) -> str:
        return labels_of(self.node).get(key, "")

    def env(self, name: str, default: str = "") -> str:
        return env_of(self.container, name, default)

    def flag(self, *names: str) -> str:
        words = " ".join(command_line(self.container)).replace("=", " ").split()
        return next((value for name, value in itertools.pairwise(words) if name in names), "")

    def config_map(self, name: str, namespace: str = "") -> dict[str, str] | None:
        found = self.cluster.get(kinds.CONFIG_MAP, name, namespace or namespace_of(self.pod))
        return None if found is None else found.get("data") or {}

    def files(self) -> dict[str, str]:
        """The files that ConfigMaps put into this container, by path."""
        volumes = {volume["name"]: volume.get("configMap") for volume in self.pod["spec"].get("volumes", ())}
        files = {}
        for mount in self.container.get("volumeMounts", ()):
            if source := volumes.get(mount["name"]):
                data = self.config_map(source["name"]) or {}
                items = source.get("items") or [{"key": key, "path": key} for key in data]
                for item in (item for item in items if item["key"] in data):
                    if mount.get("subPath") in (None, item["path"]):
                        path = PurePosixPath(mount["mountPath"], "" if mount.get("subPath") else item["path"])
                        files[str(path)] = data[item["key"]]
        return files

    def load_nvml(self) -> None:
        """NVIDIA's libraries reach a container only through NVIDIA's runtime."""
        injected = self.pod["spec"].get("runtimeClassName") or self.effects.runtime_default
        by_nri = any("nvidia.cdi.k8s.io" in key for key in dig(self.pod, "metadata", "annotations", default={}))
        if self.machine.card.vendor != "nvidia" or not self.effects.driver or not (injected or by_nri):
            raise CrashError("failed to initialize NVML: ERROR_LIBRARY_NOT_FOUND")


def env_of(container: Obj, name: str, default: str = "") -> str:
    return str({item["name"]: item.get("value") for item in container.get("env", ())}.get(name) or default)
