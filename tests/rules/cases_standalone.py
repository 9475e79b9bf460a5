import yaml

from tests.device_plugin.objects import daemon_set, rancher_node, runtime_class
from tests.support import Case, node

OPERATOR, PLUGIN = "gpu-operator.values.yaml", "nvidia-device-plugin.values.yaml"
EXPORTER = "dcgm-exporter.values.yaml"
NO_OPERATOR = "operator: {enabled: false}\n"
BY_CLASS, K3S = "runtimeClassName: nvidia", rancher_node()
NO_PLUGIN = "devicePlugin: {enabled: false}\n"
TWO_CONFIGS = "config:\n  map: {a: 'version: v1', b: 'version: v1'}\n"
AMD = "pools: {main: {gpu: MI210, nodes: [a], sharing: {mode: %s}}}"
ALL_FIVE = {
    "memory.available": "1Gi",
    "nodefs.available": "5%",
    "imagefs.available": "5%",
    "nodefs.inodesFree": "5%",
    "imagefs.inodesFree": "5%",
}


def kubelet(**settings):
    return {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", **settings}


def kept_by_kubeadm(config):
    data = {"kubelet": yaml.safe_dump(config)}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubelet-config"}, "data": data}


def evicting(thresholds):
    return rancher_node("--kubelet-arg", "eviction-hard=" + ",".join(f"{k}<{v}" for k, v in thresholds.items()))


def by_hand(image, nodes, **container):
    return Case(
        "runtime-class-not-applied",
        bad={"ds.yaml": daemon_set(image, **container), "nodes.yaml": nodes},
        good={"ds.yaml": daemon_set(image, {"runtimeClassName": "nvidia"}, **container), "nodes.yaml": nodes},
        says="spec.template.spec.runtimeClassName: nvidia",
    )


def charted(says, bad, good, **both):
    files = {f"{name}.yaml": content for name, content in both.items()}
    return Case(
        "runtime-class-not-applied", bad={PLUGIN: "", **files, **bad}, good={PLUGIN: "", **files, **good}, says=says
    )


CASES = [
    charted("k3s keeps runc", {}, {PLUGIN: BY_CLASS}, nodes=K3S),
    charted("rke2 keeps runc", {}, {PLUGIN: BY_CLASS}, nodes=rancher_node(distribution="rke2")),
    charted("microk8s", {}, {PLUGIN: BY_CLASS}, nodes=node(labels={"microk8s.io/cluster": "true"})),
    charted("k3s", {"nodes.yaml": K3S}, {"nodes.yaml": rancher_node("--default-runtime", "nvidia")}),
    charted("k3s", {"nodes.yaml": K3S}, {"nodes.yaml": node()}),
    charted(
        "--default-runtime crun",
        {"nodes.yaml": rancher_node("--default-runtime=crun")},
        {"nodes.yaml": rancher_node("--default-runtime=nvidia")},
    ),
    charted("k3s", {}, {PLUGIN: "deviceListStrategy: cdi-cri\nnvidiaDriverRoot: /"}, nodes=K3S),
    charted("k3s", {"nodes.yaml": K3S}, {}, cluster="cluster: {distribution: k3s}\nowners: {toolkit: host}"),
    charted("runtime class runc", {PLUGIN: "runtimeClassName: runc"}, {PLUGIN: BY_CLASS}, nodes=K3S),
    charted("RuntimeClass/nvidia", {}, {PLUGIN: BY_CLASS}, nodes=node(), classes=runtime_class()),
    charted("gfd.runtimeClassName", {PLUGIN: "gfd: {runtimeClassName: nvidia}"}, {PLUGIN: BY_CLASS}),
    charted("cdi.enabled", {OPERATOR: NO_PLUGIN}, {OPERATOR: NO_PLUGIN + "cdi: {enabled: false}"}),
    charted(
        "cdi.enabled",
        {OPERATOR: NO_PLUGIN},
        {OPERATOR: NO_PLUGIN + "toolkit: {env: [{name: NVIDIA_RUNTIME_SET_AS_DEFAULT, value: 'true'}]}"},
    ),
    charted("cdi.enabled", {OPERATOR: NO_PLUGIN}, {"gpu-operator@v25.3.4.values.yaml": NO_PLUGIN}),
    by_hand("nvcr.io/nvidia/k8s-device-plugin:v0.17.4", rancher_node(product=None)),
    by_hand("nvcr.io/nvidia/k8s-device-plugin:v0.17.4", K3S, command=["gpu-feature-discovery"]),
    by_hand("nvcr.io/nvidia/gpu-feature-discovery:v0.8.2", K3S),
    by_hand("nvcr.io/nvidia/k8s/dcgm-exporter:4.5.3-4.8.2-distroless", K3S),
    charted(
        "chart dcgm-exporter", {EXPORTER: "", PLUGIN: BY_CLASS}, {EXPORTER: BY_CLASS, PLUGIN: BY_CLASS}, nodes=node()
    ),
    by_hand("docker.io/projecthami/volcano-vgpu-device-plugin:v1.12.0", K3S),
    Case(
        "runtime-class-missing",
        bad={OPERATOR: NO_PLUGIN + "cdi: {nriPluginEnabled: true}", PLUGIN: BY_CLASS},
        good={OPERATOR: NO_PLUGIN, PLUGIN: BY_CLASS},
        says="nriPluginEnabled",
    ),
    Case(
        "runtime-class-missing",
        bad={PLUGIN: "runtimeClassName: nvidia-gpu", "nodes.yaml": K3S},
        good={PLUGIN: "runtimeClassName: nvidia-gpu", "nodes.yaml": K3S, "class.yaml": runtime_class("nvidia-gpu")},
        says="use nvidia",
    ),
    Case(
        "plugin-values-refused",
        bad=NO_OPERATOR + "releases: {nvidia-device-plugin: {namespace: default}}",
        good=NO_OPERATOR + "releases: {nvidia-device-plugin: {namespace: gpu}}",
        says="allowDefaultNamespace",
    ),
    Case("plugin-values-refused", bad={PLUGIN: "namespace: gpu"}, good={PLUGIN: ""}, says="`namespace`"),
    Case(
        "plugin-values-refused",
        bad={PLUGIN: TWO_CONFIGS + "  default: a\n  name: mine"},
        good={PLUGIN: TWO_CONFIGS + "  default: a"},
        says="config.name and config.map",
    ),
    Case(
        "plugin-values-refused",
        bad={PLUGIN: TWO_CONFIGS},
        good={PLUGIN: TWO_CONFIGS + "  fallbackStrategies: [empty]"},
        says="one of a, b",
    ),
    Case("amd-sharing-unsupported", bad=AMD % "time-slicing, replicas: 2", good=AMD % "whole", says="amd.com/gpu"),
    Case("amd-sharing-unsupported", bad=AMD % "dra", good=AMD % "whole", says="dra"),
    Case(
        "amd-labeller-pull-secret",
        bad=AMD % "whole" + "\nmirror: {registry: cr.example.com, pullSecrets: [key]}",
        good=AMD % "whole" + "\nmirror: {registry: cr.example.com}",
        says="labeller.enabled: false",
    ),
    Case(
        "eviction-partial",
        bad={"nodes.yaml": evicting({key: limit for key, limit in ALL_FIVE.items() if "fs" in key})},
        good={"nodes.yaml": evicting(ALL_FIVE)},
        says="leaves out memory.available,",
    ),
    Case(
        "eviction-partial",
        bad={"kubelet.yaml": kubelet(evictionHard={"memory.available": "1Gi"})},
        good={"kubelet.yaml": kubelet(evictionHard={"memory.available": "1Gi"}, mergeDefaultEvictionSettings=True)},
        says="nodefs.available",
    ),
    Case(
        "eviction-partial",
        bad={"kubelet.yaml": kept_by_kubeadm(kubelet(evictionHard={"nodefs.available": "5%"}))},
        good={"kubelet.yaml": kept_by_kubeadm(kubelet(evictionHard=ALL_FIVE))},
        says="memory.available",
    ),
]
