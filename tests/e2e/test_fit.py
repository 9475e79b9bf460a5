"""The real scheduler places the pods that `check` says fit, where it says they do, and no others."""

import json
import re

import pytest
import yaml

from tests.e2e.harness import eventually
from tests.fit.samples import GPU, container, pod

TRAINING = {"nodeSelector": {"gpu-platform/pool": "training"}}
PRODUCT = "nvidia.com/gpu.product"
PODS = {
    "init-alone": {"limits": {GPU: 5}, "initContainers": [container({GPU: 5}, name="first")], **TRAINING},
    "sidecar-adds": {
        "limits": {GPU: 5},
        "initContainers": [container({GPU: 4}, name="side", restartPolicy="Always")],
        **TRAINING,
    },
    "shared-label": {"nodeSelector": {PRODUCT: "NVIDIA-A10-SHARED"}},
    "plain-label": {"nodeSelector": {PRODUCT: "NVIDIA-A10"}},
    "renamed": {"limits": {f"{GPU}.shared": 1}},
}


@pytest.mark.stacks("generic-nvidia")
def test_the_scheduler_agrees(deployed):
    pods = [pod(name=name, **spec) for name, spec in PODS.items()]
    path = deployed.project / "fit-pods.yaml"
    path.write_text(yaml.safe_dump_all(pods))
    printed = deployed.box.run(
        "gpu-platform", "check", "-s", deployed.stack, str(path), "--format", "json", check=False
    )
    verdicts = {
        found["object"].removeprefix("Pod/"): None
        if found["severity"] == "error"
        else re.search(r"pool (\w+)", found["message"])[1]
        for found in json.loads(printed.stdout)["findings"]
        if found.get("object", "").startswith("Pod/") and found["severity"] != "warning"
    }
    assert set(verdicts) == set(PODS)
    pools = {
        one["metadata"]["name"]: one["metadata"]["labels"].get("gpu-platform/pool") for one in deployed.items("nodes")
    }

    def decided():
        found = (one for one in deployed.items("pods", "-n", "default") if one["metadata"]["name"] in PODS)
        return {
            one["metadata"]["name"]: pools.get(one["spec"].get("nodeName"))
            for one in found
            if one["status"].get("conditions")
        }

    try:
        deployed.apply(*pods)
        eventually(decided, verdicts, seconds=15)
    finally:
        deployed.box.run("kubectl", "delete", "-f", str(path), "--force", "--ignore-not-found")
