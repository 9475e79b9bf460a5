from tests.support import Case, node


def operator(values="", version="", **files):
    return {f"gpu-operator{version and '@' + version}.values.yaml": values} | {
        f"{name}.yaml": content for name, content in files.items()
    }


def policy(**spec):
    return {
        "apiVersion": "nvidia.com/v1",
        "kind": "ClusterPolicy",
        "metadata": {"name": "cluster-policy"},
        "spec": spec,
    }


def toolkit_env(**variables):
    return {"toolkit": {"env": [{"name": name, "value": value} for name, value in variables.items()]}}


V100 = "pools: {old: {gpu: V100, nodes: [a]}}\n"
K3S, RKE2 = node(kubeletVersion="v1.34.2+k3s1"), node(kubeletVersion="v1.34.2+rke2r1")
SOCKET = "/run/k3s/containerd/containerd.sock"
K3S_CONFIG = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml"
K3S_RIGHT = toolkit_env(CONTAINERD_SOCKET=SOCKET, CONTAINERD_CONFIG=K3S_CONFIG)
ARGO = {
    "apiVersion": "argoproj.io/v1alpha1",
    "kind": "Application",
    "metadata": {"name": "gpus"},
    "spec": {
        "destination": {"namespace": "gpu-operator"},
        "source": {
            "chart": "gpu-operator",
            "repoURL": "https://helm.ngc.nvidia.com/nvidia",
            "targetRevision": "v26.7.0",
        },
    },
}


def namespace(level):
    labels = {"pod-security.kubernetes.io/enforce": level}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "gpu-operator", "labels": labels}}


SECTIONS = {name: {} for name in ("daemonsets", "dcgm", "dcgmExporter", "devicePlugin", "gfd", "operator", "toolkit")}
PINNED = {"version": "580.105.08"}

