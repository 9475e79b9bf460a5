"""The pods behind a Service, and the ports that they have."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, group_by, once_per_plan
from gpu_platform.core.daemons import Container, image_name, image_tag
from gpu_platform.core.pod_templates import PodTemplate, pod_templates
from gpu_platform.core.tree import as_int, text_map
from gpu_platform.core.versions import parse_version
from gpu_platform.dashboard.images import BACKEND, BACKEND_PORT, COMBINED, FRONTEND, frontend_port


class Route(NamedTuple):
    service: KubeObject
    pods: list[PodTemplate]


@once_per_plan
def routes(plan: Blueprint) -> list[Route]:
    """Each Service that selects pods of the Blueprint."""
    labelled = ((label, template) for template in pod_templates(plan) for label in template.labels.items())
    by_label = group_by(labelled, lambda pair: pair[0]) if plan.objects_of("Service", "") else {}
    found = []
    for service in plan.objects_of("Service", ""):
        selector = text_map(service.get("spec", "selector").value).items()
        candidates = min((by_label.get(label, []) for label in selector), key=len, default=[])
        pods = [pod for _, pod in candidates if selector <= pod.labels.items() and _together(service, pod.owner)]
        if pods:
            found.append(Route(service, pods))
    return found


def _together(service: KubeObject, workload: KubeObject) -> bool:
    return not service.namespace or workload.namespace in (None, service.namespace)


def declared_ports(pod: PodTemplate) -> list[tuple[str, int | None]]:
    ports = (port for container in pod.containers for port in container.spec.get("ports").elements())
    return [(port.get("name").text, as_int(port.get("containerPort").value)) for port in ports]


def frontends(pod: PodTemplate) -> Iterator[Container]:
    return (one for one in pod.containers if image_name(one.spec.get("image").text) in (FRONTEND, *COMBINED))


def listening_port(container: Container) -> int | None:
    """Known for the dashboard's own images, unless the tag moves or the container is configured otherwise."""
    image = container.spec.get("image").text
    mounts = [mount.get("mountPath").text for mount in container.spec.get("volumeMounts").elements()]
    if container.words or "PORT" in container.spec.get("env").variables():
        return None
    if image_name(image) == BACKEND:
        return BACKEND_PORT
    if image_name(image) != FRONTEND or any(path.startswith("/etc/nginx") for path in mounts):
        return None
    return frontend_port(image_tag(image)) if len(parse_version(image_tag(image))) == 3 else None
