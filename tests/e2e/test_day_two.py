"""`verify` and `detect` on each shipped stack, after `pulumi up`."""

import json

import pytest

from tests.e2e.harness import eventually


def verify(deployment, *flags):
    ended = deployment.box.run(
        "gpu-platform", "verify", "-s", deployment.stack, "--format", "json", *flags, check=False
    )
    assert ended.stdout, ended.stderr
    return ended.returncode, json.loads(ended.stdout), ended.stderr


def checked(deployment, *arguments):
    return json.loads(deployment.box.run("gpu-platform", "check", *arguments, "--format", "json").stdout)


def test_verify_finds_nothing_on_a_healthy_cluster(deployed):
    status, report, _ = verify(deployed, "--wait", "--timeout", "30")
    known = {finding["rule"] for finding in checked(deployed, "-s", deployed.stack)["findings"]}
    assert [finding for finding in report["findings"] if finding["rule"] not in known] == []
    assert (status, report["capacity"]) == (0, deployed.advertised())


def test_detect_gives_back_the_same_capacity(deployed, tmp_path):
    file = tmp_path / "Pulumi.detected.yaml"
    deployed.box.run("gpu-platform", "detect", "--out", file)
    assert checked(deployed, file)["capacity"] == deployed.advertised(), file.read_text()


@pytest.mark.stacks("dgx-spark", "dgx-spark-dra")
def test_smoke_runs_a_pod_and_removes_it(deployed):
    status, report, progress = verify(deployed, "--smoke", "--timeout", "30")
    assert status == 0, report
    assert "pool spark: the test pod ran on spark-1" in progress
    assert [pod for pod in deployed.items("pods") if pod["metadata"]["name"].startswith("gpu-smoke")] == []


@pytest.mark.edits
@pytest.mark.stacks("dgx-spark")
def test_verify_knows_the_plugin_that_is_too_old_for_a_spark(deployed):
    def run_plugin(version):
        patch = json.dumps({"spec": {"devicePlugin": {"version": version}}})
        deployed.box.run("kubectl", "patch", "clusterpolicy", "cluster-policy", "--type=merge", "-p", patch)

    def causes():
        found = [one for one in verify(deployed)[1]["findings"] if one["rule"] == "node-capacity-differs"]
        return [(one["node"], "error getting device memory: Not Supported" in one["message"]) for one in found]

    healthy = deployed.advertised()
    before = deployed.items("clusterpolicies")[0]["spec"]["devicePlugin"].get("version")
    run_plugin("v0.17.3")
    try:
        eventually(causes, [("spark-1", True)])
    finally:
        run_plugin(before)
        eventually(deployed.advertised, healthy)


@pytest.mark.stacks("dgx-spark")
def test_a_credential_plugin_logs_in_and_a_missing_permission_gets_one_line(deployed, tmp_path):
    token = deployed.box.run("kubectl", "create", "token", "default").stdout.strip()
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "echo"}
    config = json.loads(deployed.box.kubeconfig.read_text())
    config["users"][0]["user"] = {"exec": plugin | {"args": [json.dumps({"status": {"token": token}})]}}
    (tmp_path / "config").write_text(json.dumps(config))
    command = ["env", f"KUBECONFIG={tmp_path / 'config'}", "gpu-platform", "verify", "-s", deployed.stack]
    ended = deployed.box.run(*command, check=False)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 2
    assert 'User "system:serviceaccount:default:default" cannot list resource "secrets"' in line
