import pytest

pytestmark = pytest.mark.stacks("standalone")


def nodes_running(deployed, namespace):
    pods = deployed.items("pods", "--namespace", namespace)
    return {pod["spec"]["nodeName"] for pod in pods if pod["metadata"]["ownerReferences"][0]["kind"] == "DaemonSet"}


def test_each_plugin_keeps_to_the_cards_of_its_make(deployed):
    assert nodes_running(deployed, "nvidia-device-plugin") == {"l40s-1", "l4-1", "l4-2"}
    assert nodes_running(deployed, "amd-gpu") == {"mi210-1"}


def test_the_cards_are_discovered_without_the_operator(deployed):
    labels = {node["metadata"]["name"]: node["metadata"]["labels"] for node in deployed.items("nodes")}
    assert labels["l4-1"]["nvidia.com/gpu.product"] == "NVIDIA-L4-SHARED"
    assert labels["l40s-1"]["nvidia.com/gpu.product"] == "NVIDIA-L40S"
    assert "amd.com/gpu.vram" in labels["mi210-1"]
    assert "gpu-operator" not in deployed.box.run("helm", "list", "--all-namespaces", "--short").stdout
