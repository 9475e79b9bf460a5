"""What stops a preview or an update, against a real cluster."""

import json

import pytest

from tests.support import node

pytestmark = pytest.mark.stacks("dgx-spark")


@pytest.fixture
def spark(deployed):
    original = deployed.stack_file.read_text()
    yield deployed
    deployed.stack_file.write_text(original)


def edit(deployment, old, new):
    text = deployment.stack_file.read_text()
    assert old in text
    deployment.stack_file.write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def refusal(deployment, *command):
    result = deployment.pulumi(*command, check=False)
    said = result.stdout + result.stderr
    assert result.returncode != 0
    assert "Traceback" not in said
    return said


def test_a_misspelt_node_and_a_wrong_version_stop_the_update_and_create_nothing(spark):
    line = edit(spark, "[spark-1]", "[sprak-1]")
    edit(spark, '"1.34"', '"1.35"')

    said = refusal(spark, "up", "--yes", "--skip-preview")

    assert f"Pulumi.dgx-spark.yaml:{line}: error [node-not-found]" in said
    assert "did you mean 'spark-1'?" in said
    assert "[cluster-version-mismatch]" in said
    assert [node["metadata"]["name"] for node in spark.items("nodes")] == ["spark-1"]


def test_a_node_that_has_left_is_removed_by_a_refresh_and_else_named(spark):
    def leave(name, *flags):
        spark.box.run("kubectl", "delete", "node", name)
        with spark.spec() as spec:
            spec["pools"]["spark"]["nodes"].remove(name)
        spark.up(*flags)
        return {one["metadata"]["name"] for one in spark.items("nodes")}

    gone = [{"key": "gone", "effect": "NoSchedule"}]
    spark.apply(node("b", None, taints=gone), node("c", None, taints=gone))
    with spark.spec() as spec:
        spec["pools"]["spark"]["nodes"] += ["b", "c"]
        spec["wait"] = {"enabled": False}
    spark.up()
    revisions = spark.box.run("helm", "list", "-A").stdout

    assert leave("b", "--refresh") == {"spark-1", "c"}
    assert leave("c") == {"spark-1", "c"}
    with spark.spec() as spec:
        spec["pools"]["spark"]["nodes"].append("c")
    said = refusal(spark, "preview")
    spark.box.run("kubectl", "delete", "node", "c")

    assert "kubectl delete node c" in said
    assert "the node c of pool spark does not exist" in said
    assert spark.box.run("helm", "list", "-A").stdout == revisions


def test_a_version_mismatch_can_be_waived(spark):
    with spark.spec() as spec:
        spec["cluster"]["kubernetes"] = "1.35"
        spec["waivers"] = [{"rule": "cluster-version-mismatch", "reason": "the control plane moves on Friday"}]
    assert "cluster-version-mismatch]" not in spark.pulumi("preview").stdout


def test_bad_input_is_reported_by_line_all_at_once(spark):
    version_line, replicas_line = edit(spark, '"1.34"', "1.30"), edit(spark, "replicas: 4", "replicas: 1")

    said = refusal(spark, "preview")

    assert f"Pulumi.dgx-spark.yaml:{version_line}: cluster.kubernetes" in said
    assert 'quote it: "1.30"' in said
    assert f"Pulumi.dgx-spark.yaml:{replicas_line}: pools.spark.sharing.replicas" in said


def test_up_is_red_when_the_node_has_fewer_gpus_than_promised(spark):
    with spark.spec() as spec:
        spec["pools"]["spark"]["gpusPerNode"] = 2
        spec["wait"] = {"timeoutSeconds": 1}
    said = refusal(spark, "up", "--yes", "--skip-preview")
    assert "node spark-1 advertises 4 nvidia.com/gpu, not 8" in said

    with spark.spec() as spec:
        spec["wait"] = {"enabled": False}
    spark.up()

    with spark.spec() as spec:
        spec["pools"]["spark"]["gpusPerNode"] = 1
        del spec["wait"]
    spark.up()


def test_the_state_does_not_hold_this_machines_kubeconfig(spark):
    resources = json.loads(spark.pulumi("stack", "export").stdout)["deployment"]["resources"]
    (provider,) = (one for one in resources if one["type"] == "pulumi:providers:kubernetes")
    assert provider["inputs"]["context"] == "dgx-spark"
    assert "kubeconfig" not in provider["inputs"]
