from tests.support import Case, node

OPERATOR, CHART = "gpu-operator.values.yaml", "dcgm-exporter.values.yaml"
STACK = "kube-prometheus-stack.values.yaml"
TAKES_ALL = "prometheus: {prometheusSpec: {serviceMonitorSelectorNilUsesHelmValues: false}}"
ON = "monitoring: {enabled: true}\n"
LINE = "DCGM_FI_DEV_GPU_UTIL, gauge, Busy.\n"


def kube(kind, name="dcgm", namespace="gpu", labels=None, **fields):
    api = {"ConfigMap": "v1", "Service": "v1", "DaemonSet": "apps/v1"}.get(kind, "monitoring.coreos.com/v1")
    metadata = {"name": name, "namespace": namespace, "labels": labels or {}}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


def by_hand(image="dcgm-exporter:4.5.3-4.8.2-distroless", volumes=(), **container):
    ports = [{"name": "metrics", "containerPort": 9400}]
    containers = [{"name": "exporter", "image": f"nvcr.io/nvidia/k8s/{image}", "ports": ports, **container}]
    template = {"metadata": {"labels": {"app": "dcgm"}}, "spec": {"containers": containers, "volumes": list(volumes)}}
    return kube("DaemonSet", spec={"template": template})


def mounting(key, text):
    exporter = by_hand(
        args=["-f", "/conf/list.csv"],
        volumeMounts=[{"name": "list", "mountPath": "/conf"}],
        volumes=[{"name": "list", "configMap": {"name": "dcgm"}}],
    )
    return {"all.yaml": [exporter, kube("ConfigMap", data={key: text})]}


def counters(text, key="dcgm-metrics.csv", **exporter):
    values = {"dcgmExporter": {"config": {"name": "dcgm"}, **exporter}}
    return {OPERATOR: values, "list.yaml": kube("ConfigMap", data={key: text})}


def monitor(kind="ServiceMonitor", app="nvidia-dcgm-exporter", namespace="gpu", labels=None, **endpoint):
    key = "endpoints" if kind == "ServiceMonitor" else "podMetricsEndpoints"
    return kube(kind, "dcgm", namespace, labels, spec={"selector": {"matchLabels": {"app": app}}, key: [endpoint]})


def own_monitor(**settings):
    return {OPERATOR: "dcgmExporter: {serviceMonitor: {enabled: false}}", "monitor.yaml": monitor(**settings)}


def alert(expr, labels=None):
    return kube("PrometheusRule", labels=labels, spec={"groups": [{"rules": [{"alert": "Mine", "expr": expr}]}]})


def alerting(expr, values=OPERATOR):
    return {values: "", "rules.yaml": alert(expr)}


def dashboard(expr):
    return {OPERATOR: "", "panels.yaml": kube("ConfigMap", data={"gpu.json": f'{{"panels": [{{"expr": "{expr}"}}]}}'})}


def server(**spec):
    return {"all.yaml": [monitor(labels={"team": "ml"}), kube("Prometheus", "main", "monitoring", spec=spec)]}


def limited(memory):
    return {"resources": {"limits": {"memory": memory}}}


MEMORY, FILE, TIMEOUT = "exporter-memory-limit", "exporter-counter-file", "scrape-timeout-above-interval"
IGNORED, UNSCRAPED = "monitor-ignored", "gpu-metrics-not-scraped"
EVERYTHING = server(serviceMonitorSelector={}, serviceMonitorNamespaceSelector={})
DRA = "kubernetesDRA: {enabled: true}"
ACK = "profile: ack\npools: {main: {gpu: A10, nodes: [a]}}\n"

