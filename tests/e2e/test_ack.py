"""The ack stack beside the simulated programs of ACK, whose plugin serves only nodes with its label."""

import json

import pytest
import yaml

from tests.e2e.harness import eventually

pytestmark = pytest.mark.stacks("ack")
MODE = "ack.node.gpu.schedule"


def modes(deployed):
    labels = {node["metadata"]["name"]: node["metadata"]["labels"] for node in deployed.items("nodes")}
    return {name: found[MODE] for name, found in labels.items() if MODE in found}


def test_only_what_ack_lacks_is_installed(deployed):
    installed = deployed.box.run("helm", "list", "--all-namespaces", "--short").stdout.split()
    assert sorted(installed) == ["nvidia-device-plugin", "volcano"]


def test_each_pool_is_in_its_mode_and_our_plugin_keeps_to_the_freed_nodes(deployed):
    assert modes(deployed) == {
        "ack-v100-1": "default",
        "inference-1": "cgpu",
        "inference-2": "cgpu",
        "ack-t4-1": "disabled",
        "ack-t4-2": "disabled",
    }
    pods = deployed.items("pods", "--namespace", "nvidia-device-plugin")
    on_each_node = [pod for pod in pods if pod["metadata"]["ownerReferences"][0]["kind"] == "DaemonSet"]
    assert {pod["spec"]["nodeName"] for pod in on_each_node} == {"ack-t4-1", "ack-t4-2"}


def test_the_benchmark_job_is_placed_on_a_whole_card(deployed):
    job = yaml.safe_load((deployed.project / "examples" / "ack-tensorflow-benchmark.yaml").read_text())
    deployed.apply(job)
    pods = ("pods", "--selector", "job-name=tensorflow-benchmark")
    eventually(lambda: [pod["spec"].get("nodeName") for pod in deployed.items(*pods)], ["ack-v100-1"])
    deployed.box.run("kubectl", "delete", "job", "tensorflow-benchmark", "--wait=false")


@pytest.mark.edits
def test_a_node_that_leaves_its_pool_keeps_a_mode_and_verify_says_so(deployed):
    with deployed.spec() as spec:
        spec["pools"]["notebooks"]["nodes"].remove("ack-t4-2")

    deployed.up()

    assert modes(deployed)["ack-t4-2"] == "disabled"
    report = json.loads(deployed.box.run("gpu-platform", "verify", "-s", "ack", "--format", "json", check=False).stdout)
    said = " ".join(f"{one['message']} {one['fix']}" for one in report["findings"] if one.get("node") == "ack-t4-2")
    assert f"{MODE}=default" in said

    deployed.box.run("kubectl", "label", "node", "ack-t4-2", f"{MODE}=default", "--overwrite")
    node = ("get", "node", "ack-t4-2")
    eventually(lambda: deployed.box.kubectl_json(*node)["status"]["allocatable"]["nvidia.com/gpu"], "1")
