from tests.ack.nodes import ack_node
from tests.device_plugin.objects import daemon_set
from tests.support import Case

ACK = "profile: ack\n"
CGPU = "pools: {main: {gpu: A10, nodes: [a], sharing: {mode: cgpu}}}\n"
SLICED = "pools: {main: {gpu: A10, nodes: [a], sharing: {mode: time-slicing, replicas: 2}}}\n"
MIG = "pools: {main: {gpu: A100-80GB, nodes: [a], sharing: {mode: mig, profiles: {1g.10gb: 7}}}}\n"
OLD_CARD = "pools: {main: {gpu: V100, nodes: [a]}}\n"
BEIJING = {"topology.kubernetes.io/region": "cn-beijing"}
MONITOR = {"apiVersion": "monitoring.coreos.com/v1", "kind": "PodMonitor", "metadata": {"name": "mine"}}
FOR_ARMS = MONITOR | {"metadata": {"name": "mine", "annotations": {"arms.prometheus.io/discovery": "true"}}}
RESERVED = ack_node(taints=[{"key": "team", "value": "ml", "effect": "NoSchedule"}])


def exporter(**pod):
    return daemon_set("registry.example.com/gpu-exporter:1", pod, name="ack-prometheus-gpu-exporter")


def versions(driver, ack="{}"):
    return f'{ACK}{OLD_CARD}driver: {{version: "{driver}"}}\nack: {ack}'


CASES = [
    Case("ack-only", bad=CGPU, good=ACK + CGPU, says="only ACK has"),
    Case("ack-only", bad="ack: {clusterId: c12345678, region: eu-central-1}", good="", says="profile: ack"),
    Case("ack-node-mode", bad={"nodes.yaml": ack_node(None)}, good={"nodes.yaml": ack_node()}, says="0 GPUs"),
    Case(
        "ack-node-mode",
        bad={"nodes.yaml": ack_node(None)},
        good={"nodes.yaml": ack_node(None, kubeletVersion="v1.30.7-aliyun.1")},
        says="=default",
    ),
    Case("ack-node-mode", bad={"nodes.yaml": ack_node("cgpus")}, good={"nodes.yaml": ack_node("cgpu")}, says="'cgpu'"),
    Case(
        "ack-node-mode",
        bad={"nodes.yaml": ack_node("disabled", allocatable={"nvidia.com/gpu": "0"})},
        good={"nodes.yaml": ack_node("disabled", allocatable={"nvidia.com/gpu": "8"})},
        says="keeps ack.node.gpu.schedule=disabled",
    ),
    Case(
        "two-advertisers",
        bad={"nodes.yaml": ack_node("cgpu"), "plugin.yaml": daemon_set()},
        good={"nodes.yaml": ack_node("disabled"), "plugin.yaml": daemon_set()},
        says="ack.node.gpu.schedule=disabled",
    ),
    Case(
        "mainland-without-mirror",
        bad=ACK + SLICED + "ack: {region: cn-hangzhou}",
        good=ACK + SLICED + "ack: {region: cn-hangzhou}\nmirror: {registry: cr.example.com/gpu}",
        says="mirror.registry",
    ),
    Case(
        "mainland-without-mirror",
        bad=ACK + SLICED + "ack: {region: cn-shanghai}",
        good=ACK + SLICED + "ack: {region: cn-hongkong}",
        says="cn-shanghai",
    ),
    Case(
        "mainland-without-mirror",
        bad={"nodes.yaml": ack_node("disabled", labels=BEIJING), "plugin.yaml": daemon_set()},
        good={
            "nodes.yaml": ack_node("disabled", labels=BEIJING),
            "plugin.yaml": daemon_set("cr.example.com/nvidia/k8s-device-plugin:v0.17.4"),
        },
        says="DaemonSet/by-hand",
    ),
    Case("ack-driver-version", bad=versions("418.67"), good=versions("450.80.02"), says="418.87.01"),
    Case("ack-driver-version", bad=versions("418.87.01"), good=versions("450.80.02"), says="profiling"),
    Case(
        "ack-driver-version",
        bad=versions("535.161.07", "{exporter: {dcgmVersion: 2.3.6}}"),
        good=versions("535.161.07"),
        says="DCGM 2.3.6",
    ),
    Case(
        "ack-driver-version",
        bad={"nodes.yaml": ack_node(labels={"ack.aliyun.com/nvidia-driver-version": "410.79"})},
        good={"nodes.yaml": ack_node(labels={"ack.aliyun.com/nvidia-driver-version": "535.161.07"})},
        says="410.79",
    ),
    Case(
        "ack-addon-version",
        bad=versions("535.161.07", "{addon: {version: 1.1.6}}"),
        good=versions("535.161.07", "{addon: {version: 1.1.10}}"),
        says="1.1.7",
    ),
    Case(
        "ack-addon-version",
        bad=versions("570.169", "{addon: {version: 1.1.32}}"),
        good=versions("570.169", "{addon: {version: 1.1.33}}"),
        says="1.1.33",
    ),
    Case(
        "ack-addon-version",
        bad=versions("570.169", "{exporter: {version: 2.2.0}}"),
        good=versions("550.144.03", "{exporter: {version: 2.2.0}}"),
        says="2.3.0",
    ),
    Case(
        "ack-mig-not-monitored",
        bad=ACK + MIG,
        good=ACK + MIG + "exporter: {owner: standalone}\nack: {exporter: {enabled: false}}",
        says="exporter.owner: standalone",
    ),
    Case(
        "ack-exporter-taint",
        bad=ACK + "pools: {main: {gpu: T4, nodes: [a], taints: ['team=ml:NoSchedule']}}",
        good=ACK + "pools: {main: {gpu: T4, nodes: [a], taints: ['nvidia.com/gpu:NoSchedule']}}",
        says="team=ml",
    ),
    Case(
        "ack-exporter-taint",
        bad={"nodes.yaml": RESERVED, "exporter.yaml": exporter()},
        good={"nodes.yaml": RESERVED, "exporter.yaml": exporter(tolerations=[{"key": "team", "operator": "Exists"}])},
        says="toleration",
    ),
    Case("ack-custom-metrics-billed", bad={"m.yaml": FOR_ARMS}, good={"m.yaml": MONITOR}, says="PodMonitor/mine"),
]
