from tests.support import Case, node

POOL = "pools: {p: {gpu: L4, nodes: [a], sharing: {mode: dra}}}\n"
NO_GPUS = "resources: {gpus: {enabled: false}}"


def raw(values):
    return POOL + f"values: {{dra-driver-nvidia-gpu: {values}}}\n"


CASES = [
    Case("dra-kubernetes-version", POOL + "cluster: {kubernetes: '1.31'}", POOL, "needs Kubernetes 1.32"),
    Case("dra-kubernetes-version", POOL + "cluster: {kubernetes: '1.33'}", POOL, "DynamicResourceAllocation"),
    Case("dra-api-not-served", raw("{resourceApiVersion: resource.k8s.io/v1beta1}"), POOL, "use resource.k8s.io/v1"),
    Case(
        "dra-api-not-served",
        bad={"nvidia-dra-driver-gpu@25.3.0.values.yaml": NO_GPUS, "nodes.yaml": node()},
        good={"nvidia-dra-driver-gpu@25.3.0.values.yaml": NO_GPUS, "nodes.yaml": node(kubeletVersion="v1.33.1")},
        says="25.3.2",
    ),
    Case(
        "dra-values-refused",
        bad={"dra-driver-nvidia-gpu.values.yaml": ""},
        good={"dra-driver-nvidia-gpu.values.yaml": NO_GPUS},
        says="gpuResourcesEnabledOverride",
    ),
    Case("dra-values-refused", POOL + "releases: {dra-driver-nvidia-gpu: {namespace: default}}", POOL, "default"),
    Case("dra-values-refused", raw("{featureGates: {DynamicMIG: true, MPSSupport: true}}"), POOL, "MPSSupport"),
    Case(
        "dra-values-refused",
        bad=POOL + "versions: {dra-driver-nvidia-gpu: 25.12.0}",
        good=POOL + "versions: {nvidia-dra-driver-gpu: 25.12.0}",
        says="use nvidia-dra-driver-gpu",
    ),
    Case("dra-driver-root", raw("{nvidiaDriverRoot: /}"), POOL, "set nvidiaDriverRoot: /run/nvidia/driver"),
    Case(
        "dra-driver-root",
        bad=raw("{nvidiaDriverRoot: /run/nvidia/driver}") + "driver: {owner: host}",
        good=POOL + "driver: {owner: host}",
        says="host has the driver",
    ),
    Case("dra-driver-root", POOL + "driver: {version: 550.144.03}", POOL, "565"),
    Case(
        "dra-controller-unschedulable",
        bad={"nvidia-dra-driver-gpu.values.yaml": NO_GPUS, "nodes.yaml": node()},
        good={"dra-driver-nvidia-gpu.values.yaml": NO_GPUS, "nodes.yaml": node()},
        says="control-plane",
    ),
]
