"""A program that runs on nodes, described alike whether an operator, a chart or a manifest deploys it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.nodes import Node
from gpu_platform.core.placement import Placement
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Source
from gpu_platform.core.tree import as_list, dig

NFD_IMAGE = "registry.k8s.io/nfd/node-feature-discovery"
_HELM_RELEASE = "meta.helm.sh/release-name"


class Program(StrEnum):
    DRIVER = "driver container"
    TOOLKIT = "container toolkit"
    NFD = "node feature discovery"
    GFD = "GPU feature discovery"
    DEVICE_PLUGIN = "device plugin"
    MIG_MANAGER = "MIG manager"
    EXPORTER = "dcgm-exporter"
    DRA_PLUGIN = "DRA plugin"
    VGPU_PLUGIN = "vGPU plugin"
    AMD_PLUGIN = "AMD device plugin"
    CLOUD_PLUGIN = "cloud device plugin"
    HAMI_PLUGIN = "HAMi device plugin"


# Each of these hands out a node's cards without knowing of the others.
ADVERTISERS = (
    Program.DEVICE_PLUGIN,
    Program.DRA_PLUGIN,
    Program.VGPU_PLUGIN,
    Program.AMD_PLUGIN,
    Program.CLOUD_PLUGIN,
    Program.HAMI_PLUGIN,
)


class ConfigRef(NamedTuple):
    """The ConfigMap that a daemon is told to read."""

    name: Setting
    default: Setting | None = None  # The entry used when the node's label names none.
    inline: Setting | None = None  # The entries, when the chart makes the ConfigMap itself.
    fallbacks: tuple[str, ...] = ()
    follows_label: bool = True

    def entries(self, plan: Blueprint, namespace: str | None) -> Setting | None:
        """The ConfigMap's data, or None when it is not in the Blueprint."""
        if self.inline:
            return self.inline
        found = plan.find("ConfigMap", self.name.text, namespace)
        return found.get("data") if found else None


@dataclass(frozen=True, eq=False)
class Daemon:
    program: Program
    owner: Literal["operator", "standalone", "cloud"]
    origin: str  # For messages: "the GPU Operator", "chart dcgm-exporter", "DaemonSet/x".
    settings: Setting  # The section of the values, or the container, that configures it.
    version: Setting  # Its image tag.
    placement: Placement
    tolerations: Setting
    namespace: str | None = None
    env: Mapping[str, Setting] = field(default_factory=dict)  # With the values that the chart turns into variables.
    runtime_class: Setting | None = None  # None when its owner sees to the runtime.
    config: ConfigRef | None = None
    off_switch: str = "remove it"

    @property
    def title(self) -> str:
        return f"the {self.program} of {self.origin}"

    @property
    def at(self) -> Source:
        return self.settings.at

    def serves(self, node: Node) -> bool:
        """Whether the node has cards of the make that this program is for."""
        return node.has_gpu and node.has_nvidia_gpu != (self.program is Program.AMD_PLUGIN)

    def variable(self, name: str) -> str:
        return self.env[name].text if name in self.env else ""


class Container(NamedTuple):
    """One container of a DaemonSet that is written out in the Blueprint."""

    owner: KubeObject
    pod: Setting
    spec: Setting

    @property
    def words(self) -> list[str]:
        return [word.text for key in ("command", "args") for word in self.spec.get(key).elements()]

    def flag(self, name: str) -> Setting | None:
        """`--name=value` or `--name value`."""
        for key in ("command", "args"):
            words = list(self.spec.get(key).elements())
            for index, word in enumerate(words):
                line = " ".join(part.text for part in words[index : index + 2])
                if name in word.text and (match := re.search(rf"(?:^|\s)--?{re.escape(name)}[= ](\S+)", line)):
                    return Setting.fixed(match[1], f"--{name}", word.at)
        return None

    def mounted_config_map(self, path: str) -> tuple[Setting, str] | None:
        """The name of the ConfigMap, and the entry, that the file at `path` comes from."""
        volumes = {volume.get("name").text: volume.get("configMap") for volume in self.pod.get("volumes").elements()}
        for mount in self.spec.get("volumeMounts").elements():
            volume, root = volumes.get(mount.get("name").text), mount.get("mountPath").text.rstrip("/")
            if volume and (path == root or path.startswith(f"{root}/")):
                file = mount.get("subPath").text or path.removeprefix(root).lstrip("/")
                keys = {item.get("path").text: item.get("key").text for item in volume.get("items").elements()}
                return volume.get("name"), keys.get(file, file)
        return None

    def daemon(self, program: Program, config: ConfigRef | None = None, **env: Setting) -> Daemon:
        image = self.spec.get("image")
        return Daemon(
            program=program,
            owner="standalone",
            origin=self.owner.title,
            settings=self.spec,
            version=Setting.fixed(image_tag(image.text), "the image tag", image.at),
            placement=Placement.of(self.pod.value),
            tolerations=self.pod.get("tolerations"),
            namespace=self.owner.namespace,
            env=self.spec.get("env").variables() | env,
            runtime_class=self.pod.get("runtimeClassName"),
            config=config,
            off_switch=f"remove {self.owner.title}",
        )


def image_name(image: str) -> str:
    """`nvcr.io/nvidia/k8s-device-plugin:v0.20.0` is `k8s-device-plugin`, through any mirror."""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0]


def image_tag(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2]


def image_reference(repository: str, tag: str) -> str:
    return f"{repository}{'@' if tag.startswith('sha256:') else ':'}{tag}"


def containers_running(plan: Blueprint, *images: str) -> Iterator[Container]:
    """Containers of these images in DaemonSets that no release or operator in the Blueprint accounts for."""
    releases = [release.name for release in plan.releases if release.name]
    for found in plan.objects_of("DaemonSet"):
        metadata = found.body.get("metadata")
        if as_list(dig(metadata, "ownerReferences")) or dig(metadata, "annotations", _HELM_RELEASE) in releases:
            continue
        pod = found.get("spec", "template", "spec")
        for container in pod.get("containers").elements():
            if image_name(container.get("image").text) in images:
                yield Container(found, pod, container)
