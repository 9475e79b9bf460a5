"""The reported kinds of fault through other charts, versions and objects. `<<bad|good>>` marks where the two differ."""
# ruff: noqa: E501

import json
import re
from typing import NamedTuple

from tests.support import node

_CHOICE = re.compile(r"<<(.*?)\|(.*?)>>", re.DOTALL)


class Variant(NamedTuple):
    kind: str
    says: str
    files: dict

    def write(self, folder):
        for side, group in (("bad", r"\1"), ("good", r"\2")):
            (folder / side).mkdir()
            for name, content in self.files.items():
                parts = content if isinstance(content, list) else [content]
                text = "\n---\n".join(part if isinstance(part, str) else json.dumps(part) for part in parts)
                (folder / side / _CHOICE.sub(group, name)).write_text(_CHOICE.sub(group, text))


def kind(name, *variants):
    return [Variant(name, says, files) for says, files in variants]


def obj(api_kind, body, name="x", namespace="gpu-operator", metadata=""):
    api, _, what = api_kind.rpartition("/")
    return f"apiVersion: {api}\nkind: {what}\nmetadata: {{name: {name}, namespace: {namespace}, {metadata}}}\n{body}"


def policy(spec):
    return obj("nvidia.com/v1/ClusterPolicy", f"spec: {{{spec}}}", "cluster-policy")


def argo(chart, version, values):
    source = f"{{chart: {chart}, repoURL: 'https://charts.example', targetRevision: '{version}', helm: {{{values}}}}}"
    return obj(
        "argoproj.io/v1alpha1/Application", f"spec: {{source: {source}, destination: {{namespace: gpu-operator}}}}"
    )


def flux(chart, version, values):
    spec = f"{{chart: {{spec: {{chart: {chart}, version: '{version}'}}}}, values: {{{values}}}}}"
    return obj("helm.toolkit.fluxcd.io/v2/HelmRelease", f"spec: {spec}")


def template(container, pod=""):
    return f"template: {{metadata: {{labels: {{app: x}}}}, spec: {{containers: [{{name: main, {container}}}], {pod}}}}}"


def daemon_set(image, container="", pod=""):
    return obj("apps/v1/DaemonSet", f"spec: {{{template(f'image: {image!r}, {container}', pod)}}}")


def workload(limits, api_kind="apps/v1/Deployment", pod=""):
    spec = template(f"image: app, resources: {{limits: {{{limits}}}}}", pod)
    spec = f"jobTemplate: {{spec: {{{spec}}}}}" if "Cron" in api_kind else spec
    return obj(api_kind, f"spec: {{{f'tasks: [{{name: w, replicas: 1, {spec}}}]' if 'volcano' in api_kind else spec}}}")


def config_map(key, text, name="cfg", namespace="gpu-operator"):
    return obj("v1/ConfigMap", f"data:\n  {key}: |\n    " + text.replace("\n", "\n    "), name, namespace)


def sharing(mode="timeSlicing", section="", entry="name: nvidia.com/gpu, replicas: 4"):
    return f"{{version: v1, sharing: {{{mode}: {{resources: [{{{entry}}}], {section}}}}}}}"


def plugin_with(config, more=""):
    return {PLUGIN: f"{more}\nconfig:\n  map:\n    default: |\n      {config}"}


def operator_with(config, more=""):
    return {
        OPERATOR: f"{more}\ndevicePlugin: {{config: {{name: cfg, default: any}}}}",
        "cm.yaml": config_map("any", config),
    }


def claim(request="exactly: {deviceClassName: gpu.nvidia.com}", version="v1", parameters=None):
    opaque = f"{{driver: gpu.nvidia.com, parameters: {{apiVersion: resource.nvidia.com/v1beta1, {parameters}}}}}"
    config = f"config: [{{opaque: {opaque}}}]" if parameters else ""
    return obj(
        f"resource.k8s.io/{version}/ResourceClaim",
        f"spec: {{devices: {{requests: [{{name: gpu, {request}}}], {config}}}}}",
    )


def scheduler(plugins, actions="enqueue, allocate, backfill"):
    return f"{{actions: '{actions}', tiers: [{{plugins: [{{name: priority}}, {plugins}]}}]}}"


