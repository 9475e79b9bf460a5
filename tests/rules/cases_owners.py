from tests.ack.nodes import ack_node
from tests.device_plugin.objects import daemon_set
from tests.support import Case, node

OPERATOR, PLUGIN = "gpu-operator.values.yaml", "nvidia-device-plugin.values.yaml"
ACK = "profile: ack\n"
NO_OPERATOR = "operator: {enabled: false}\n"
ONLY_DISCOVERY = "driver: {enabled: false}\ntoolkit: {enabled: false}\ndevicePlugin: {enabled: false}"
PREINSTALLED = node(labels={"nvidia.com/gpu.deploy.driver": "pre-installed"})
NFD_WORKER = daemon_set("registry.k8s.io/nfd/node-feature-discovery:v0.17.3", command=["nfd-worker"])
OWN_GFD = "gfd: {enabled: true}\ndevicePlugin: {enabled: false}\nruntimeClassName: nvidia\n"

CASES = [
    Case("ack-owns-layer", bad=ACK + "driver: {owner: operator}", good=ACK, says="ACK installs the driver"),
    Case("ack-owns-layer", bad=ACK + "toolkit: {owner: host}", good=ACK, says="toolkit.owner: cloud"),
    Case("ack-owns-layer", bad="cluster: {distribution: ack}", good=ACK, says="profile: ack"),
    Case(
        "ack-owns-layer",
        bad=ACK + "operator: {enabled: true}\nvalues: {gpu-operator: {driver: {enabled: true}}}",
        good=ACK + "operator: {enabled: true}",
        says="driver.enabled: false",
    ),
    Case(
        "ack-owns-layer",
        bad={OPERATOR: "", "nodes.yaml": ack_node()},
        good={OPERATOR: ONLY_DISCOVERY, "nodes.yaml": ack_node()},
        says="toolkit.enabled: false",
    ),
    Case(
        "two-owners",
        bad="driver: {owner: host}\nvalues: {gpu-operator: {driver: {enabled: true}}}",
        good="driver: {owner: host}",
        says="the driver has two owners",
    ),
    Case(
        "two-owners",
        bad="toolkit: {owner: host}\nvalues: {gpu-operator: {toolkit: {enabled: true}}}",
        good="toolkit: {owner: host}",
        says="toolkit.enabled: false",
    ),
    Case(
        "two-owners",
        bad={OPERATOR: "", "nodes.yaml": PREINSTALLED},
        good={OPERATOR: "driver: {enabled: false}", "nodes.yaml": PREINSTALLED},
        says="pre-installed",
    ),
    Case(
        "two-owners",
        bad="pools: {spark: {gpu: GB10, nodes: [s]}}",
        good="profile: dgx-spark\npools: {spark: {gpu: GB10, nodes: [s]}}",
        says="DGX OS",
    ),
    Case("owner-not-installed", bad=NO_OPERATOR + "driver: {owner: operator}", good=NO_OPERATOR, says="not installed"),
    Case(
        "owner-not-installed",
        bad="values: {gpu-operator: {driver: {enabled: false}}}",
        good="driver: {owner: host}",
        says="the driver has no owner",
    ),
    Case(
        "owner-not-installed",
        bad="values: {gpu-operator: {dcgmExporter: {enabled: false}}}",
        good="exporter: {owner: none}",
        says="exporter.owner: none",
    ),
    Case(
        "owner-not-installed",
        bad="devicePlugin: {owner: cloud}",
        good="devicePlugin: {owner: standalone}",
        says="only ACK",
    ),
    Case("owner-not-installed", bad=ACK + "ack: {exporter: {enabled: false}}", good=ACK, says="ack.exporter.enabled"),
    Case(
        "two-nfds",
        bad={OPERATOR: "", PLUGIN: OWN_GFD},
        good={OPERATOR: "", PLUGIN: OWN_GFD + "nfd: {enabled: false}"},
        says="nfd.enabled: false",
    ),
    Case(
        "two-nfds",
        bad={OPERATOR: "", "nfd.yaml": NFD_WORKER},
        good={OPERATOR: "nfd: {enabled: false}", "nfd.yaml": NFD_WORKER},
        says="DaemonSet/by-hand",
    ),
]
