"""Every image that a Blueprint will pull."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gpu_platform.core import versions
from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.daemons import NFD_IMAGE, image_reference
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import unusable
from gpu_platform.core.tree import as_text, dig
from gpu_platform.device_plugin.defaults import AMD_IMAGE, NVIDIA_IMAGE
from gpu_platform.dra.effect import IMAGES as DRA_IMAGES
from gpu_platform.gpu_operator.images import TAGS, operator_images, unlisted_parts

USUAL_SYSTEMS = ("ubuntu22.04", "ubuntu24.04")


class ImageList(NamedTuple):
    images: list[str]  # The same stack under another mirror gives the same order.
    caveats: list[str]


def images_of(plan: Blueprint) -> ImageList:
    nodes = [node for node in plan.nodes if node.has_nvidia_gpu]
    systems = sorted({system for node in nodes for system in ([node.os] if node.os else USUAL_SYSTEMS)})
    images = [image for release in plan.releases for image in _release_images(plan, release, systems)]
    for found in plan.objects:
        pod = found.get("spec", "template", "spec")
        images += [one.get("image").text for key in ("initContainers", "containers") for one in pod.get(key).elements()]
    caveats = []
    for release in plan.releases_of(versions.GPU_OPERATOR):
        caveats += [f"{key} is on, and the images that it adds are not listed" for key in unlisted_parts(release)]
        if dig(release.values, "driver", "enabled") and (unknown := sorted({n.title for n in nodes if not n.os})):
            caveats.append(
                f"no `os` is set for {', '.join(unknown)}, so drivers are listed for {' and '.join(USUAL_SYSTEMS)}"
            )
    return ImageList(images, caveats)


def _release_images(plan: Blueprint, release: Release, systems: Sequence[str]) -> Iterator[str]:
    is_operator = release.chart == versions.GPU_OPERATOR.name
    known = list(TAGS) if is_operator else [pin.version for pin in versions.CHARTS[release.chart].pins]
    if release.version not in known and release.chart not in _TAGGED_BY_VERSION:
        message = f"the image tags of {release.chart} {release.version} are not known"
        raise unusable(
            release.version_setting.at, message, f"use {', '.join(known)}, or read them from `helm template`"
        )
    return operator_images(release, systems) if is_operator else _CHARTS[release.chart](release, plan)


def _image(section: Setting, repository: str, tag: str) -> str:
    return image_reference(section["repository"].text or repository, section["tag"].text or tag)


def _dra(release: Release, plan: Blueprint) -> Iterator[str]:
    yield _image(release.settings()["image"], DRA_IMAGES[release.chart], f"v{release.version}")


def _device_plugin(release: Release, plan: Blueprint) -> Iterator[str]:
    values = release.settings()
    yield _image(values["image"], NVIDIA_IMAGE, f"v{release.version}")
    if values["nfd.enabled"] if values["nfd.enabled"].given else values["gfd.enabled"]:
        yield _image(values["nfd.image"], NFD_IMAGE, "v0.19.0")


def _exporter(release: Release, plan: Blueprint) -> Iterator[str]:
    yield _image(release.settings()["image"], "nvcr.io/nvidia/k8s/dcgm-exporter", "4.5.3-4.8.2-distroless")


def _nfs(release: Release, plan: Blueprint) -> Iterator[str]:
    yield _image(release.settings()["image"], f"registry.k8s.io/sig-storage/{release.chart}", "v4.0.2")


def _amd(release: Release, plan: Blueprint) -> Iterator[str]:
    values = release.settings()
    yield _image(values["dp.image"], AMD_IMAGE, "1.31.0.9")
    if values["labeller.enabled"]:
        yield _image(values["lbl.image"], AMD_IMAGE, "labeller-1.31.0.9")


def _volcano(release: Release, plan: Blueprint) -> Iterator[str]:
    basic = release.settings()["basic"]
    parts = {"scheduler": "vc-scheduler", "controller": "vc-controller-manager", "admission": "vc-webhook-manager"}
    for part, name in parts.items():
        repository = basic[f"{part}_image_name"].text or f"volcanosh/{name}"
        tag = basic[f"{part}_image_tag_version"].text or basic["image_tag_version"].text or f"v{release.version}"
        yield image_reference(f"{basic['image_registry'].text or 'docker.io'}/{repository}", tag)


_OPERATOR, _HOOKS = "prometheusOperator", "prometheusOperator.admissionWebhooks"
# Each default image, with its values section and then the sections that can turn it off.
_PROMETHEUS_IMAGES = {
    "quay.io/prometheus-operator/prometheus-operator:v0.93.1": (f"{_OPERATOR}.image",),
    "quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1": (f"{_OPERATOR}.prometheusConfigReloader.image",),
    "ghcr.io/jkroepke/kube-webhook-certgen:1.8.7": (f"{_HOOKS}.patch.image", _HOOKS),
    "quay.io/prometheus/prometheus:v3.14.0-distroless": ("prometheus.prometheusSpec.image", "prometheus"),
    "quay.io/prometheus/alertmanager:v0.34.0": ("alertmanager.alertmanagerSpec.image", "alertmanager"),
    "quay.io/prometheus/node-exporter:v1.12.1-distroless": ("prometheus-node-exporter.image", "nodeExporter"),
    "registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0": ("kube-state-metrics.image", "kubeStateMetrics"),
    "docker.io/grafana/grafana:13.2.0": ("grafana.image", "grafana"),
    "quay.io/kiwigrid/k8s-sidecar:2.10.1": ("grafana.sidecar.image", "grafana"),
    "docker.io/bats/bats:1.14.0": ("grafana.testFramework.image", "grafana", "grafana.testFramework"),
    "docker.io/library/busybox:1.38.0": ("grafana.initChownData.image", "grafana", "grafana.persistence"),
    "docker.io/busybox:latest": ("crds.upgradeJob.image.busybox", "crds.upgradeJob"),
    "registry.k8s.io/kubectl": ("crds.upgradeJob.image.kubectl", "crds.upgradeJob"),
}


def _prometheus(release: Release, plan: Blueprint) -> Iterator[str]:
    off = {"enabled": False}
    values = release.settings({"grafana": {"persistence": off}, "crds": {"upgradeJob": off}})
    for default, (key, *switches) in _PROMETHEUS_IMAGES.items():
        if all(values[f"{switch}.enabled"].value is not False for switch in switches):
            name, _, tag = default.partition(":")
            registry, _, repository = name.partition("/")
            registry = values["global.imageRegistry"].text or values[key]["registry"].text or registry
            # Left alone, kubectl's tag is the cluster's own version.
            tag = values[key]["tag"].text or tag or f"v{as_text(plan.cluster.kubernetes)}"
            yield image_reference(f"{registry}/{values[key]['repository'].text or repository}", tag)


_CHARTS: dict[str, Callable[[Release, Blueprint], Iterator[str]]] = {
    versions.DRA_DRIVER.name: _dra,
    versions.OLD_DRA_DRIVER.name: _dra,
    versions.DEVICE_PLUGIN.name: _device_plugin,
    versions.DCGM_EXPORTER.name: _exporter,
    versions.VOLCANO.name: _volcano,
    versions.PROMETHEUS_STACK.name: _prometheus,
    versions.NFS_PROVISIONER.name: _nfs,
    versions.AMD_PLUGIN.name: _amd,
}
_TAGGED_BY_VERSION = (versions.DRA_DRIVER.name, versions.OLD_DRA_DRIVER.name, versions.VOLCANO.name)