def volcano_with(plugins, **more):
    return {"volcano.values.yaml": f"custom:\n  scheduler_config_override: |\n    {scheduler(plugins, **more)}"}


def queue(name, spec):
    return obj("scheduling.volcano.sh/v1beta1/Queue", f"spec: {{{spec}}}", name)


def dashboard(tag, port, target):
    image = f"image: 'volcanosh/vc-dashboard-frontend:{tag}', ports: [{{name: frontend, containerPort: {port}}}]"
    service = obj("v1/Service", f"spec: {{selector: {{app: x}}, ports: [{{port: 80, targetPort: {target}}}]}}")
    return {M: [obj("apps/v1/Deployment", f"spec: {{{template(image)}}}"), service]}


def mig_node(layout, product="NVIDIA-A100-SXM4-80GB"):
    return node(product=product, labels={"nvidia.com/mig.config": layout})


def mig_layout(devices):
    text = f"{{version: v1, mig-configs: {{own: [{{devices: all, mig-enabled: true, mig-devices: {{{devices}}}}}]}}}}"
    return {M: config_map("config.yaml", text), N: mig_node("own")}


M, N = "manifests.yaml", "nodes.yaml"
OPERATOR, PLUGIN, EXPORTER, DRA, PROMETHEUS = (
    f"{chart}.values.yaml"
    for chart in (
        "gpu-operator",
        "nvidia-device-plugin",
        "dcgm-exporter",
        "dra-driver-nvidia-gpu",
        "kube-prometheus-stack",
    )
)
DRA_ON = "gpuResourcesEnabledOverride: true\n"
PLUGIN_IMAGE = "nvcr.io/nvidia/k8s-device-plugin:v0.17.4"
EXPORTER_IMAGE = "nvcr.io/nvidia/k8s/dcgm-exporter:4.4.2-4.7.1-ubuntu22.04"
VGPU_IMAGE = "projecthami/volcano-vgpu-device-plugin:v1.12.0"
K3S, SPARK = node(kubeletVersion="v1.34.2+k3s1"), node(product="NVIDIA-GB10", gpus=1, architecture="arm64")
TAINTED = node(taints=[{"key": "sku", "value": "gpu", "effect": "NoSchedule"}])
TWO_CARDS = node(allocatable={"nvidia.com/gpu": "2"})
VGPU_NODE = node(
    allocatable={"volcano.sh/vgpu-number": "20", "volcano.sh/vgpu-memory": "16384", "volcano.sh/vgpu-cores": "200"}
)
VGPU_POD = workload("volcano.sh/vgpu-number: 1", pod="schedulerName: volcano")
DEVICESHARE = "{name: deviceshare, arguments: {deviceshare.VGPUEnable: true}}"
K3S_SOCKET = "{name: CONTAINERD_SOCKET, value: /run/k3s/containerd/containerd.sock}"
K3S_CONFIG = "{name: CONTAINERD_CONFIG, value: /var/lib/rancher/k3s/agent/etc/containerd/config.toml}"
COUNTERS = "dcgmExporter: {config: {name: cfg}}"
OPEN_PROMETHEUS = "prometheus: {prometheusSpec: {serviceMonitorSelectorNilUsesHelmValues: false}}"
GPU = "nvidia.com/gpu"

