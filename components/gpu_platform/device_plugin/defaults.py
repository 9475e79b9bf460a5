"""What the plugins' charts do when a value is left alone."""

from functools import cache

from gpu_platform.core.nodes import GPU_PRESENT_LABEL, GPU_RESOURCE, NFD_LABELS
from gpu_platform.core.placement import tolerations_for
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import older

NVIDIA_IMAGE = "nvcr.io/nvidia/k8s-device-plugin"
OLD_GFD_IMAGE = "nvcr.io/nvidia/gpu-feature-discovery"
AMD_IMAGE = "docker.io/rocm/k8s-device-plugin"
AMD_NFD_LABEL = "feature.node.kubernetes.io/pci-0300_1002.present"
CRITICAL_ADDONS = {"key": "CriticalAddonsOnly", "operator": "Exists"}

_ON_NVIDIA_NODES = {
    "nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [
                {"matchExpressions": [{"key": label, "operator": "In", "values": [value]}]}
                for label, value in (
                    (NFD_LABELS[0], "true"),
                    ("feature.node.kubernetes.io/cpu-model.vendor_id", "NVIDIA"),
                    (GPU_PRESENT_LABEL, "true"),
                )
            ]
        }
    }
}

AMD_DEFAULTS: Values = {
    "tolerations": [CRITICAL_ADDONS],
    "node_selector": {AMD_NFD_LABEL: "true", "kubernetes.io/arch": "amd64"},
}


def gfd_is_a_subchart(version: str) -> bool:
    """Until 0.15 feature discovery had its own image and affinity, and the plugin had neither affinity nor switch."""
    return older(version, "0.15")


@cache
def nvidia_defaults(version: str) -> Values:
    placement = (
        {"gfd": {"affinity": _ON_NVIDIA_NODES}} if gfd_is_a_subchart(version) else {"affinity": _ON_NVIDIA_NODES}
    )
    worker_tolerations = [
        {"key": "node-role.kubernetes.io/master", "operator": "Equal", "value": "", "effect": "NoSchedule"},
        {"key": GPU_RESOURCE, "operator": "Equal", "value": "present", "effect": "NoSchedule"},
    ]
    return {
        "config": {"fallbackStrategies": ["named", "single"]},
        "devicePlugin": {"enabled": True},
        "tolerations": [CRITICAL_ADDONS, *tolerations_for([])],
        "nfd": {"worker": {"tolerations": worker_tolerations}},
        **placement,
    }
