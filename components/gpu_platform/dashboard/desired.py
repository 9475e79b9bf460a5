"""The dashboard, under upstream's names, with a Service that follows the image's port."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.objects import OUR_LABELS, kube_object, namespace
from gpu_platform.core.rbac import ClusterAccess, allow, cluster_access
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import VOLCANO
from gpu_platform.dashboard.images import BACKEND, BACKEND_PORT, FRONTEND, frontend_port, runs_as_root
from gpu_platform.dashboard.spec import DashboardSpec

NAME = "volcano-dashboard"
_SELECTOR = {"app": NAME}
_READ = ["get", "list", "watch"]
_READING = [
    allow("", ["namespaces", "pods"], _READ),
    allow("batch.volcano.sh", ["jobs"], _READ),
    allow("scheduling.volcano.sh", ["podgroups", "queues"], _READ),
]
_WRITING = [
    allow("batch.volcano.sh", ["jobs"], ["create", "delete"]),
    allow("scheduling.volcano.sh", ["queues"], ["create", "update", "patch", "delete"]),
]
_UNPRIVILEGED = {"runAsNonRoot": True, "runAsUser": 1000, "capabilities": {"drop": ["ALL"]}}
_NGINX_FOLDERS = {"nginx-cache": "/var/cache/nginx", "nginx-run": "/run"}


class DashboardPlan(NamedTuple):
    namespace: KubeObject
    access: ClusterAccess
    deployment: KubeObject
    service: KubeObject

    @property
    def command(self) -> str:
        """Opens it at http://localhost:8080, to this machine only."""
        return f"kubectl -n {self.namespace.name} port-forward service/{NAME} 8080:80"


def plan_dashboard(spec: DashboardSpec, site: Site) -> DashboardPlan | None:
    if not spec.enabled:
        return None
    at, home = site.at("volcano", "dashboard"), site.namespace(VOLCANO)
    rights = _READING + (_WRITING if spec.writable else [])
    template = {"metadata": {"labels": {**_SELECTOR, **OUR_LABELS}}, "spec": _pod(spec, site)}
    # The backend's port is left out: nginx passes /api to it inside the pod.
    port = {"name": "frontend", "port": 80, "targetPort": "frontend"}
    return DashboardPlan(
        namespace=namespace(home, at=at),
        access=cluster_access(NAME, home, rights, at=at, binding_name=f"{NAME}-role"),
        deployment=kube_object(
            "apps/v1",
            "Deployment",
            NAME,
            at=at,
            namespace=home,
            labels=_SELECTOR,
            spec={"replicas": 1, "selector": {"matchLabels": _SELECTOR}, "template": template},
        ),
        service=kube_object(
            "v1",
            "Service",
            NAME,
            at=at,
            namespace=home,
            labels=_SELECTOR,
            # The Deployment's probe has shown that the port answers, and a load balancer may never come.
            annotations={"pulumi.com/skipAwait": "true"},
            origins={("spec", "type"): site.at("volcano", "dashboard", "serviceType")},
            spec={
                "type": spec.service_type,
                "selector": _SELECTOR,
                "ports": [port | ({"nodePort": spec.node_port} if spec.node_port else {})],
            },
        ),
    )


def _pod(spec: DashboardSpec, site: Site) -> Values:
    tag = f"v{spec.version.removeprefix('v')}"

    def container(name: str, image: str, port: int) -> Values:
        return {
            "name": name,
            "image": site.image(f"docker.io/volcanosh/{image}:{tag}"),
            "ports": [{"name": name, "containerPort": port}],
            "securityContext": {"allowPrivilegeEscalation": False, **({} if runs_as_root(tag) else _UNPRIVILEGED)},
        }

    frontend = container("frontend", FRONTEND, frontend_port(tag)) | {
        "readinessProbe": {"httpGet": {"path": "/", "port": "frontend"}},
        "volumeMounts": [{"name": name, "mountPath": path} for name, path in _NGINX_FOLDERS.items()],
    }
    backend = container("backend", BACKEND, BACKEND_PORT) | {"readinessProbe": {"tcpSocket": {"port": "backend"}}}
    return {
        "serviceAccountName": NAME,
        "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
        "tolerations": site.tolerations(),
        **({"imagePullSecrets": site.pull_secrets} if site.pull_secrets else {}),
        "containers": [frontend, backend],
        "volumes": [{"name": name, "emptyDir": {}} for name in _NGINX_FOLDERS],
    }
