"""Where the DRA driver's GPU plugin runs, and the devices and classes that it publishes."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.daemons import Daemon, Program, containers_running, image_name
from gpu_platform.core.forecast import DRA_CLASS, Forecast, Offer
from gpu_platform.core.nodes import GPU_PRESENT_LABEL, NFD_LABELS, Node
from gpu_platform.core.placement import Placement, tolerations_for
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import DRA_DRIVER, OLD_DRA_DRIVER, parse_version

OPERATOR_DRIVER_ROOT = "/run/nvidia/driver"
IMAGES = {
    DRA_DRIVER.name: "registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu",
    OLD_DRA_DRIVER.name: "nvcr.io/nvidia/k8s-dra-driver-gpu",
}


def is_before_renumbering(version: str) -> bool:
    """The 25.x releases came before 0.4.0."""
    return parse_version(version)[:1] == (25,)


def dra_releases(plan: Blueprint) -> list[tuple[Release, Setting]]:
    """Each release of either chart name, with the values in effect."""
    return [(one, one.settings(_defaults(one.version))) for one in plan.releases_of(DRA_DRIVER, OLD_DRA_DRIVER)]


def _defaults(version: str) -> Values:
    labels = (*NFD_LABELS, GPU_PRESENT_LABEL)
    terms = [{"matchExpressions": [{"key": label, "operator": "In", "values": ["true"]}]} for label in labels]
    return {
        "nvidiaDriverRoot": "/",
        "resources": {"gpus": {"enabled": True}, "computeDomains": {"enabled": True}},
        "kubeletPlugin": {
            "affinity": {
                "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
            },
            "tolerations": [] if is_before_renumbering(version) else tolerations_for([]),
        },
    }


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    for release, values in dra_releases(plan):
        if values["resources.gpus.enabled"]:
            yield Daemon(
                Program.DRA_PLUGIN,
                "standalone",
                f"chart {release.chart}",
                settings=values,
                version=values["image.tag"] or release.version_setting,
                placement=Placement.of(values["kubeletPlugin"].value),
                tolerations=values["kubeletPlugin.tolerations"],
                namespace=release.namespace,
                env={"NVIDIA_DRIVER_ROOT": values["nvidiaDriverRoot"]},
                off_switch="set resources.gpus.enabled: false",
            )
    for container in containers_running(plan, *map(image_name, IMAGES.values())):
        if any("gpu-kubelet-plugin" in word for word in container.words):
            yield container.daemon(Program.DRA_PLUGIN)


def offers(plan: Forecast, node: Node, plugin: Daemon) -> list[Offer] | None:
    if node.gpus is None:
        return None
    if node.card and node.card.unified_memory and is_before_renumbering(plugin.version.text):
        return []
    return [Offer(DRA_CLASS, node.gpus, "dra", plugin)]
