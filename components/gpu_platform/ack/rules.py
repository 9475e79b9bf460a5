"""Rules on ACK's node modes, and on reaching images from its regions."""

import re
from collections.abc import Iterator

from gpu_platform.ack.effect import CARD_LABEL, DISABLED, MODE_LABEL, MODES, shown_at
from gpu_platform.core.blueprint import Release
from gpu_platform.core.daemons import ADVERTISERS
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import DRA_NODE_LABEL, SHARING_LABEL, Node
from gpu_platform.core.pod_templates import pod_templates
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import suggest
from gpu_platform.core.tree import as_text, leaves

_UPSTREAM = ("docker.io", "gcr.io", "ghcr.io", "k8s.gcr.io", "nvcr.io", "quay.io", "registry.k8s.io")
_REGION_LABEL = "topology.kubernetes.io/region"
_GPU_RESOURCES = ("nvidia.com/", "aliyun.com/gpu", "volcano.sh/vgpu")


@rule("ack-only", Severity.ERROR)
def ack_features_need_ack(plan: Forecast) -> Iterator[Problem]:
    """cGPU and the ARMS add-on are parts of Alibaba Cloud's ACK, and exist on no other cluster.

    Fix: Use the `ack` profile on ACK. Elsewhere, `vgpu` is the mode that splits a card by memory.
    """
    if shown_at(plan) or not (distribution := plan.cluster.distribution):
        return
    for node in (node for node in plan.nodes if node.labels.get(SHARING_LABEL) == "cgpu" and node.has_nvidia_gpu):
        message = f"{node.title} asks for cgpu, which only ACK has, and this cluster is {distribution}"
        yield Problem(node.source_of(SHARING_LABEL), message, "use mode: vgpu or time-slicing, or profile: ack", node)
    if cluster_id := plan.cluster.fact("ack", "clusterId"):
        yield Problem(cluster_id.at, f"ack.clusterId is set, and this cluster is {distribution}", "use profile: ack")


@rule("ack-node-mode", Severity.ERROR)
def ack_nodes_have_a_working_mode(plan: Forecast) -> Iterator[Problem]:
    """ACK picks a node's plugin by the label ack.node.gpu.schedule. With no label or an unknown value the node has 0
    GPUs. So has a node that keeps `disabled` after it has left its pool, or after its stack was destroyed.

    Fix: Label the node ack.node.gpu.schedule=default, or put it in a pool.
    """
    for node in (node for node in plan.nodes if MODE_LABEL in node.labels or CARD_LABEL in node.labels):
        mode, at = node.labels.get(MODE_LABEL), node.source_of(MODE_LABEL)
        give_back = f"run `kubectl label node NAME {MODE_LABEL}=default --overwrite`"
        if plan.daemons_on(node, *ADVERTISERS) or _shows_gpus(node):
            continue
        if mode is None:
            message = f"{node.title} has no label {MODE_LABEL}, so no plugin of ACK runs there and it has 0 GPUs"
            yield Problem(at, message, give_back, node)
        elif mode not in (*MODES, DISABLED):
            message = f"{node.title} has {MODE_LABEL}={mode}, which is not one of ACK's modes"
            yield Problem(at, message, suggest(mode, (*MODES, DISABLED)), node, severity=Severity.WARNING)
        elif mode == DISABLED and not node.pool and DRA_NODE_LABEL not in node.labels:
            message = f"{node.title} keeps {MODE_LABEL}={DISABLED}, and no other plugin is known to serve its cards"
            yield Problem(at, message, f"add it to a pool, or {give_back}", node, severity=Severity.WARNING)


def _shows_gpus(node: Node) -> bool:
    return any(name.startswith(_GPU_RESOURCES) and amount != "0" for name, amount in node.allocatable.items())


@rule("mainland-without-mirror", Severity.WARNING)
def mainland_pulls_through_a_mirror(plan: Forecast) -> Iterator[Problem]:
    """From mainland China, pulls from Docker Hub, nvcr.io, Quay, GHCR and registry.k8s.io often time out, and a chart's
    hook then holds the install until it fails.

    Fix: Copy the images that `gpu-platform images` lists to a registry in the region, and set `mirror.registry`.
    """
    region = _region(plan)
    if not region.text.startswith("cn-") or region.text.startswith("cn-hongkong"):
        return
    pulling = [f"chart {release.chart}" for release in plan.releases if not _mirrored(release)]
    pulling += [
        template.owner.title
        for template in pod_templates(plan)
        if any(_is_upstream(container.spec["image"].text) for container in template.containers)
    ]
    if pulling:
        more = f" and {len(pulling) - 1} more" if len(pulling) > 1 else ""
        message = f"{region.text} is in mainland China, where pulling the images of {pulling[0]}{more} often times out"
        yield Problem(region.at, message, "set mirror.registry, or each image's repository, to a mirror in the region")


def _region(plan: Forecast) -> Setting:
    declared = plan.cluster.fact("ack", "region")
    node = next((node for node in plan.nodes if _REGION_LABEL in node.labels), None)
    if declared or node is None:
        return declared
    return Setting.fixed(node.labels[_REGION_LABEL], _REGION_LABEL, node.source_of(_REGION_LABEL))


def _mirrored(release: Release) -> bool:
    named = (as_text(value) for path, value in leaves(release.values) if path and _names_a_registry(str(path[-1])))
    return any(place and not _is_upstream(f"{place}/image") for place in named)


def _names_a_registry(key: str) -> bool:
    return key.lower().endswith(("repository", "registry"))


def _is_upstream(image: str) -> bool:
    """An image with no host comes from Docker Hub."""
    host, slash, _ = image.partition("/")
    return bool(image) and (host in _UPSTREAM or not slash or not (re.search("[.:]", host) or host == "localhost"))


RULES = (ack_features_need_ack, ack_nodes_have_a_working_mode, mainland_pulls_through_a_mirror)
