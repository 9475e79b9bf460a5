"""A real Prometheus scrapes the simulated nodes through our monitors, and answers every panel."""

import base64
import json
import re
from contextlib import contextmanager

import pytest
import yaml

from gpu_platform import load_stack
from tests.e2e.harness import eventually
from tests.e2e.prometheus import prometheus

NAMESPACE = "default"
LABEL = "monitored"
VGPU = {"volcano.sh/vgpu-number": 1, "volcano.sh/vgpu-memory": 100}


def one_of_what_it_offers(node):
    offered = [name for name, amount in node["status"]["allocatable"].items() if amount != "0"]
    if "volcano.sh/vgpu-number" in offered:
        return VGPU
    return next(({name: 1} for name in offered if name.startswith(("nvidia.com/", "aliyun.com/gpu-mem"))), None)


@contextmanager
def running(deployed, nodes):
    """One pod for each entry of `nodes`."""
    pods = [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"{LABEL}-{index}", "namespace": NAMESPACE, "labels": {LABEL: "yes"}},
            "spec": {
                "nodeName": node["metadata"]["name"],
                "containers": [{"name": "work", "image": "work", "resources": {"limits": one_of_what_it_offers(node)}}],
            },
        }
        for index, node in enumerate(nodes)
    ]
    chosen = ("pods", "-n", NAMESPACE, "-l", LABEL)
    deployed.apply(*pods)
    try:
        eventually(lambda: [pod["status"]["phase"] for pod in deployed.items(*chosen)], ["Running"] * len(pods))
        yield
    finally:
        deployed.box.run("kubectl", "delete", *chosen, "--force")


def gpu_nodes(deployed):
    return deployed.items("nodes", "-l", "gpu-platform/pool")


def panels(deployed):
    """Each query by its dashboard, panel and legend, with every variable set to All."""
    if deployed.stack == "ack":
        texts = load_stack(deployed.stack_file).features.monitoring.dashboards.values()
    else:
        maps = deployed.items("configmaps", "-A", "-l", "grafana_dashboard=1,app.kubernetes.io/part-of=gpu-platform")
        texts = [text for found in maps for text in found["data"].values()]
    return {
        (dashboard["uid"], panel["title"], target["legendFormat"]): re.sub(r"\$[a-zA-Z]+", ".+", target["expr"])
        for dashboard in map(json.loads, texts)
        for panel in dashboard["panels"]
        for target in panel.get("targets", ())
    }


@pytest.mark.stacks("generic-nvidia", "ack", "standalone")
def test_every_panel_has_data_and_every_card_counts_once(deployed, tmp_path):
    pools = yaml.safe_load(deployed.stack_file.read_text())["config"]["gpu-platform:spec"]["pools"].values()
    seen = [pool for pool in pools if not pool["gpu"].startswith("MI")]  # AMD's cards have no DCGM metrics.
    cards = sum(pool.get("gpusPerNode", 1) * (pool.get("count") or len(pool["nodes"])) for pool in seen)
    nodes = [node for node in gpu_nodes(deployed) if one_of_what_it_offers(node)]
    # ACK's exporter knows only of what ACK's own plugins hand out.
    held = [node for node in nodes if node["metadata"]["labels"].get("ack.node.gpu.schedule") != "disabled"]
    drawn = panels(deployed)
    with running(deployed, nodes), prometheus(deployed, tmp_path) as query:
        assert [panel for panel, expr in drawn.items() if not query(expr)] == []
        assert query(drawn["gpu-cluster", "GPUs", ""]) == [({}, cards)]
        assert query(drawn["gpu-cluster", "Allocated GPUs", ""]) == [({}, len(held))]
        assert query("ALERTS") == []


@pytest.mark.stacks("dgx-spark")
def test_a_card_shared_by_four_pods_counts_as_one(deployed, tmp_path):
    drawn = panels(deployed)
    with running(deployed, gpu_nodes(deployed) * 4), prometheus(deployed, tmp_path) as query:
        assert [panel for panel, expr in drawn.items() if not query(expr)] == []
        assert len(query("DCGM_FI_DEV_GPU_TEMP")) == 4
        assert query(drawn["gpu-cluster", "GPUs", ""]) == [({}, 1)]
        assert query(drawn["gpu-workload", "Pods with a GPU", ""]) == [({}, 4)]
        assert query(drawn["gpu-workload", "GPUs by namespace", "{{namespace}}"]) == [({"namespace": NAMESPACE}, 1)]

        def alerts():
            return [(labels["alertname"], labels["node"]) for labels, _ in query("ALERTS")]

        assert alerts() == []
        deployed.box.set_metric("DCGM_EXP_XID_ERRORS_COUNT", 1, xid="79")
        try:
            eventually(alerts, [("GpuXidHardware", "spark-1")])
        finally:
            deployed.box.reset_metrics()
        eventually(alerts, [])


@pytest.mark.upstream
@pytest.mark.edits
@pytest.mark.stacks("dgx-spark")
def test_an_edit_restarts_the_exporter_and_keeps_grafanas_password(deployed):
    def password():
        secret = deployed.box.kubectl_json("get", "secret", "kube-prometheus-stack-grafana", "-n", "monitoring")
        return base64.b64decode(secret["data"]["admin-password"]).decode()

    before, exporter = password(), deployed.pod_templates()["nvidia-dcgm-exporter"]
    with deployed.spec() as spec:
        spec["monitoring"] |= {"prometheus": {"retention": "3d"}, "extraCounters": ["DCGM_FI_DEV_FAN_SPEED"]}
    printed = deployed.up("--diff").stdout
    assert [server["spec"]["retention"] for server in deployed.items("prometheuses", "-A")] == ["3d"]
    assert password() == before
    assert before not in printed
    eventually(lambda: deployed.pod_templates()["nvidia-dcgm-exporter"] != exporter, True)
