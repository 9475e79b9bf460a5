"""Tells which program a container would run. Commands and names come first, since a mirror may rename the image."""

from enum import StrEnum, auto

from gpu_platform_sandbox.data import Obj


class Role(StrEnum):
    """In the order in which programs on one node depend on each other."""

    NFD_WORKER = auto()
    DRIVER = auto()
    TOOLKIT = auto()
    MIG_MANAGER = auto()
    FEATURE_DISCOVERY = auto()
    MPS_DAEMON = auto()
    DEVICE_PLUGIN = auto()
    DRA_PLUGIN = auto()
    VGPU_PLUGIN = auto()
    VGPU_MONITOR = auto()
    AMD_PLUGIN = auto()
    AMD_LABELLER = auto()
    ACK_PLUGIN = auto()
    ACK_SHARE_PLUGIN = auto()
    VALIDATOR = auto()
    ACK_EXPORTER = auto()
    DCGM_EXPORTER = auto()
    NODE_EXPORTER = auto()
    KUBE_STATE_METRICS = auto()
    NFD_MASTER = auto()
    NFD_PRUNE = auto()
    OPERATOR = auto()
    VOLCANO_SCHEDULER = auto()
    VOLCANO_CONTROLLERS = auto()
    VOLCANO_ADMISSION = auto()
    NFS_PROVISIONER = auto()


_BY_COMMAND = {
    "config-manager": None,
    "nfd-worker": Role.NFD_WORKER,
    "nfd-master": Role.NFD_MASTER,
    "nvidia-device-plugin": Role.DEVICE_PLUGIN,
    "gpu-feature-discovery": Role.FEATURE_DISCOVERY,
    "mps-control-daemon": Role.MPS_DAEMON,
    "gpu-kubelet-plugin": Role.DRA_PLUGIN,
    "volcano-vgpu-device-plugin": Role.VGPU_PLUGIN,
    "volcano-vgpu-monitor": Role.VGPU_MONITOR,
}
_BY_NAME = {
    "gpu-operator": Role.OPERATOR,
    "nvidia-driver-ctr": Role.DRIVER,
    "nvidia-container-toolkit-ctr": Role.TOOLKIT,
    "nvidia-operator-validator": Role.VALIDATOR,
    "nvidia-mig-manager": Role.MIG_MANAGER,
    "nvidia-dcgm-exporter": Role.DCGM_EXPORTER,
    "amd-gpu-dp-cntr": Role.AMD_PLUGIN,
    "amd-gpu-lr-cntr": Role.AMD_LABELLER,
    "ack-nvidia-device-plugin": Role.ACK_PLUGIN,
    "gpushare-device-plugin": Role.ACK_SHARE_PLUGIN,
    "node-gpu-exporter": Role.ACK_EXPORTER,
    "node-exporter": Role.NODE_EXPORTER,
    "kube-state-metrics": Role.KUBE_STATE_METRICS,
    "volcano-scheduler": Role.VOLCANO_SCHEDULER,
    "volcano-controllers": Role.VOLCANO_CONTROLLERS,
    "nfs-subdir-external-provisioner": Role.NFS_PROVISIONER,
}
_BY_IMAGE = {
    "k8s-device-plugin": Role.DEVICE_PLUGIN,
    "dcgm-exporter": Role.DCGM_EXPORTER,
    "volcano-vgpu-device-plugin": Role.VGPU_PLUGIN,
}


def command_line(container: Obj) -> list[str]:
    return [*container.get("command", ()), *container.get("args", ())]


def role_of(container: Obj) -> Role | None:
    words = " ".join(command_line(container)).split()
    if "-prune" in words:
        return Role.NFD_PRUNE
    for word in words:
        if (program := word.rpartition("/")[2]) in _BY_COMMAND and not word.startswith("-"):
            return _BY_COMMAND[program]
        if word.startswith("--enabled-admission="):
            return Role.VOLCANO_ADMISSION
    image = container.get("image", "")
    repository = image.partition("@")[0].rpartition("/")[2].partition(":")[0]
    if "rocm/k8s-device-plugin" in image:
        return Role.AMD_LABELLER if "labeller" in image else Role.AMD_PLUGIN
    return _BY_NAME.get(container["name"]) or _BY_IMAGE.get(repository)


def roles_of(pod: Obj) -> dict[Role, Obj]:
    """The containers of a pod that the simulation knows, by role."""
    return {role: container for container in pod["spec"]["containers"] if (role := role_of(container))}
