"""What goes wrong after a pod is placed: its runtime class, and an image that does not suit the card."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from gpu_platform.core.blueprint import once_per_plan
from gpu_platform.core.catalogue import Card
from gpu_platform.core.daemons import Daemon, Program, image_name, image_tag
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.tree import as_text, dig
from gpu_platform.core.versions import at_least, older
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.review.fit.demand import Demand
from gpu_platform.review.fit.node_index import NodeSet
from gpu_platform.review.fit.obstacles import Cause, Obstacle
from gpu_platform.review.fit.supply import supplies_of
from gpu_platform.review.fit.workloads import Workload
from gpu_platform.review.runtime_rules import nvidia_is_default

_SHIP_THE_CLASS = ("k3s", "rke2")
# By major compute capability: the first CUDA that has its kernels, and the first monthly NGC framework image.
_FIRST_SUPPORT = {8: ("11.0", "20.06"), 9: ("11.8", "22.09"), 10: ("12.8", "25.01"), 12: ("12.8", "25.01")}
_MONTHLY_IMAGES = ("pytorch", "tensorflow", "tritonserver", "tensorrt")
_CUDA_13_DRIVER = "580"


def runtime_obstacles(plan: Forecast, workload: Workload, demand: Demand) -> Iterator[Obstacle]:
    setting = workload.pod.get("runtimeClassName")
    if setting and not plan.find("RuntimeClass", setting.text):
        if reason := _why_absent(plan, setting.text):
            text = f"has runtimeClassName: {setting.text}, but {reason[0]}, so its pods are refused"
            yield Obstacle(Cause.RUNTIME, setting.at, text, reason[1], certain=plan.cluster.complete)
    elif not setting and any(resource.startswith("nvidia.com/") for resource in demand.amounts):
        plugins = plan.daemons_of(Program.DEVICE_PLUGIN)
        if (
            plugins
            and all(map(_needs_the_class, plugins))
            and not nvidia_is_default(plan, next(iter(plan.nodes), None))
        ):
            name = plugins[0].runtime_class.text if plugins[0].runtime_class else ""
            text = f"has no runtimeClassName, though {plugins[0].title} needs one: under runc it starts with no GPU"
            fix = f"set runtimeClassName: {name}, or make that runtime the nodes' default"
            yield Obstacle(Cause.RUNTIME, setting.at, text, fix, certain=False)


def _why_absent(plan: Forecast, name: str) -> tuple[str, str] | None:
    if not operators(plan) or (name == "nvidia" and plan.cluster.distribution in _SHIP_THE_CLASS):
        return None
    values = operators(plan)[0].settings
    made = values["operator.runtimeClass"].text
    if values["cdi.nriPluginEnabled"] and (name == made or name.startswith("nvidia")):
        return "with cdi.nriPluginEnabled the operator creates no RuntimeClass", "remove runtimeClassName"
    if name not in (made, "nvidia-cdi", "nvidia-legacy") and name.lower().startswith(("nvidia", "gpu")):
        return f"the operator's RuntimeClass is {made}", f"set runtimeClassName: {made}"
    return None


def _needs_the_class(plugin: Daemon) -> bool:
    """A plugin that passes cards by variable leaves it to the pod's own runtime to mount them."""
    return bool(plugin.runtime_class) and "cdi" not in plugin.variable("DEVICE_LIST_STRATEGY")


def image_obstacles(plan: Forecast, workload: Workload, nodes: NodeSet) -> Iterator[Obstacle]:
    for container in workload.containers:
        resources, image = dig(container.value, "resources"), as_text(dig(container.value, "image"))
        if (dig(resources, "limits") or dig(resources, "claims")) and (found := _image_judge(plan)(image, nodes)):
            yield Obstacle(Cause.IMAGE, container.get("image").at, f"uses {image}, {found[0]}", found[1], certain=False)


@once_per_plan
def _image_judge(plan: Forecast) -> Callable[[str, NodeSet], tuple[str, str] | None]:
    @cache
    def judge(image: str, nodes: NodeSet) -> tuple[str, str] | None:
        samples = (supply.sample for supply in supplies_of(plan) if supply.nodes & nodes)
        flaws = (_flaw(plan, image, node, node.card) for node in samples if node.card)
        return _unpublished(image) or next(filter(None, flaws), None)

    return judge


def _unpublished(image: str) -> tuple[str, str] | None:
    official = re.match(r"(docker\.io/|nvcr\.io/)?nvidia/cuda(:|$)", image) and "@" not in image
    if official and not re.match(r"[0-9]+\.[0-9]+\.[0-9]+-", image_tag(image)):
        return "but the tags of nvidia/cuda have three numbers", "use a full tag, such as 12.8.1-base-ubuntu24.04"
    return None


def _flaw(plan: Forecast, image: str, node: Node, card: Card) -> tuple[str, str] | None:
    name, tag = image_name(image), image_tag(image)
    stated = re.match(r"([0-9]+\.[0-9]+)", tag) if name == "cuda" else re.search(r"cuda-?([0-9]+\.[0-9]+)", tag)
    cuda = stated[1] if stated else None
    where = f"the {card.name} of {node.title}"
    if card.arch == "arm64" and (re.search(r"amd64|x86.64", image) or older(cuda, "11.0")):
        return f"which is probably not built for {where}, an arm64 machine", "use an image that lists linux/arm64"
    first_cuda, first_month = _FIRST_SUPPORT.get(card.compute[0], ("0", "0")) if card.compute else ("0", "0")
    if name in _MONTHLY_IMAGES and re.match(r"[0-9]{2}\.[0-9]{2}-", tag) and older(tag, first_month):
        return f"which is older than {where} and has no kernels for it", f"use {first_month} or later"
    # A base image has no kernels, and the samples carry PTX, which the driver compiles for any later card.
    if older(cuda, first_cuda) and "-base" not in tag and "sample" not in image:
        return f"whose CUDA {cuda} has no kernels for {where}", f"use an image with CUDA {first_cuda} or later"
    if at_least(cuda, "13") and card.compute and card.compute < (7, 5):
        return f"but CUDA 13 dropped {where}", "use an image with CUDA 12"
    if at_least(cuda, "13") and older(driver := _driver(plan, node), _CUDA_13_DRIVER):
        fix = f"use an image with CUDA 12, or driver {_CUDA_13_DRIVER} or later"
        return f"but the driver of {node.title} is {driver}, too old for CUDA 13", fix
    return None


def _driver(plan: Forecast, node: Node) -> str | None:
    installed = [daemon.version.text for daemon in plan.daemons_on(node, Program.DRIVER)]
    return next(iter(installed), plan.cluster.driver_version or node.labels.get("nvidia.com/cuda.driver-version.full"))
