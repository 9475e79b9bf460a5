"""Plays the administrator and the autoscaler: joins machines to the cluster, and labels node groups."""

from gpu_platform_sandbox.data import Obj
from gpu_platform_sandbox.hardware.machines import Machine
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.distributions import distribution_labels, kubelet_version
from gpu_platform_sandbox.simulation.host import Host
from gpu_platform_sandbox.simulation.pod_status import timestamp
from gpu_platform_sandbox.simulation.programs.node_setup import KERNEL, split_os

GroupLabels = dict[str, dict[str, str]]


class Fleet:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._group_labels: dict[str, dict[str, str]] = {}
        self.hosts: dict[str, Host] = {}

    def update(self, machines: tuple[Machine, ...], groups: GroupLabels, named: bool) -> None:
        """Node groups follow the stack file. Named machines join only when `named` is set, and never leave."""
        wanted = {machine.name: machine for machine in machines}
        for name, host in self.hosts.copy().items():
            new = wanted.get(name)
            if host.machine.group and (new is None or (new.card, new.gpus) != (host.machine.card, host.machine.gpus)):
                self._remove(name)
        for machine in machines:
            if machine.name not in self.hosts and (named or machine.group):
                self._join(machine, machine.labels | groups.get(machine.group or "", {}))
            elif machine.group:
                self._label(machine.name, machine.labels | groups.get(machine.group, {}))

    def _join(self, machine: Machine, group_labels: dict[str, str]) -> None:
        self._cluster.create(kinds.NODE, node_object(machine), "kubelet")
        self.hosts[machine.name] = Host.booted(machine)
        self._label(machine.name, group_labels)

    def _label(self, name: str, labels: dict[str, str]) -> None:
        if self._group_labels.get(name, {}) != labels and self._cluster.get(kinds.NODE, name):
            self._cluster.apply(kinds.NODE, kinds.NODE.new(name, metadata={"labels": labels}), "node-group")
            self._group_labels[name] = labels

    def _remove(self, name: str) -> None:
        if node := self._cluster.get(kinds.NODE, name):
            self._cluster.delete(kinds.NODE, node)
        for pod in self._cluster.pods_on(name):
            self._cluster.delete(kinds.POD, pod)
        if devices := self._cluster.get(kinds.RESOURCE_SLICE, f"{name}-gpu.nvidia.com"):
            self._cluster.delete(kinds.RESOURCE_SLICE, devices)
        del self.hosts[name]
        self._group_labels.pop(name, None)


def node_object(machine: Machine) -> Obj:
    """The Node has no address, so that the API server never tries to reach a kubelet."""
    labels = {"kubernetes.io/hostname": machine.name[:63], "kubernetes.io/os": "linux"}
    labels |= {"kubernetes.io/arch": machine.arch} | distribution_labels(machine)
    capacity = {"cpu": str(machine.cpus), "memory": f"{machine.memory_gib}Gi", "pods": "250"}
    capacity["ephemeral-storage"] = "2Ti"
    os, release = split_os(machine.os)
    conditions = {"MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False", "Ready": "True"}
    status = {
        "capacity": capacity,
        "allocatable": capacity,
        "conditions": [
            {"type": name, "status": value, "reason": "Simulated", "lastTransitionTime": timestamp()}
            for name, value in conditions.items()
        ],
        "nodeInfo": {
            "architecture": machine.arch,
            "operatingSystem": "linux",
            "osImage": f"{os.title()} {release}",
            "kernelVersion": KERNEL,
            "kubeletVersion": kubelet_version(machine.distribution),
            "containerRuntimeVersion": "containerd://2.1.5",
        },
    }
    return kinds.NODE.new(machine.name, "", {"labels": labels}, spec={"taints": list(machine.taints)}, status=status)
