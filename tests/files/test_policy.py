"""The pack's logic on resources made by hand. tests/e2e/test_policy_pack.py runs it under the engine."""

from pathlib import Path

import pytest
from pulumi_policy import (
    PolicyCustomTimeouts,
    PolicyResource,
    PolicyResourceOptions,
    ResourceValidationArgs,
    StackValidationArgs,
)
from pulumi_policy.deserialize import SPECIAL_SECRET_SIG, SPECIAL_SIG_KEY, deserialize_properties
from pulumi_policy.proxy import UNKNOWN_STRING_VALUE, unknown_checking_proxy

from gpu_platform_cli.policy_pack import plain_inputs, policies
from gpu_platform_cli.readers.pulumi_program import UNKNOWN, Resource, judge_program
from tests.files.samples import deployment, thing, write
from tests.support import node

RELEASE = "kubernetes:helm.sh/v3:Release"
OPTIONS = PolicyResourceOptions(False, [], None, [], PolicyCustomTimeouts(0, 0, 0), [], None)
SPEC = {
    "profile": "generic-nvidia",
    "cluster": {"context": "prod", "kubernetes": "1.34"},
    "pools": {"main": {"gpu": "A10", "gpusPerNode": 2, "nodes": ["gpu-1"]}},
}


def resource(kind, name, inputs, parents="", **options):
    return Resource(f"urn:pulumi:dev::app::{parents}{kind}::{name}", kind, inputs, **options)


def release(logical="operator", *, protected=False, context=None, **inputs):
    usual = {"chart": "gpu-operator", "version": "v26.7.0", "name": logical, "namespace": logical}
    return resource(RELEASE, logical, usual | inputs, protected=protected, context=context)


def stack_of(one):
    return StackValidationArgs([PolicyResource(one.type, {}, one.urn, "operator", OPTIONS, None, None, [], {})])


def judged(*resources, project=Path(), files=()):
    found = judge_program(resources, project, files)
    return {(one.at.file.rpartition("::")[2], one.rule): one.severity for one in found if one.severity != "note"}


@pytest.mark.parametrize(
    "chart",
    ["gpu-operator", "nvidia/gpu-operator", "oci://example.com/gpu-operator", "x/gpu-operator-v26.7.0.tgz", "ours"],
)
def test_a_release_is_judged_without_our_component_however_its_chart_is_named(chart, tmp_path):
    write(tmp_path, {"ours/Chart.yaml": "name: gpu-operator"})
    found = judged(release(chart=chart, values={"mig": "single"}), project=tmp_path)
    assert found == {("operator", "value-wrong-type"): "error"}


def test_other_charts_and_providers_are_left_alone():
    assert judged(release(chart="redis", values={"mig": 1}), resource("aws:s3:Bucket", "b", {})) == {}


def test_an_unknown_value_does_not_hide_a_known_fault():
    inputs = plain_inputs(unknown_checking_proxy({"mig": "single", "gfd": UNKNOWN_STRING_VALUE, "n": [2.0]}))
    assert inputs == {"mig": "single", "gfd": UNKNOWN, "n": [2]}
    assert judged(release(values=inputs)) == {
        ("operator", "value-wrong-type"): "error",
        ("operator", "value-unknown-key"): "warning",
        ("operator", "input-not-checked"): "warning",
    }


def test_the_component_gives_nodes_and_waivers():
    def rules(**more):
        platform = resource("gpu-platform:index:GpuPlatform", "gpu", SPEC | more)
        found = judged(platform, release(), resource("kubernetes:apps/v1:Deployment", "big", deployment(gpus=4)))
        return [rule for name, rule in found if name == "big"]

    [rule] = rules()
    assert rules(waivers=[{"rule": rule, "reason": "a larger node is coming"}]) == []


def test_files_give_a_plain_program_its_nodes(tmp_path):
    write(tmp_path, {"nodes.yaml": node(gpus=2)})
    program = release(), resource("kubernetes:apps/v1:Deployment", "big", deployment(gpus=4))
    assert judged(*program) == {}
    assert list(judged(*program, project=tmp_path, files=["nodes.yaml"]).values()) == ["error"]


def test_two_operators_clash_only_on_one_cluster():
    assert "operator-installed-twice" in str(judged(release("a", context="prod"), release("b")))
    assert judged(release("a", context="prod"), release("b", context="test")) == {}


def test_what_only_pulumi_shows():
    volcano = {"chart": "volcano", "version": "1.15.1"}
    assert judged(release(name="operator-0a1b2c3d")) == {("operator", "release-auto-named"): "warning"}
    assert judged(release("volcano", **volcano)) == {("volcano", "volcano-unprotected"): "warning"}
    assert judged(release("volcano", protected=True, **volcano)) == {}


def test_volcano_without_its_hook_needs_the_secret_from_elsewhere():
    body = deployment("admission", 0, image="volcanosh/vc-webhook-manager:v1.15.1")
    body["spec"]["template"]["spec"]["volumes"] = [{"name": "tls", "secret": {"secretName": "tls"}}]
    webhook = resource("kubernetes:apps/v1:Deployment", "admission", body, "kubernetes:helm.sh/v4:Chart$")
    assert judged(webhook) == {("admission", "volcano-certificate-missing"): "error"}
    assert judged(webhook, resource("kubernetes:core/v1:Secret", "tls", thing("v1", "Secret", "tls"))) == {}


def test_the_policies_judge_inputs_and_split_findings_by_severity(tmp_path):
    write(tmp_path, {"cluster.yaml": {"waivers": [{"rule": "release-auto-named", "reason": "a test cluster"}]}})
    collect, errors, warnings = policies(tmp_path)
    one = release(name="operator-0a1b2c3d", values={"mig": "single", "gfd": {"enabeld": True}})
    config = {"files": ["cluster.yaml"]}
    collect.validate(ResourceValidationArgs(one.type, one.inputs, one.urn, "operator", OPTIONS, None, config), None)

    def reported(policy):
        seen = []
        policy.validate(stack_of(one), lambda message, urn: seen.append((message.split()[1], urn)))
        return policy.enforcement_level.value, seen

    assert reported(errors) == ("mandatory", [("[value-wrong-type]", one.urn)])
    assert reported(warnings) == ("advisory", [("[value-unknown-key]", one.urn)])


def test_a_secret_is_masked_in_a_finding(tmp_path):
    write(tmp_path, {"nodes.yaml": node()})
    collect, errors, _ = policies(tmp_path)
    secret = {SPECIAL_SIG_KEY: SPECIAL_SECRET_SIG, "value": {"tier": "hunter2"}}
    one = release(chart="nvidia-device-plugin", version="0.20.0", values={"nodeSelector": secret})

    def arguments(marked):
        props = unknown_checking_proxy(deserialize_properties(one.inputs, marked))
        return ResourceValidationArgs(one.type, props, one.urn, "operator", OPTIONS, None, {"files": ["nodes.yaml"]})

    assert collect.remediate(arguments(marked=True)) is None
    collect.validate(arguments(marked=False), None)
    seen = []
    errors.validate(stack_of(one), lambda message, _: seen.append(message))
    assert "tier=[secret]" in str(seen)
    assert "hunter2" not in str(seen)
