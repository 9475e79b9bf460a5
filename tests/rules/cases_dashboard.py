from tests.support import Case
from tests.volcano.samples import dashboard, service, thing, workload

FINE = dashboard("v0.2.0", 8080, "frontend")
PORTS = [{"name": "metrics", "containerPort": 9400}]
EXPORTER = workload("DaemonSet", "app", {"name": "a", "image": "gpu-exporter", "ports": PORTS})
UNRELATED = workload("DaemonSet", "app", {"name": "a", "image": "kafka", "ports": PORTS})
PATHS = [{"backend": {"service": {"name": "volcano-dashboard"}}}]
INGRESS = thing("networking.k8s.io/v1", "Ingress", "web", spec={"rules": [{"http": {"paths": PATHS}}]})


def targeting(port):
    return {"all.yaml": [EXPORTER, service("app", port)]}


def spec(text):
    return f"volcano: {{dashboard: {{enabled: true, {text}}}}}"


CASES = [
    Case("service-target-port", targeting("metric"), targeting("metrics"), "did you mean 'metrics'"),
    Case("service-target-port", targeting(9401), targeting(9400), "declares only 9400"),
    Case("service-target-port", targeting(1), {"all.yaml": [UNRELATED, service("app", 1)]}, "declares only 9400"),
    Case("service-target-port", targeting(None), {"all.yaml": [EXPORTER, service("other", 1)]}, "targetPort 80"),
    Case("service-target-port", dashboard("latest", 8080, 80), dashboard("latest", 8080, 8080), "8080"),
    Case("dashboard-port-mismatch", dashboard("v0.1.0", 8080, 8080), dashboard("v0.1.0", 8080, 80), "listens on 80"),
    Case("dashboard-port-mismatch", dashboard("v0.2.0", 8080, 80), FINE, "listens on 8080"),
    Case("dashboard-port-mismatch", dashboard("v0.1.1", 80, "frontend"), FINE, "'frontend', which is 80"),
    Case("dashboard-port-mismatch", dashboard("v0.2.0", 8080, 8080, probe=80), FINE, "readinessProbe"),
    Case("dashboard-image-unpinned", dashboard("latest", 8080, 8080), FINE, "v0.2.0"),
    Case("dashboard-exposed", spec("writable: true, serviceType: NodePort"), spec("writable: true"), "run any pod"),
    Case("dashboard-exposed", dashboard("v0.2.0", 8080, 8080, type="LoadBalancer"), FINE, "read the spec"),
    Case("dashboard-exposed", FINE | {"ingress.yaml": INGRESS}, FINE, "Ingress/web"),
]
