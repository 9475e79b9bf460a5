"""What each distribution of Kubernetes puts on a cluster before its user installs anything."""

from collections.abc import Iterator

from gpu_platform_sandbox.data import Obj
from gpu_platform_sandbox.hardware.machines import Machine
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Kind
from gpu_platform_sandbox.simulation.crds import definition
from gpu_platform_sandbox.simulation.programs.others import ACK_MODE
from gpu_platform_sandbox.toolchain import KUBERNETES

_SUFFIXES = {"k3s": "+k3s1", "rke2": "+rke2r1", "ack": "-aliyun.1"}
_ARMS = "arms-prom"


def kubelet_version(distribution: str) -> str:
    return f"v{KUBERNETES}{_SUFFIXES.get(distribution, '')}"


def distribution_labels(machine: Machine) -> dict[str, str]:
    labels = {}
    if machine.control_plane:
        labels["node-role.kubernetes.io/control-plane"] = "true" if machine.distribution in ("k3s", "rke2") else ""
    if machine.distribution in ("k3s", "rke2"):
        labels["node.kubernetes.io/instance-type"] = machine.distribution
    if machine.distribution == "microk8s":
        labels["microk8s.io/cluster"] = "true"
    if machine.distribution == "ack":
        labels["alibabacloud.com/nodepool-id"] = f"np-{machine.group or 'default'}"
    if machine.distribution == "ack" and machine.card.vendor == "nvidia":
        labels |= {
            "aliyun.accelerator/nvidia_name": machine.card.label,
            "aliyun.accelerator/nvidia_count": str(machine.gpus),
            "aliyun.accelerator/nvidia_mem": f"{machine.card.memory_mib}MiB",
            ACK_MODE: "default",
        }
    return labels


def preinstalled(distribution: str) -> Iterator[tuple[Kind, Obj]]:
    yield kinds.CRD, definition(kinds.STAND_IN, "Cluster")
    if distribution in ("k3s", "rke2"):
        yield kinds.RUNTIME_CLASS, kinds.RUNTIME_CLASS.new("nvidia", handler="nvidia")
    if distribution == "ack":
        yield from ((kinds.CRD, definition(kind)) for kind in kinds.MONITORS)
        yield kinds.NAMESPACE, kinds.NAMESPACE.new(_ARMS)
        yield from _ack_workloads()


def _ack_workloads() -> Iterator[tuple[Kind, Obj]]:
    anywhere = [{"operator": "Exists"}]
    shared = {"key": ACK_MODE, "operator": "In", "values": ["cgpu", "mps", "share", "core_mem", "topology"]}
    has_gpu = {"key": "aliyun.accelerator/nvidia_name", "operator": "Exists"}
    plugin = "ack-nvidia-device-plugin"
    yield _workload(plugin, "kube-system", plugin, nodeSelector={ACK_MODE: "default"}, tolerations=anywhere)
    yield _workload(
        "gpushare-device-plugin-ds", "kube-system", "gpushare-device-plugin", affinity=_on(shared), tolerations=anywhere
    )
    # ACK's exporter tolerates no custom taint.
    gpu_taint = [{"key": "nvidia.com/gpu", "operator": "Exists"}]
    exporter = "ack-prometheus-gpu-exporter"
    yield _workload(exporter, _ARMS, "node-gpu-exporter", 9445, affinity=_on(has_gpu), tolerations=gpu_taint)
    yield _workload("node-exporter", _ARMS, "node-exporter", 9100, tolerations=anywhere)
    yield _workload("kube-state-metrics", _ARMS, "kube-state-metrics", 8080, kind=kinds.DEPLOYMENT)


def _on(requirement: Obj) -> Obj:
    terms = {"nodeSelectorTerms": [{"matchExpressions": [requirement]}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}


def _workload(
    name: str, namespace: str, program: str, port: int = 0, kind: Kind = kinds.DAEMON_SET, **placement: object
) -> tuple[Kind, Obj]:
    ports = [{"name": "metrics", "containerPort": port}] if port else []
    container = {
        "name": program,
        "image": f"registry-cn-hangzhou.ack.aliyuncs.com/acs/{name}:simulated",
        "ports": ports,
    }
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], **placement}}
    return kind, kind.new(name, namespace, spec={"selector": {"matchLabels": {"app": name}}, "template": template})
