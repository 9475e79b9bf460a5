"""The vGPU device plugin, on the vGPU pools only. Upstream's names and selector let an install be adopted."""

import json
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.nodes import SHARING_LABEL
from gpu_platform.core.objects import OUR_LABELS, kube_object
from gpu_platform.core.rbac import ClusterAccess, allow, cluster_access
from gpu_platform.core.site import Site
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values, content_hash
from gpu_platform.core.versions import older
from gpu_platform.core.yaml_io import dump
from gpu_platform.vgpu.device_list import safe_factor
from gpu_platform.vgpu.effect import (
    CORES,
    DEVICE_CONFIG,
    DEVICE_CONFIG_KEY,
    FIRST_TO_READ_CONFIG,
    IMAGE,
    MEMORY,
    NUMBER,
)
from gpu_platform.vgpu.spec import VgpuSpec

NAME = "volcano-device-plugin"
NAMESPACE = "kube-system"
POD_LABELS = {"name": NAME}
METRICS_PORT = {"name": "metrics", "containerPort": 9394}
_NODE_CONFIG = "volcano-vgpu-node-config"
_HOOK_PATH = "/usr/local/vgpu"
_SOCKETS = "/var/lib/kubelet/device-plugins"
_RIGHTS = [
    allow("", ["nodes", "pods"], ["get", "list", "watch", "update", "patch"]),
    allow("", ["nodes/status"], ["patch"]),
    allow("", ["configmaps"], ["get", "list", "watch", "create", "update"]),
]


class VgpuPlan(NamedTuple):
    factor: int
    device_config: KubeObject
    node_config: KubeObject
    access: ClusterAccess
    daemon_set: KubeObject


def plan_vgpu(spec: VgpuSpec, site: Site) -> VgpuPlan | None:
    pools = site.nvidia_pools("vgpu")
    if not pools:
        return None
    at = site.at("pools", next(iter(pools)), "sharing")
    factor = spec.memory_factor or derived_factor(site)
    pinned_at = site.at("vgpu", "memoryFactor") if spec.memory_factor else at
    device_config = _config_map(DEVICE_CONFIG, {DEVICE_CONFIG_KEY: dump(_device_config(spec, factor))}, pinned_at)
    node_config = _config_map(_NODE_CONFIG, {"config.json": json.dumps({"nodeconfig": []})}, at)
    template = {
        "metadata": {
            "labels": {**POD_LABELS, **OUR_LABELS},
            # The ConfigMap's name is fixed, and the plugin reads it once.
            "annotations": {"gpu-platform/config-hash": content_hash(device_config.body["data"])},
        },
        "spec": _pod(spec, site, factor),
    }
    daemon_set = kube_object(
        "apps/v1",
        "DaemonSet",
        NAME,
        at=at,
        namespace=NAMESPACE,
        # Its pods fail until the driver is built, which can outlast Pulumi's wait. We wait for the GPUs themselves.
        annotations={"pulumi.com/skipAwait": "true"},
        spec={"selector": {"matchLabels": POD_LABELS}, "template": template},
    )
    return VgpuPlan(factor, device_config, node_config, cluster_access(NAME, NAMESPACE, _RIGHTS, at=at), daemon_set)


def derived_factor(site: Site) -> int:
    """There is one factor per cluster, so the node with the most GPU memory sets it."""
    pools = site.nvidia_pools("vgpu").values()
    return max(safe_factor(pool.gpus_per_node, pool.card.memory_mib or 1) for pool in pools)


def _config_map(name: str, data: Values, at: Source) -> KubeObject:
    return kube_object("v1", "ConfigMap", name, at=at, namespace=NAMESPACE, data=data)


def _device_config(spec: VgpuSpec, factor: int) -> Values:
    """Complete, because the plugin has no default for what is left out."""
    return {
        "nvidia": {
            "resourceCountName": NUMBER,
            "resourceMemoryName": MEMORY,
            "resourceMemoryPercentageName": f"{MEMORY}-percentage",
            "resourceCoreName": CORES,
            "defaultGPUNum": 1,
            "deviceSplitCount": spec.split_count,
            "deviceMemoryScaling": 1,
            "deviceCoreScaling": 1,
            "gpuMemoryFactor": factor,
        }
    }


def _pod(spec: VgpuSpec, site: Site, factor: int) -> Values:
    image = site.image(f"docker.io/projecthami/{IMAGE}:v{spec.version.removeprefix('v')}")
    plugin = _container(NAME, image, _HOOK_PATH) | {
        "lifecycle": {
            "postStart": {"exec": {"command": ["/bin/sh", "-c", f"cp -f /k8s-vgpu/lib/nvidia/* {_HOOK_PATH}/"]}}
        },
        "volumeMounts": _mounts(deviceconfig="/config", lib=_HOOK_PATH, hosttmp="/tmp", **{"device-plugin": _SOCKETS}),
    }
    is_old = older(spec.version, FIRST_TO_READ_CONFIG)
    if is_old:
        plugin["args"] = [f"--device-split-count={spec.split_count}", f"--gpu-memory-factor={factor}"]
    # The monitor reads $HOOK_PATH/containers, which must be where this version of the plugin writes.
    monitor = _container("monitor", image, "/tmp/vgpu" if is_old else f"{_HOOK_PATH}/vgpu") | {
        "command": ["volcano-vgpu-monitor"],
        "ports": [METRICS_PORT],
        "volumeMounts": _mounts(lib=_HOOK_PATH, hosttmp="/tmp", sysinfo="/sysinfo", hostvar="/hostvar"),
    }
    return {
        "nodeSelector": {SHARING_LABEL: "vgpu"},
        "tolerations": site.tolerations(site.nvidia_pools("vgpu").values()),
        "priorityClassName": "system-node-critical",
        "serviceAccountName": NAME,
        # k3s ships this class, and keeps runc as its default runtime.
        **({"runtimeClassName": "nvidia"} if site.distribution == "k3s" else {}),
        **({"imagePullSecrets": site.pull_secrets} if site.pull_secrets else {}),
        "containers": [plugin, monitor],
        "volumes": [
            {"name": "deviceconfig", "configMap": {"name": _NODE_CONFIG}},
            _host_folder("device-plugin", _SOCKETS, "Directory"),
            _host_folder("lib", _HOOK_PATH, "DirectoryOrCreate"),
            _host_folder("hosttmp", "/tmp", "DirectoryOrCreate"),
            _host_folder("sysinfo", "/sys", "Directory"),
            _host_folder("hostvar", "/var", "Directory"),
        ],
    }


def _container(name: str, image: str, hook_path: str) -> Values:
    variables = {
        "HOOK_PATH": hook_path,
        "NVIDIA_VISIBLE_DEVICES": "all",
        "NVIDIA_MIG_MONITOR_DEVICES": "all",
        "NVIDIA_DRIVER_CAPABILITIES": "utility",
    }
    node_name = {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    return {
        "name": name,
        "image": image,
        "env": [node_name, *({"name": key, "value": value} for key, value in variables.items())],
        "securityContext": {"privileged": True},
    }


def _mounts(**paths: str) -> list[Values]:
    return [{"name": name, "mountPath": path} for name, path in paths.items()]


def _host_folder(name: str, path: str, kind: str) -> Values:
    return {"name": name, "hostPath": {"path": path, "type": kind}}
