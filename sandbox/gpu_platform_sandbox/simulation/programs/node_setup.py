"""The layers under every advertiser: node feature discovery, the driver, the toolkit, and their validator."""

import re

from gpu_platform_sandbox.data import version_of
from gpu_platform_sandbox.simulation.host import CrashError, NotStartedError, Process, env_of
from gpu_platform_sandbox.simulation.roles import Role

FEATURE = "feature.node.kubernetes.io"
KERNEL = "6.8.0-60-generic"
DEFAULT_SOCKET = "/run/containerd/containerd.sock"

_PCI_VENDORS = {"nvidia": "10de", "amd": "1002"}
_SOCKETS = {
    "k3s": "/run/k3s/containerd/containerd.sock",
    "rke2": "/run/k3s/containerd/containerd.sock",
    "microk8s": "/var/snap/microk8s/common/run/containerd.sock",
}


def split_os(os: str) -> tuple[str, str]:
    """("ubuntu", "24.04") for ubuntu24.04."""
    name = re.split(r"\d", os)[0]
    return name, os.removeprefix(name)


def nfd_worker(process: Process) -> None:
    name, release = split_os(process.machine.os)
    features = {"system-os_release.ID": name, "system-os_release.VERSION_ID": release, "kernel-version.full": KERNEL}
    if vendor := _PCI_VENDORS.get(process.machine.card.vendor):
        features[f"pci-{vendor}.present"] = "true"
    process.effects.features[Role.NFD_WORKER] = {f"{FEATURE}/{key}": value for key, value in features.items()}


def driver(process: Process) -> None:
    machine, version = process.machine, process.tag.partition("-")[0]
    if machine.driver:
        process.effects.labels["nvidia.com/gpu.deploy.driver"] = "pre-installed"
        return
    branch = (version_of(version) or (machine.card.first_driver,))[0]
    if not machine.card.first_driver <= branch <= (machine.card.last_driver or branch):
        raise CrashError(f"modprobe: No such device: driver {version} does not support {machine.card.product}")
    if not process.tag.endswith(machine.os) and "@" not in process.container["image"]:
        raise CrashError(f"could not resolve the kernel's headers: the image {process.tag} is not for {machine.os}")
    process.effects.driver = version or "unknown"


def toolkit(process: Process) -> None:
    if process.env("ENABLE_NRI_PLUGIN") == "true":
        return
    socket = process.env("RUNTIME_SOCKET") or process.env("CONTAINERD_SOCKET", DEFAULT_SOCKET)
    # With another socket it configures a containerd that is not the kubelet's, and reports nothing.
    if socket == _SOCKETS.get(process.machine.distribution, DEFAULT_SOCKET):
        default = process.env("CONTAINERD_SET_AS_DEFAULT") or process.env("NVIDIA_RUNTIME_SET_AS_DEFAULT", "true")
        process.effects.runtime_handler = True
        process.effects.runtime_default |= default == "true"


def validator(process: Process) -> None:
    """Its plugin step runs once, and wants the device plugin's resources even where a label keeps that plugin off."""
    steps = [env_of(step, "COMPONENT") for step in process.pod["spec"].get("initContainers", ())]
    if "plugin" in steps and not process.memory:
        advertised = (name for name, count in process.effects.resources.items() if count)
        if not any(name.startswith(("nvidia.com/gpu", "nvidia.com/mig-")) for name in advertised):
            raise NotStartedError("plugin-validation: GPU resources are not discovered by the node")
    process.memory["passed"] = True