CASES = [
    Case(MEMORY, {"dcgm-exporter@4.7.1.values.yaml": "{}"}, {"dcgm-exporter@4.6.0.values.yaml": "{}"}, "256Mi by"),
    Case(MEMORY, {CHART: "{}", "n.yaml": node(gpus=8)}, {CHART: "{}", "n.yaml": node(gpus=4)}, "8 cards"),
    Case(MEMORY, {"a.yaml": by_hand(**limited("128Mi"))}, {"a.yaml": by_hand(**limited("1Gi"))}, "OOMKilled"),
    Case(
        MEMORY,
        {OPERATOR: {"dcgmExporter": limited("256Mi")}},
        {OPERATOR: {"dcgmExporter": limited("256Mi"), "dcgm": {"enabled": True}}},
        "dcgmExporter.resources.limits.memory",
    ),
    Case(FILE, counters(f"# Load\n{LINE}", version="2.3.4-2.6.4-ubuntu20.04"), counters(f"# Load\n{LINE}"), "comment"),
    Case(FILE, counters("DCGM_FI_DEV_GPU_UTIL, gauge, a, b"), counters('DCGM_FI_DEV_GPU_UTIL,gauge,"a, b"'), "(4, not"),
    Case(FILE, counters('DCGM_FI_DEV_GPU_UTIL, gauge, "Busy"'), counters(LINE), "bare quote"),
    Case(FILE, counters(f"{LINE}  # Heat"), counters(f"{LINE}\n# Heat"), "indented comment"),
    Case(FILE, counters(LINE, key="metrics.csv"), counters(LINE), "dcgm-metrics.csv"),
    Case(FILE, mounting("other.csv", LINE), mounting("list.csv", LINE), "list.csv"),
    Case(FILE, mounting("list.csv", LINE.replace("gauge", "guage")), mounting("list.csv", LINE), "'gauge'"),
    Case(FILE, {CHART: "arguments: [-f, /etc/mine.csv]"}, {CHART: "arguments: []"}, "/etc/mine.csv"),
    Case(
        FILE,
        {CHART: {"customMetrics": "DCGM_FI_DEV_FAN_SPEEED, gauge, Fan."}},
        {CHART: {"customMetrics": "DCGM_FI_DEV_FAN_SPEED, gauge, Fan."}},
        "did you mean DCGM_FI_DEV_FAN_SPEED?",
    ),
    Case("two-exporters", {OPERATOR: "", CHART: ""}, {OPERATOR: "dcgmExporter: {enabled: false}", CHART: ""}, "both"),
    Case(
        "exporter-without-gpu",
        {CHART: "{}", "n.yaml": [node(), node("cpu-1", None)]},
        {CHART: "nodeSelector: {nvidia.com/gpu.present: 'true'}", "n.yaml": [node(), node("cpu-1", None)]},
        "cpu-1",
    ),
    Case(
        "exporter-dra-api",
        {CHART: DRA, "n.yaml": node()},
        {CHART: DRA, "n.yaml": node(kubeletVersion="v1.32.1")},
        "v1beta1",
    ),
    Case("exporter-retired", {"a.yaml": by_hand("pod-gpu-metrics-exporter:v1.0.0")}, {"a.yaml": by_hand()}, "9400"),
    Case(
        TIMEOUT,
        {OPERATOR: "dcgmExporter: {serviceMonitor: {interval: 5s}}"},
        {OPERATOR: "dcgmExporter: {serviceMonitor: {interval: 5s, scrapeTimeout: 5s}}"},
        "10s by default",
    ),
    Case(
        TIMEOUT,
        {CHART: "serviceMonitor: {interval: 5s}"},
        {"dcgm-exporter@4.6.0.values.yaml": "serviceMonitor: {interval: 5s}"},
        "serviceMonitor.scrapeTimeout",
    ),
    Case(
        TIMEOUT,
        {"a.yaml": monitor("PodMonitor", interval="1m", scrapeTimeout="1m30s")},
        {"a.yaml": monitor("PodMonitor", interval="1m", scrapeTimeout="60000ms")},
        "60s or less",
    ),
    Case(
        TIMEOUT,
        {STACK: TAKES_ALL, "a.yaml": monitor(scrapeTimeout="45s")},
        {STACK: "prometheus: {prometheusSpec: {scrapeInterval: 1m}}", "a.yaml": monitor(scrapeTimeout="45s")},
        "30s or less",
    ),
    Case(IGNORED, {OPERATOR: "{}", STACK: ""}, {OPERATOR: "", STACK: TAKES_ALL}, "NilUsesHelmValues: false"),
    Case(
        IGNORED,
        {CHART: "{}", STACK: ""},
        {CHART: "serviceMonitor: {additionalLabels: {release: mon}}", STACK: ""},
        "serviceMonitor.additionalLabels",
    ),
    Case(
        IGNORED,
        {STACK: TAKES_ALL, "a.yaml": alert("DCGM_FI_DEV_GPU_TEMP > 80")},
        {STACK: TAKES_ALL, "a.yaml": alert("DCGM_FI_DEV_GPU_TEMP > 80", {"release": "mon"})},
        "ruleSelector",
    ),
    Case(IGNORED, server(replicas=1), EVERYTHING, "selects nothing"),
    Case(IGNORED, server(serviceMonitorSelector={}), EVERYTHING, "looks only in monitoring"),
    Case(
        IGNORED,
        ON + "values: {kube-prometheus-stack: {prometheus: {prometheusSpec: {ruleSelector: {matchLabels: {a: b}}}}}}",
        ON,
        "a: b",
    ),
    Case(
        UNSCRAPED,
        {"gpu-operator@v26.3.3.values.yaml": "{}", STACK: TAKES_ALL},
        {"gpu-operator@v26.3.3.values.yaml": "dcgmExporter: {serviceMonitor: {enabled: true}}", STACK: TAKES_ALL},
        "dcgmExporter.serviceMonitor.enabled",
    ),
    Case(UNSCRAPED, own_monitor(port="metrics"), own_monitor(port="gpu-metrics"), "to gpu-metrics"),
    Case(UNSCRAPED, own_monitor(app="dcgm-exporter"), own_monitor(), "app: nvidia-dcgm-exporter"),
    Case(UNSCRAPED, own_monitor(path="/gpu/metrics"), own_monitor(path="/metrics"), "/gpu/metrics"),
    Case(
        UNSCRAPED,
        {"a.yaml": [by_hand(), monitor("PodMonitor", "dcgm", "monitoring", port="metrics")]},
        {"a.yaml": [by_hand(), monitor("PodMonitor", "dcgm", port="metrics")]},
        "namespaceSelector.matchNames",
    ),
    Case("monitor-crd-missing", "values: {gpu-operator: {dcgmExporter: {serviceMonitor: {enabled: true}}}}", ON, "CRD"),
    Case("prometheus-beside-arms", ACK + "monitoring: {enabled: true, prometheus: {owner: stack}}", ACK + ON, "9100"),
    Case("prometheus-crds-not-upgraded", {STACK: TAKES_ALL}, ON, "crds.upgradeJob.enabled"),
    Case(
        "node-port-clash",
        "monitoring: {enabled: true, nodePorts: {exporter: 30300, grafana: 30300}}",
        "monitoring: {enabled: true, nodePorts: {exporter: 32410, grafana: 30300}}",
        "30300",
    ),
    Case(
        "metrics-without-login",
        "monitoring: {enabled: true, nodePorts: {prometheus: 30909}}",
        "monitoring: {enabled: true, nodePorts: {grafana: 30300}}",
        "Prometheus",
    ),
    Case("metrics-without-login", "monitoring: {enabled: true, nodePorts: {exporter: 32410}}", ON, "exporter"),
    Case(
        "metric-not-collected",
        alerting("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0"),
        alerting('DCGM_FI_DEV_GPU_TEMP{DCGM_FI_DEV_BRAND="DCGM_FI_X"} > 80'),
        "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL",
    ),
    Case("metric-not-collected", dashboard("dcgm_sm_clock"), dashboard("dcgm_my_recording"), "DCGM_FI_ names"),
    Case(
        "metric-not-collected",
        counters(LINE) | {"a.yaml": alert("DCGM_FI_DEV_GPU_TEMP > 80")},
        counters(LINE) | {"a.yaml": alert("DCGM_FI_DEV_GPU_UTIL > 80")},
        "DCGM_FI_DEV_GPU_TEMP",
    ),
    Case(
        "metric-label-absent",
        alerting("max by (Hostname) (DCGM_FI_DEV_GPU_TEMP) > 80"),
        alerting("max by (Hostname) (DCGM_FI_DEV_GPU_TEMP) > 80", CHART),
        "use hostname",
    ),
    Case(
        "metric-label-absent",
        dashboard(r"DCGM_FI_DEV_GPU_UTIL{pod_name=\"a\"}"),
        dashboard(r"DCGM_FI_DEV_GPU_UTIL{exported_pod=\"a\"}"),
        "use pod",
    ),
    Case("xid-alert-misreads-gauge", alerting("DCGM_FI_DEV_XID_ERRORS > 0"), ON, "DCGM_EXP_XID_ERRORS_COUNT"),
    Case("gpu-total-double-counts", dashboard("sum(DCGM_FI_DEV_POWER_USAGE)"), ON, "max by (UUID"),
]
