"""One reading of a cluster, and the Blueprint that it amounts to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from gpu_platform.core.blueprint import Blueprint, Cluster, KubeObject, Release
from gpu_platform.core.daemons import image_name
from gpu_platform.core.forecast import DRA_CLASS
from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.nodes import Node
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values, as_list, as_text, dig
from gpu_platform.core.versions import CHARTS
from gpu_platform.readiness import count_devices
from gpu_platform.review.observed import observed_offers
from gpu_platform_cli.running.helm import Install


def live_object(body: Values) -> KubeObject:
    name = "/".join(filter(None, (dig(body, "metadata", key) for key in ("namespace", "name"))))
    return KubeObject(body, Source(f"{body.get('kind')} {name}"))


def images_of(workload: KubeObject) -> list[str]:
    containers = as_list(dig(workload.body, "spec", "template", "spec", "containers"))
    return [as_text(dig(container, "image")) for container in containers]


@dataclass(frozen=True, eq=False)
class Observation:
    version: str | None = None  # None for a saved node list.
    objects: tuple[KubeObject, ...] = ()  # Nodes and pods too.
    installs: tuple[Install, ...] = ()
    logs: dict[str, str] = field(default_factory=dict)  # By crashing container. Matched, never printed.

    @cached_property
    def _index(self) -> Blueprint:
        return Blueprint(objects=self.objects)

    def of(self, kind: str) -> list[KubeObject]:
        return self._index.objects_of(kind)

    def find(self, kind: str, name: str, namespace: str | None = None) -> KubeObject | None:
        return self._index.find(kind, name, namespace)

    def counterpart(self, planned: KubeObject) -> KubeObject | None:
        return self.find(planned.kind, planned.name, planned.namespace)

    def install_of(self, release: Release) -> Install | None:
        wanted = release.name, release.namespace
        return next((one for one in self.installs if (one.name, one.namespace) == wanted), None)

    def running(self, *images: str) -> Iterator[KubeObject]:
        """The Deployments and DaemonSets with one of these images, from any registry."""
        for workload in (*self.of("Deployment"), *self.of("DaemonSet")):
            if any(image_name(image) in images for image in images_of(workload)):
                yield workload

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {one.name: node_from_object(one.body, one.source) for one in self.of("Node")}

    @cached_property
    def advertised(self) -> dict[str, dict[str, int]]:
        """The non-zero GPU resources and DRA devices of each node."""
        slices = (one.body for one in self.of("ResourceSlice") if dig(one.body, "spec", "driver") == DRA_CLASS)
        devices = count_devices(slices)
        return {
            name: {offer.resource: offer.amount for offer in observed_offers(node)}
            | ({DRA_CLASS: devices[name]} if devices[name] else {})
            for name, node in self.nodes.items()
        }

    @property
    def known_installs(self) -> list[Install]:
        return [one for one in self.installs if one.chart in CHARTS and one.status != "uninstalled"]

    def blueprint(self, cluster: Cluster, objects: Iterable[KubeObject] | None = None) -> Blueprint:
        """What is installed, without its secrets."""
        settings = (one for one in self.objects if one.kind not in ("Node", "Pod", "ResourceSlice", "Secret"))
        return Blueprint(
            releases=tuple(one.as_release() for one in self.known_installs),
            objects=tuple(settings if objects is None else objects),
            nodes=tuple(self.nodes.values()),
            cluster=cluster,
        )
