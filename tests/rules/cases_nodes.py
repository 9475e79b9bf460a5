from tests.support import Case, node

DRA_ON = "gpuResourcesEnabledOverride: true\nnvidiaDriverRoot: /run/nvidia/driver"
RESERVED = node(taints=[{"key": "team", "value": "ml", "effect": "NoSchedule"}])
SPARK = node(product="NVIDIA-GB10", gpus=1)
SPARK_DRA = "profile: dgx-spark\npools: {spark: {gpu: GB10, nodes: [s], sharing: {mode: dra}}}\n"
TAINTED = "pools: {main: {gpu: T4, nodes: [a], taints: ['team=ml:NoSchedule']}}\n"

CASES = [
    Case(
        "two-advertisers",
        bad={"gpu-operator.values.yaml": "", "dra-driver-nvidia-gpu.values.yaml": DRA_ON},
        good={
            "gpu-operator.values.yaml": "devicePlugin: {enabled: false}",
            "dra-driver-nvidia-gpu.values.yaml": DRA_ON,
        },
        says="devicePlugin.enabled: false",
    ),
    Case(
        "two-advertisers",
        bad={"gpu-operator.values.yaml": "", "dra-driver-nvidia-gpu.values.yaml": DRA_ON, "nodes.yaml": node()},
        good={
            "gpu-operator.values.yaml": "",
            "dra-driver-nvidia-gpu.values.yaml": DRA_ON,
            "nodes.yaml": node(labels={"nvidia.com/gpu.deploy.device-plugin": "false"}),
        },
        says="node gpu-1",
    ),
    Case("no-advertiser", bad="values: {gpu-operator: {devicePlugin: {enabled: false}}}", good="", says="0 GPUs"),
    Case(
        "taint-not-tolerated",
        bad={"gpu-operator.values.yaml": "", "nodes.yaml": RESERVED},
        good={
            "gpu-operator.values.yaml": """
                daemonsets: {tolerations: [{key: team, value: ml}]}
                node-feature-discovery: {worker: {tolerations: [{operator: Exists}]}}
            """,
            "nodes.yaml": RESERVED,
        },
        says="team=ml:NoSchedule",
    ),
    Case(
        "taint-not-tolerated",
        bad=TAINTED + "values: {gpu-operator: {node-feature-discovery: {worker: {tolerations: []}}}}",
        good=TAINTED,
        says="node-feature-discovery.worker.tolerations",
    ),
    Case(
        "daemonset-matches-no-node",
        bad=SPARK_DRA + "values: {dra-driver-nvidia-gpu: {kubeletPlugin: {nodeSelector: {rack: a}}}}",
        good=SPARK_DRA,
        says="rack=a",
    ),
    Case(
        "daemonset-matches-no-node",
        bad={"gpu-operator.values.yaml": "nfd: {enabled: false}", "nodes.yaml": node(product=None)},
        good={"gpu-operator.values.yaml": "", "nodes.yaml": node(product=None)},
        says="nfd.enabled",
    ),
    Case(
        "unified-memory-version",
        bad={"gpu-operator@v25.3.2.values.yaml": "driver: {enabled: false}", "nodes.yaml": SPARK},
        good={"gpu-operator@v25.10.1.values.yaml": "driver: {enabled: false}", "nodes.yaml": SPARK},
        says="v0.17.3",
    ),
    Case(
        "unified-memory-version",
        bad=SPARK_DRA + "versions: {nvidia-dra-driver-gpu: 25.12.0}",
        good=SPARK_DRA,
        says="0.4.0",
    ),
    Case(
        "unified-memory-budget",
        bad="profile: dgx-spark\npools: {s: {gpu: GB10, nodes: [s], sharing: {mode: time-slicing, replicas: 4}}}",
        good="",
        says="26 GiB per slice. Nothing enforces it",
    ),
]