CASES = [
    Case(
        "operand-image-incomplete",
        bad={"policy.yaml": policy(driver=PINNED, **SECTIONS)},
        good={"policy.yaml": policy(driver=PINNED | {"repository": "nvcr.io/nvidia", "image": "driver"}, **SECTIONS)},
        says="spec.driver.version is set without repository and image",
    ),
    Case(
        "operand-image-incomplete",
        bad={"policy.yaml": policy(driver={}, validator={"repository": "mirror.example", "image": "x"}, **SECTIONS)},
        good={"patch.yaml": policy(validator={"repository": "mirror.example", "image": "x"})},
        says="add version",
    ),
    Case(
        "operator-kubernetes-version",
        bad="cluster: {kubernetes: '1.31'}\nversions: {gpu-operator: v26.7.0}",
        good="cluster: {kubernetes: '1.31'}",
        says="use v25.10.1",
    ),
    Case(
        "operator-card-unsupported",
        bad="profile: dgx-spark\npools: {s: {gpu: GB10, nodes: [s]}}\ncluster: {kubernetes: '1.29'}",
        good="profile: dgx-spark\npools: {s: {gpu: GB10, nodes: [s]}}\ncluster: {kubernetes: '1.30'}",
        says="v25.10.1 or later",
    ),
    Case("operator-release-faulty", operator(version="v25.10.0"), operator(version="v25.10.1"), "v25.10.1"),
    Case(
        "operator-installed-twice",
        bad={"apps.yaml": [ARGO, ARGO | {"metadata": {"name": "more-gpus"}}]},
        good={"apps.yaml": ARGO},
        says="more-gpus",
    ),
    Case(
        "operator-values-conflict",
        bad=operator("{gpuCluster: {deployCR: true}, driver: {enabled: false}}"),
        good=operator("{gpuCluster: {deployCR: true}, clusterPolicy: {deployCR: false}, driver: {enabled: false}}"),
        says="clusterPolicy.deployCR: false",
    ),
    Case(
        "operator-values-conflict",
        bad=operator("cdi: {enabled: false, nriPluginEnabled: true}"),
        good=operator("cdi: {nriPluginEnabled: true}"),
        says="needs cdi.enabled",
    ),
    Case("operator-values-conflict", operator("mig: {strategy: Mixed}"), operator("mig: {strategy: mixed}"), "Mixed"),
    Case(
        "operator-config-not-created",
        bad=operator("devicePlugin: {config: {name: c, default: a, data: {a: 'version: v1'}}}"),
        good=operator("devicePlugin: {config: {create: true, name: c, default: a, data: {a: 'version: v1'}}}"),
        says="devicePlugin.config.create",
    ),
    Case("operand-downgraded", operator("devicePlugin: {version: v0.17.4}"), operator(), "v0.20.0"),
    Case(
        "namespace-not-privileged",
        bad={"apps.yaml": [ARGO, namespace("baseline")]},
        good={"apps.yaml": [ARGO, namespace("privileged")]},
        says="baseline",
    ),
    Case("driver-card-unsupported", V100 + "driver: {version: 595.91.07}", V100, '"580.126.20"'),
    Case(
        "driver-card-unsupported",
        bad=operator(nodes=node(product="Tesla-P100-PCIE-16GB", labels={"nvidia.com/gpu.family": "pascal"})),
        good=operator(nodes=node(product="Tesla-T4")),
        says="ends at branch 580",
    ),
    Case(
        "driver-card-unsupported",
        bad="profile: dgx-spark\ndriver: {version: 570.172.08}\npools: {s: {gpu: GB10, nodes: [s]}}",
        good="profile: dgx-spark\ndriver: {version: 580.95.05}\npools: {s: {gpu: GB10, nodes: [s]}}",
        says="starts at branch 580",
    ),
    Case(
        "driver-image-malformed",
        bad={"policy.yaml": policy(driver={"version": "580.105.08-rhel9.4"})},
        good={"policy.yaml": policy(driver={"version": "580.105.08"})},
        says="-rhel9.4 twice",
    ),
    Case("driver-image-malformed", "driver: {version: 580}", "driver: {version: '580.142'}", "full version"),
    Case(
        "driver-image-malformed",
        bad=operator("driver: {usePrecompiled: true, version: 580.105.08}"),
        good=operator("driver: {usePrecompiled: true, version: '580'}"),
        says='use "580"',
    ),
    Case("driver-image-malformed", operator("driver: {image: nvcr.io/nvidia/driver}"), operator(), "bare name"),
    Case(
        "driver-image-missing",
        bad=operator(nodes=node(osImage="Ubuntu 25.04")),
        good=operator("driver: {repository: registry.example.com/own}", nodes=node(osImage="Ubuntu 25.04")),
        says="595.91.07-ubuntu25.04",
    ),
    Case(
        "driver-image-missing",
        bad="pools: {p: {gpu: L4, nodes: [a], os: debian12}}",
        good="pools: {p: {gpu: L4, nodes: [a], os: debian12}}\ndriver: {owner: host}",
        says="driver.owner: host",
    ),
    Case(
        "driver-mixed-systems",
        bad=operator(nodes=[node("a"), node("b", osImage="Ubuntu 22.04.5 LTS")]),
        good=operator(nodes=[node("a"), node("b")]),
        says="ubuntu22.04 and ubuntu24.04",
    ),
    Case("containerd-paths", operator(nodes=K3S), operator(K3S_RIGHT, nodes=K3S), SOCKET),
    Case(
        "containerd-paths",
        bad=operator(K3S_RIGHT, nodes=RKE2),
        good=operator(toolkit_env(CONTAINERD_SOCKET=SOCKET), nodes=RKE2),
        says="/var/lib/rancher/rke2/",
    ),
    Case("containerd-paths", operator(K3S_RIGHT, nodes=node()), operator(nodes=node()), "/run/containerd/"),
    Case(
        "containerd-paths",
        bad="cluster: {distribution: microk8s}\nvalues: {gpu-operator: {toolkit: {env: [{name: A, value: b}]}}}",
        good="cluster: {distribution: microk8s}",
        says="/var/snap/microk8s/common/run/containerd.sock",
    ),
    Case(
        "containerd-template-overwritten",
        bad=operator(toolkit_env(CONTAINERD_CONFIG=K3S_CONFIG + ".tmpl")),
        good=operator(K3S_RIGHT),
        says="CNI",
    ),
    Case(
        "toolkit-containerd-version",
        bad=operator(version="v24.9.1", nodes=node()),
        good=operator(version="v24.9.1", nodes=node(containerRuntimeVersion="containerd://1.7.27")),
        says="v1.17.3",
    ),
    Case(
        "toolkit-containerd-version",
        bad=operator("cdi: {nriPluginEnabled: true}", nodes=node(containerRuntimeVersion="containerd://1.7.27")),
        good=operator("cdi: {nriPluginEnabled: true}", nodes=node()),
        says="1.7.30",
    ),
]
