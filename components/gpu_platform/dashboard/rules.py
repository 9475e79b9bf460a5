"""Rules on the dashboard, and on the ports of the Services of GPU programs."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.daemons import Container, image_tag
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.objects import ABOUT_GPUS
from gpu_platform.core.pod_templates import PodTemplate, pod_templates
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import suggest
from gpu_platform.core.tree import as_int, leaves
from gpu_platform.core.versions import DASHBOARD_VERSION
from gpu_platform.dashboard.services import Route, declared_ports, frontends, listening_port, routes

_READING_VERBS = {"get", "list", "watch"}
_WRITING_ROLES = ("cluster-admin", "admin", "edit")


def _targets(route: Route) -> Iterator[Setting]:
    return (port.get("targetPort") or port.get("port") for port in route.service.get("spec", "ports").elements())


def _number(target: Setting, pod: PodTemplate) -> int | None:
    return as_int(target.value) or dict(declared_ports(pod)).get(target.text)


def _known_frontend(pod: PodTemplate) -> tuple[Container, int] | None:
    return next(((one, port) for one in frontends(pod) if (port := listening_port(one))), None)


def _concerns_gpus(route: Route) -> bool:
    images = (one.spec.get("image").text for pod in route.pods for one in pod.containers)
    return any(map(ABOUT_GPUS.search, (route.service.name, str(route.service.labels), *images)))


@rule("service-target-port", Severity.ERROR)
def services_target_declared_ports(plan: Forecast) -> Iterator[Problem]:
    """A Service whose targetPort is a name that no container declares has no endpoints. A number that the containers
    do not declare works only if a program happens to listen there, so that is a warning, as is a dead port beside one
    that works. Only the Services of GPU programs and of Volcano are judged.

    Fix: Name the container's port, and use that name as the targetPort.
    """
    for route in filter(_concerns_gpus, routes(plan)):
        service, owner = route.service, route.pods[0].owner.title
        declared = [port for pod in route.pods for port in declared_ports(pod)]
        names, numbers = [name for name, _ in declared if name], sorted({port for _, port in declared if port})
        for target in (target for target in _targets(route) if target):
            number = as_int(target.value)
            if number is None and target.text not in names:
                message = f"{service.title} has the targetPort {target.text!r}, a name that {owner} does not declare"
                fix = suggest(target.text, names) if names else "give the container's port that name"
                partly = any(other.text in names or as_int(other.value) in numbers for other in _targets(route))
                yield Problem(target.at, message, fix, object=service, severity=Severity.WARNING if partly else None)
            elif number and numbers and number not in numbers and not any(map(_known_frontend, route.pods)):
                listed = ", ".join(map(str, numbers))
                message = f"{service.title} has the targetPort {number}, and {owner} declares only {listed}"
                fix = "target the port that the program listens on, and declare it as a containerPort"
                yield Problem(target.at, message, fix, object=service, severity=Severity.WARNING)


@rule("dashboard-port-mismatch", Severity.ERROR)
def dashboard_is_reached_on_its_port(plan: Forecast) -> Iterator[Problem]:
    """The dashboard's page listens on 80 in the image v0.1.0 and on 8080 in later ones, whatever the manifest
    declares. The guides' `targetPort: 80` therefore breaks every later image.

    Fix: Pin the image, declare its port by name, and use that name in the Service and the probes.
    """
    served = set()
    for route in routes(plan):
        for pod in route.pods:
            served.add(pod.owner)
            for target in _targets(route):
                yield from _closed_port(pod, target, f"{route.service.title} has the targetPort", route.service)
    for pod in pod_templates(plan):
        for container in frontends(pod):
            for probe in ("readinessProbe", "livenessProbe", "startupProbe"):
                target = container.spec.get(probe, "httpGet", "port") or container.spec.get(probe, "tcpSocket", "port")
                yield from _closed_port(pod, target, f"the {probe} of {pod.owner.title} has the port", pod.owner)
            for port in container.spec.get("ports").elements() if pod.owner not in served else ():
                found = _closed_port(
                    pod, port.get("containerPort"), f"{pod.owner.title} has the containerPort", pod.owner
                )
                yield from (problem._replace(severity=Severity.WARNING) for problem in found)


def _closed_port(pod: PodTemplate, target: Setting, what: str, subject: KubeObject) -> Iterator[Problem]:
    known, number = _known_frontend(pod), _number(target, pod)
    if not known or not number or number in _open_ports(pod):
        return
    tag, port = image_tag(known[0].spec.get("image").text), known[1]
    named = "" if as_int(target.value) else f"{target.text!r}, which is "
    yield Problem(
        target.at,
        f"{what} {named}{number}, but the dashboard's image {tag} listens on {port}",
        f"use {port} as containerPort and targetPort" + (f", or the images {DASHBOARD_VERSION}" if port == 80 else ""),
        object=subject,
        # A sidecar may listen on a port that it does not declare.
        severity=None if all(map(listening_port, pod.containers)) or number in (80, 8080) else Severity.WARNING,
    )


def _open_ports(pod: PodTemplate) -> Iterator[int | None]:
    for container in pod.containers:
        declared = [as_int(port.get("containerPort").value) for port in container.spec.get("ports").elements()]
        yield from [known] if (known := listening_port(container)) else declared


@rule("dashboard-image-unpinned", Severity.WARNING)
def dashboard_image_is_pinned(plan: Forecast) -> Iterator[Problem]:
    """Upstream's manifest uses `latest`, which has been served with either port, and has changed its rights.

    Fix: Use a release's tag.
    """
    for pod in pod_templates(plan):
        for image in (container.spec.get("image") for container in frontends(pod)):
            if image_tag(image.text) in ("", "latest") and "@" not in image.text:
                message = f"{pod.owner.title} runs the dashboard's moving image, which may not match this manifest"
                yield Problem(image.at, message, f"pin its images to {DASHBOARD_VERSION}", object=pod.owner)


@rule("dashboard-exposed", Severity.ERROR)
def dashboard_stays_inside(plan: Forecast) -> Iterator[Problem]:
    """The dashboard has no login. Whoever reaches a writable one can run any pod in any namespace, through a Volcano
    Job. A read-only one shows every pod's spec, environment included, so that is a warning.

    Fix: Keep its Service ClusterIP and use `kubectl port-forward`, or take away its right to write.
    """
    for route in routes(plan):
        pod = next((pod for pod in route.pods if any(frontends(pod))), None)
        if pod is None:
            continue
        service, writes = route.service, _can_write(plan, pod)
        risk = "run any pod in the cluster" if writes else "read the spec of every pod"
        fix = "keep the Service ClusterIP, and use kubectl port-forward" + (", or make it read-only" if writes else "")
        kind, addresses = service.get("spec", "type"), service.get("spec", "externalIPs")
        if kind.text in ("NodePort", "LoadBalancer") or addresses:
            message = (
                f"{service.title} exposes the {'writable ' if writes else ''}dashboard as"
                f" {'externalIPs' if addresses else kind.text}. It has no login, so whoever reaches it can {risk}"
            )
            yield Problem(
                (addresses or kind).at, message, fix, object=service, severity=None if writes else Severity.WARNING
            )
        for gate in _gateways_to(plan, service):
            message = f"{gate.title} leads to the dashboard, which has no login: whoever passes it can {risk}"
            yield Problem(
                gate.source, message, "make sure that it demands a login", object=gate, severity=Severity.WARNING
            )


def _gateways_to(plan: Forecast, service: KubeObject) -> Iterator[KubeObject]:
    def names(part: object) -> Iterator[object]:
        for path, value in leaves(part):
            if isinstance(value, list):
                yield from (name for item in value for name in names(item))
            elif path[-1:] == ("name",):
                yield value

    for gate in (*plan.objects_of("Ingress"), *plan.objects_of("HTTPRoute")):
        if gate.namespace in (None, service.namespace) and service.name in names(gate.body.get("spec")):
            yield gate


def _can_write(plan: Forecast, pod: PodTemplate) -> bool:
    account = (pod.pod.get("serviceAccountName") or pod.pod.get("serviceAccount")).text or "default"
    for binding in (*plan.objects_of("ClusterRoleBinding"), *plan.objects_of("RoleBinding")):
        if any(_is_account(subject, account, pod.owner) for subject in binding.get("subjects").elements()):
            name = binding.get("roleRef", "name").text
            role = plan.find(binding.get("roleRef", "kind").text, name)
            rules = role.get("rules").elements() if role else ()
            verbs = {verb.text for allowed in rules for verb in allowed.get("verbs").elements()}
            if verbs - _READING_VERBS or name in _WRITING_ROLES:
                return True
    return False


def _is_account(subject: Setting, account: str, workload: KubeObject) -> bool:
    is_named = (subject.get("kind").text, subject.get("name").text) == ("ServiceAccount", account)
    return is_named and workload.namespace in (None, subject.get("namespace").text)


RULES = (
    services_target_declared_ports,
    dashboard_is_reached_on_its_port,
    dashboard_image_is_pinned,
    dashboard_stays_inside,
)