# fmt: off
VARIANTS = [
    *kind("gpu-quantity-not-whole",
        ("whole number", {M: workload(f"{GPU}: <<500m|1>>", "batch/v1/CronJob")}),
        ("whole number", {M: workload("volcano.sh/vgpu-number: '<<1.5|1>>'", "batch.volcano.sh/v1alpha1/Job")})),
    *kind("gpu-resource-name-not-advertised",
        ("renameByDefault", plugin_with(sharing()) | {M: workload(f"{GPU}<<.shared|>>: 1", "batch/v1/Job")}),
        ("mixed", {OPERATOR: "mig: {strategy: <<single|mixed>>}", M: workload("nvidia.com/mig-1g.10gb: 1")}),
        ("mig-1g.10gb", {OPERATOR: "mig: {strategy: mixed}", N: mig_node("all-1g.10gb"), M: workload("nvidia.com/<<gpu|mig-1g.10gb>>: 1")}),
        ("gpus", {N: TWO_CARDS, M: workload("nvidia.com/<<gpus|gpu>>: 1")})),
    *kind("shared-gpu-request-above-one",
        ("failRequestsGreaterThanOne", operator_with(sharing(section="failRequestsGreaterThanOne: true")) | {M: workload(f"{GPU}: <<2|1>>")}),
        ("more than one", operator_with(sharing("mps")) | {N: node(), M: workload(f"{GPU}: <<2|1>>", "apps/v1/StatefulSet")})),
    *kind("pod-needs-more-gpus-than-any-node",
        ("insufficient", {N: [TWO_CARDS, node("b", allocatable={GPU: "2"})], M: workload(f"{GPU}: <<4|2>>", "batch.volcano.sh/v1alpha1/Job")}),
        ("insufficient", {OPERATOR: "", N: node(), M: workload(f"{GPU}: <<3|2>>", "batch/v1/CronJob")})),
    *kind("vgpu-number-above-physical-cards",
        ("physical", {N: VGPU_NODE, M: workload("volcano.sh/vgpu-number: <<3|2>>", "batch.volcano.sh/v1alpha1/Job")}),
        ("physical", {N: VGPU_NODE, M: workload("volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: <<9000|8000>>", pod="schedulerName: volcano")})),
    *kind("dra-claim-wrong-shape",
        ("exactly", {M: claim("<<exactly: {deviceClassName: gpu.nvidia.com}|deviceClassName: gpu.nvidia.com>>", "v1beta1")}),
        ("exactly", {M: claim("<<count: 2, exactly: {|exactly: {count: 2, >>deviceClassName: gpu.nvidia.com}", "v1beta2")})),
    *kind("dra-device-class-absent",
        ("gpus.enabled", {M: [flux("dra-driver-nvidia-gpu", "0.4.0", "gpuResourcesEnabledOverride: true, resources: {gpus: {enabled: <<false|true>>}}"), claim("exactly: {deviceClassName: mig.nvidia.com}")]}),
        ("gpu.nvidia.com", {DRA: DRA_ON, M: claim("exactly: {deviceClassName: <<nvidia.com/gpu|gpu.nvidia.com>>}")})),
    *kind("dra-feature-gate-off",
        ("MPSSupport", {DRA: DRA_ON + "featureGates: {<<TimeSlicingSettings|MPSSupport>>: true}", M: claim(parameters="kind: GpuConfig, sharing: {strategy: MPS}")}),
        ("PassthroughSupport", {DRA: DRA_ON + "<<|featureGates: {PassthroughSupport: true}>>", M: claim("exactly: {deviceClassName: vfio.gpu.nvidia.com}")})),
    *kind("dra-api-version-not-served",
        ("v1beta1", {N: node(), DRA: DRA_ON + "resourceApiVersion: resource.k8s.io/<<v1beta1|v1>>"}),
        ("v1beta2", {N: node(kubeletVersion="v1.33.4"), M: claim(version="<<v1|v1beta2>>")})),
    *kind("two-allocators-for-one-gpu",
        ("device plugin", {OPERATOR: "devicePlugin: {enabled: <<true|false>>}", PLUGIN: "runtimeClassName: nvidia"}),
        ("device plugin", {M: [policy("cdi: {enabled: false}, devicePlugin: {enabled: <<true|false>>}"), daemon_set(VGPU_IMAGE)]}),
        ("HAMi", {OPERATOR: "devicePlugin: {enabled: <<true|false>>}", M: [daemon_set("projecthami/hami:v2.6.0", "command: [nvidia-device-plugin]"), workload(f"{GPU}: 1, nvidia.com/gpumem: 3000")], N: TWO_CARDS}),
        ("device plugin", {DRA: DRA_ON + "resources: {gpus: {enabled: <<true|false>>}}", M: daemon_set(PLUGIN_IMAGE)})),
    *kind("dashboard-port-mismatch",
        ("8080", dashboard("v0.2.0", "<<80|8080>>", "<<80|8080>>")),
        ("8080", dashboard("v0.1.1", 8080, "<<80|frontend>>"))),
    *kind("driver-image-reference-malformed",
        ("driver.version", {M: policy("driver: {repository: nvcr.io/nvidia, image: driver, version: 580.105.08<<-rhel9.4|>>}")}),
        ("driver.repository", {OPERATOR: "driver: {repository: nvcr.io/nvidia<</driver|>>}"}),
        ("driver.version", {OPERATOR: "driver: {usePrecompiled: true, version: '580<<.105.08|>>'}"}),
        ("driver.version", {OPERATOR: "driver: {version: '580<<|.126.20>>'}"}),
        ("driver.image", {OPERATOR: "driver: {image: <<nvcr.io/nvidia/|>>driver}"}),
        ("ubuntu22.04", {M: obj("nvidia.com/v1alpha1/NVIDIADriver", "spec: {driverType: gpu, repository: nvcr.io/nvidia, image: driver, version: 580.105.08<<-ubuntu22.04|>>}")})),
    *kind("driver-image-missing-for-os",
        ("driver.enabled", {OPERATOR: "<<|driver: {enabled: false}>>", N: node(osImage="Container-Optimized OS from Google")}),
        ("driver.enabled", {M: policy("driver: {enabled: <<true|false>>}"), N: node(osImage="Amazon Linux 2")}),
        ("driver.enabled", {OPERATOR: "<<|driver: {enabled: false}>>", N: node(osImage="Talos (v1.11.2)")}),
        ("ubuntu", {OPERATOR: "", N: node(osImage="Ubuntu <<25.04|24.04.3 LTS>>")}),
        ("ubuntu24.04", {"gpu-operator@<<v24.6.2|v25.10.1>>.values.yaml": "", N: node(kubeletVersion="v1.30.2", containerRuntimeVersion="containerd://1.7.28")})),
    *kind("exporter-memory-limit-too-low",
        ("128Mi", {M: policy("dcgmExporter: {resources: {limits: {memory: <<128Mi|1Gi>>}}}")}),
        ("200M", {M: daemon_set(EXPORTER_IMAGE, "resources: {limits: {memory: <<200M|1Gi>>}}")}),
        ("256Mi", {M: flux("dcgm-exporter", "4.7.0", "<<|resources: {limits: {memory: 1Gi}}>>")})),
    *kind("scrape-timeout-above-interval",
        ("scrapeTimeout", {EXPORTER: "serviceMonitor: {interval: <<5s|30s>>}"}),
        ("scrapeTimeout", {M: obj("monitoring.coreos.com/v1/ServiceMonitor", "spec: {selector: {matchLabels: {app: nvidia-dcgm-exporter}}, endpoints: [{port: gpu-metrics, interval: 15s, scrapeTimeout: <<1m|10s>>}]}", "dcgm")})),
    *kind("gpu-metrics-not-scraped",
        ("release", {EXPORTER: "", PROMETHEUS: f"<<|{OPEN_PROMETHEUS}>>"}),
        ("serviceMonitor.enabled", {"gpu-operator@v25.10.1.values.yaml": "<<|dcgmExporter: {serviceMonitor: {enabled: true}}>>", PROMETHEUS: OPEN_PROMETHEUS}),
        ("gpu-metrics", {M: [obj("v1/Service", "spec: {ports: [{name: gpu-metrics, port: 9400}]}", metadata="labels: {app: dcgm}"), obj("monitoring.coreos.com/v1/ServiceMonitor", "spec: {selector: {matchLabels: {app: dcgm}}, endpoints: [{port: <<metrics|gpu-metrics>>}]}")]}),
        ("gpu-metrics", {OPERATOR: "dcgmExporter: {serviceMonitor: {enabled: false}}", PROMETHEUS: OPEN_PROMETHEUS, M: obj("monitoring.coreos.com/v1/ServiceMonitor", "spec: {selector: {matchLabels: {app: nvidia-dcgm-exporter}}, endpoints: [{port: <<metrics|gpu-metrics>>}]}", "dcgm")})),
    *kind("exporter-counter-file-unreadable",
        ("fields", {OPERATOR: COUNTERS, M: config_map("dcgm-metrics.csv", "DCGM_FI_DEV_GPU_UTIL, gauge, Utilization<<,|>> in percent")}),
        ("guage", {EXPORTER: "customMetrics: |\n  DCGM_FI_DEV_GPU_UTIL, <<guage|gauge>>, Utilization"}),
        ("dcgm-metrics.csv", {OPERATOR: COUNTERS, M: config_map("<<metrics|dcgm-metrics>>.csv", "DCGM_FI_DEV_GPU_UTIL, gauge, Utilization")})),
    *kind("runtime-class-not-applied",
        ("runtimeClassName", {N: K3S, M: daemon_set(PLUGIN_IMAGE, pod="<<|runtimeClassName: nvidia>>")}),
        ("runtimeClassName", {N: K3S, EXPORTER: "<<|runtimeClassName: nvidia>>"}),
        ("runtimeClassName", {N: K3S, PLUGIN: "runtimeClassName: nvidia", M: workload(f"{GPU}: 1", pod="<<|runtimeClassName: nvidia>>")})),
    *kind("helm-value-wrong-type",
        ("config.data", {OPERATOR: "devicePlugin: {config: {create: true, name: c, default: any, data: {any: <<{version: v1}|'version: v1'>>}}}"}),
        ("config.map", {PLUGIN: "config: {map: {default: <<{version: v1}|'version: v1'>>}}"}),
        ("toolkit.env", {OPERATOR: "toolkit: {env: <<{A: b}|[{name: A, value: b}]>>}"}),
        ("scheduler_config_override", {"volcano.values.yaml": "custom: {scheduler_config_override: <<|\">>" + scheduler("{name: gang}, {name: predicates}") + "<<|\">>}"}),
        ("nfd.enabled", {OPERATOR: "nfd: {enabled: <<'false'|false>>}"})),
    *kind("env-value-not-string",
        ("env", {M: policy("dcgmExporter: {env: [{name: DCGM_EXPORTER_INTERVAL, value: <<5000|'5000'>>}]}")}),
        ("env", {M: daemon_set(PLUGIN_IMAGE, "env: [{name: FAIL_ON_INIT_ERROR, value: <<false|'false'>>}]")}),
        ("env", {M: argo("gpu-operator", "v25.10.1", "valuesObject: {validator: {plugin: {env: [{name: WITH_WORKLOAD, value: <<no|'no'>>}]}}}")})),
    *kind("mig-profile-not-on-gpu",
        ("3g.40gb", {OPERATOR: "", N: mig_node("all-3g.<<40|20>>gb", "NVIDIA-A100-PCIE-40GB")}),
        ("1g.10gb", {M: policy("mig: {strategy: single}"), N: mig_node("all-1g.<<10|18>>gb", "NVIDIA-H200")}),
        ("MIG", {OPERATOR: "", N: mig_node("all-<<1g.5gb|disabled>>", "NVIDIA-A10")}),
        ("12, 24, 48, 96", {OPERATOR: "", N: node(product="NVIDIA-GH200-480GB", labels={"nvidia.com/gpu.memory": "97871", "nvidia.com/mig.config": "all-1g.<<10|12>>gb"})}),
        ("2g.10gb", mig_layout("2g.<<10|20>>gb: 3") | {OPERATOR: "migManager: {config: {name: cfg}}"})),
    *kind("mig-single-strategy-with-several-sizes",
        ("mixed", mig_layout("1g.10gb: 2, 3g.40gb: 1") | {OPERATOR: "mig: {strategy: <<single|mixed>>}\nmigManager: {config: {name: cfg}}"}),
        ("mixed", {M: policy("mig: {strategy: <<single|mixed>>}"), N: mig_node("all-balanced", "NVIDIA-H100-80GB-HBM3")})),
    *kind("toolkit-and-containerd-versions-clash",
        ("toolkit", {"gpu-operator@<<v24.6.2|v25.10.1>>.values.yaml": "driver: {enabled: false}", N: node()}),
        ("toolkit.version", {M: policy("toolkit: {version: <<v1.16.2-ubuntu20.04|v1.18.1>>}"), N: node()})),
    *kind("containerd-paths-not-those-of-distribution",
        ("CONTAINERD_SOCKET", {M: policy(f"toolkit: {{env: [{K3S_CONFIG}<<|, {K3S_SOCKET}>>]}}"), N: K3S}),
        ("CONTAINERD_", {OPERATOR: f"toolkit: {{env: [<<{K3S_CONFIG}, {K3S_SOCKET}|>>]}}", N: node(labels={"eks.amazonaws.com/nodegroup": "g"}, kubeletVersion="v1.34.2-eks-1")}),
        ("rke2", {"gpu-operator@v25.3.4.values.yaml": f"toolkit: {{env: [{K3S_SOCKET}, {K3S_CONFIG.replace('/k3s/', '/<<k3s|rke2>>/')}]}}", N: node(kubeletVersion="v1.33.2+rke2r1")}),
        ("/run/k0s", {OPERATOR: "<<|toolkit: {env: [{name: CONTAINERD_SOCKET, value: /run/k0s/containerd.sock}, {name: CONTAINERD_CONFIG, value: /etc/k0s/containerd.d/nvidia.toml}]}>>", N: node(kubeletVersion="v1.34.2+k0s")}),
        ("microk8s", {OPERATOR: "<<|toolkit: {enabled: false}>>", N: node(labels={"microk8s.io/cluster": "true"})})),
    *kind("taint-not-tolerated",
        ("sku", {N: TAINTED, PLUGIN: "<<|tolerations: [{operator: Exists}]>>"}),
        ("worker.tolerations", {N: node(product=None, taints=[{"key": "team", "effect": "NoSchedule"}]), OPERATOR: "daemonsets: {tolerations: [{key: team, operator: Exists}]}\n<<|node-feature-discovery: {worker: {tolerations: [{key: team, operator: Exists}]}}>>"}),
        ("worker.tolerations", {N: node(product=None, taints=[{"key": "dedicated", "value": "<<gpu|database>>", "effect": "NoSchedule"}]), OPERATOR: ""}),
        ("sku", {N: TAINTED, M: daemon_set(EXPORTER_IMAGE, pod="tolerations: [{key: sku, value: <<GPU|gpu>>}]")}),
        ("sku", {N: TAINTED, DRA: DRA_ON + "<<|kubeletPlugin: {tolerations: [{key: sku, operator: Exists}]}>>"})),
    *kind("daemonset-matches-no-node",
        ("accelerator", {N: node(), M: daemon_set(PLUGIN_IMAGE, pod="<<nodeSelector: {accelerator: nvidia}|>>")}),
        ("gpu=on", {N: node(), EXPORTER: "<<nodeSelector: {gpu: 'on'}|>>"}),
        ("gpu.present", {N: node(product=None, labels={"nvidia.com/gpu<<|.present>>": "true"}), DRA: DRA_ON})),
    *kind("queue-limit-impossible",
        ("capability", {M: queue("a", f"deserved: {{{GPU}: <<8|4>>}}, capability: {{{GPU}: 4}}")}),
        ("deserved", {M: queue("a", f"guarantee: {{resource: {{{GPU}: 2}}}}, deserved: {{{GPU}: <<1|2>>}}")}),
        ("capability", {M: [queue("a", f"capability: {{{GPU}: 4}}"), queue("b", f"parent: a, capability: {{{GPU}: <<8|4>>}}")]}),
        ("guarantee", {N: TWO_CARDS, M: queue("a", "guarantee: {resource: {cpu: <<64|8>>}}, deserved: {cpu: <<64|8>>}")})),
    *kind("volcano-plugin-missing",
        ("capacity", volcano_with("{name: gang}, {name: predicates}, {name: <<proportion|capacity>>}", actions="enqueue, allocate, reclaim") | {M: queue("a", f"deserved: {{{GPU}: 2}}")}),
        ("deviceshare", {"volcano.values.yaml": "<<|" + volcano_with(DEVICESHARE + ", {name: predicates}")["volcano.values.yaml"] + ">>", M: VGPU_POD}),
        ("predicates", {M: [config_map("volcano-scheduler.conf", scheduler(DEVICESHARE + "<<|, {name: predicates}>>"), "volcano-scheduler-configmap"), VGPU_POD]}),
        ("gang", volcano_with("{name: predicates}<<|, {name: gang}>>") | {M: workload(f"{GPU}: 1", "batch.volcano.sh/v1alpha1/Job").replace("replicas: 1", "replicas: 4").replace("{tasks", "{minAvailable: 4, tasks")}),
        ("proportion", volcano_with("{name: gang}, {name: predicates}<<|, {name: proportion}>>") | {M: queue("a", f"capability: {{{GPU}: 4}}")})),
    *kind("vgpu-memory-factor-too-small",
        ("gpuMemoryFactor", {N: node(gpus=8), M: [daemon_set(VGPU_IMAGE), config_map("device-config.yaml", "nvidia: {resourceCountName: volcano.sh/vgpu-number, resourceMemoryName: volcano.sh/vgpu-memory, resourceCoreName: volcano.sh/vgpu-cores, deviceSplitCount: 10, gpuMemoryFactor: <<10|11>>}", "volcano-vgpu-device-config", "kube-system")]}),
        ("factor", {N: node(gpus=1), M: daemon_set(VGPU_IMAGE.replace("1.12.0", "1.9.4"), "args: [--device-split-count=10<<|, --gpu-memory-factor=10>>]")})),
    *kind("sharing-config-not-loaded",
        ("--config-file", {M: [config_map("any", sharing()), daemon_set(PLUGIN_IMAGE, "<<envFrom: [{configMapRef: {name: cfg}}]|volumeMounts: [{name: c, mountPath: /c}], args: [--config-file=/c/any]>>", "volumes: [{name: c, configMap: {name: cfg}}]")]}),
        ("config.default", {OPERATOR: "devicePlugin: {config: {name: cfg<<|, default: any>>}}", M: config_map("any", sharing()), N: node()}),
        ("reads it from", {M: [flux("gpu-operator", "v26.7.0", "devicePlugin: {config: {name: cfg, default: any}}"), config_map("any", sharing(), namespace="<<default|gpu-operator>>")]}),
        ("a100", operator_with(sharing()) | {N: node(labels={"nvidia.com/device-plugin.config": "<<a100|any>>"})}),
        ("config.name", {M: [policy("devicePlugin: {<<|config: {name: cfg, default: any}>>}"), config_map("any", sharing())]}),
        ("--config-file", {M: [config_map("any", sharing()), daemon_set(PLUGIN_IMAGE, "volumeMounts: [{name: c, mountPath: /c}]<<|, env: [{name: CONFIG_FILE, value: /c/any}]>>", "volumes: [{name: c, configMap: {name: cfg}}]")]})),
    *kind("sharing-replicas-below-two",
        ("replicas", operator_with(sharing("mps", entry="name: nvidia.com/gpu, replicas: <<0|2>>"))),
        ("replicas", {M: config_map("any", sharing(entry="name: nvidia.com/gpu, replicas: <<1|2>>"))})),
    *kind("sharing-field-ignored",
        ("sharing", {PLUGIN: "<<sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}|>>"}),
        ("rename", plugin_with(sharing(entry="name: nvidia.com/gpu, replicas: 4<<, rename: nvidia.com/a100|>>"))),
        ("devices", plugin_with(sharing(entry="name: nvidia.com/gpu, replicas: 4<<, devices: [0]|>>"))),
        ("timeSlicing", operator_with(sharing("<<time-slicing|timeSlicing>>"))),
        ("failRequestsGreaterThanOne", operator_with(sharing(entry="name: nvidia.com/gpu, replicas: 4<<, failRequestsGreaterThanOne: true|>>"))),
        ("mig.strategy", operator_with("{version: v1, flags: {migStrategy: mixed}}", "<<|mig: {strategy: mixed}>>"))),
    *kind("component-too-old-for-gb10",
        ("0.17.4", {N: SPARK, M: daemon_set("nvcr.io/nvidia/k8s-device-plugin:<<v0.13.0|v0.18.0>>")}),
        ("0.17.4", {N: SPARK, "nvidia-device-plugin@<<0.17.1|0.17.4>>.values.yaml": ""}),
        ("0.4.0", {N: SPARK, "<<nvidia-dra-driver-gpu@25.8.0|dra-driver-nvidia-gpu>>.values.yaml": DRA_ON + "resources: {computeDomains: {enabled: false}}"})),
]
# fmt: on
