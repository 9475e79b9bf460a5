"""The drifts that the sandbox cannot stage; tests/e2e/test_adopt.py injects the others."""

import pytest

from gpu_platform.core.tree import merge
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.drift.smoke import smoke_pod
from gpu_platform_cli.drift.verdict import findings_of
from gpu_platform_cli.running.fields import differing
from tests.live.clusters import installed, observation, ready_node, workload
from tests.support import stack

GPU = "nvidia.com/gpu"
STACK = stack()
(OPERATOR,) = STACK.blueprint.releases
RECONCILED = {"state": "ready", "conditions": [{"type": "Ready", "status": "True", "reason": "Reconciled"}]}


def policy(spec=None, status=RECONCILED, **metadata):
    identity = {
        "apiVersion": "nvidia.com/v1",
        "kind": "ClusterPolicy",
        "metadata": {"name": "cluster-policy", **metadata},
    }
    return identity | {"spec": merge(OPERATOR.values, spec or {}), "status": status}


def gpu_node(gpus="2", labels=None, **keywords):
    return ready_node(labels={**STACK.pools["main"].labels, **(labels or {})}, allocatable={GPU: gpus}, **keywords)


def verify(*objects, node=None, cluster_policy=None, release=None, logs=None):
    planned = [one.body for one in STACK.blueprint.objects]
    everything = [node or gpu_node(), cluster_policy or policy(), *planned, *objects]
    seen = observation(everything, [installed(OPERATOR, manifest=[policy()], **release or {})], logs)
    return {found.rule: f"{found.message} | {found.fix}" for found in findings_of(Comparison(STACK, "prod", seen))}


def crashing_plugin():
    daemon_set = workload("DaemonSet", "plugin", "gpu-operator", "plugin:1")
    daemon_set["metadata"]["ownerReferences"] = [{"kind": "ClusterPolicy"}]
    container = {
        "name": "main",
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1}},
    }
    metadata = {"name": "plugin-x", "namespace": "gpu-operator", "labels": {"app": "plugin"}}
    status = {"phase": "Running", "containerStatuses": [container]}
    return daemon_set, {"kind": "Pod", "metadata": metadata, "spec": {"nodeName": "gpu-1"}, "status": status}


def test_a_healthy_cluster_has_no_finding():
    assert verify() == {}


def test_the_cause_is_read_from_a_log_that_is_not_printed():
    log = "token=abc\nerror getting device memory: Not Supported"
    found = verify(*crashing_plugin(), node=gpu_node("0"), logs={"main": log})
    assert set(found) == {"node-capacity-differs", "platform-pod-failing"}
    assert "node gpu-1 advertises 0 nvidia.com/gpu, not 2" in found["node-capacity-differs"]
    assert "v0.17.4" in found["node-capacity-differs"]
    assert "abc" not in str(found)


def test_an_unknown_crash_points_at_the_log():
    assert (
        "kubectl -n gpu-operator logs plugin-x -c main --previous" in verify(*crashing_plugin())["platform-pod-failing"]
    )


@pytest.mark.parametrize(
    ("drift", "rule", "says"),
    [
        ({"node": gpu_node(ready="Unknown")}, "node-unavailable", "gpu-1 is not ready"),
        ({"node": gpu_node(name="gpu-l")}, "node-not-found", "did you mean 'gpu-l'"),
        ({"node": gpu_node(product="NVIDIA-H200")}, "node-card-differs", "has H200 cards"),
        (
            {"node": gpu_node("0", {f"{GPU}.deploy.operands": "false"})},
            "node-capacity-differs",
            "keeps the operator away",
        ),
        ({"node": gpu_node("0", taints=[{"key": "a", "effect": "NoSchedule"}])}, "node-capacity-differs", "taint a:"),
        ({"node": gpu_node("0", {"nvidia.com/mig.config.state": "failed"})}, "node-capacity-differs", "state failed"),
        ({"cluster_policy": policy(status={"state": "notReady"})}, "cluster-policy-not-ready", "not reconciled"),
        ({"release": {"version": "v26.3.3"}}, "release-differs", "v26.3.3, not v26.7.0"),
        ({"release": {"status": "pending-upgrade"}}, "release-unfinished", "gpu-platform recover -s prod"),
        ({"release": {"name": "nvidia"}}, "release-missing", "gpu-platform adopt -s prod"),
        ({"release": {"values": {}}}, "release-differs", "driver.enabled is unset, not true"),
    ],
)
def test_a_drift_is_named_with_its_cause(drift, rule, says):
    assert says in verify(**drift)[rule]


def test_a_field_added_to_the_policy_counts_when_kubectl_wrote_it():
    added = {"devicePlugin": {"config": {"default": "any"}}}
    fields = {"f:spec": {"f:devicePlugin": {"f:config": {".": {}, "f:default": {}}}}}
    assert "object-differs" not in verify(cluster_policy=policy(added))
    by_hand = policy(added, managedFields=[{"manager": "kubectl-patch", "fieldsV1": fields}])
    assert "spec.devicePlugin.config.default is any, not unset" in verify(cluster_policy=by_hand)["object-differs"]


def test_a_field_that_a_feature_gate_dropped_is_no_edit():
    live = {"apiVersion": "resource.k8s.io/v1", "kind": "DeviceClass", "metadata": {"name": "gpu"}, "spec": {}}

    def rules(spec):
        seen = observation([gpu_node(), live], [installed(OPERATOR, manifest=[live | {"spec": spec}])])
        return [found.rule for found in findings_of(Comparison(STACK, "prod", seen))]

    assert "object-differs" not in rules({"extendedResourceName": GPU})
    assert "object-differs" in rules({"selectors": [{"cel": {}}]})


def test_a_secret_that_drifted_is_named_and_not_shown():
    values = merge(
        OPERATOR.values, {"driver": {"password": "hunter2", "env": [{"name": "A_TOKEN", "value": "hunter2"}]}}
    )
    said = verify(release={"values": values})["release-differs"]
    assert "driver.password" in said
    assert "hunter2" not in said


def test_a_full_cluster_is_only_a_warning_and_alike_pods_are_one_finding():
    def waiting(name):
        unschedulable = {
            "type": "PodScheduled",
            "status": "False",
            "reason": "Unschedulable",
            "message": "Insufficient",
        }
        return {
            "kind": "Pod",
            "metadata": {"name": name, "namespace": "team"},
            "spec": {"containers": [{"resources": {"limits": {GPU: "2"}}}]},
            "status": {"phase": "Pending", "conditions": [unschedulable]},
        }

    seen = observation([gpu_node(), waiting("a"), waiting("b")], [installed(OPERATOR)])
    (found,) = [one for one in findings_of(Comparison(STACK, "prod", seen)) if one.rule == "gpu-pod-pending"]
    assert (found.severity, found.message) == (
        "warning",
        "the pod team/a (and 1 more) is Pending: Unschedulable: Insufficient",
    )


def test_a_node_that_left_an_ack_stack_is_said_to_keep_its_mode():
    left = ready_node("old", labels={"ack.node.gpu.schedule": "disabled"})
    assert "kubectl label node old ack.node.gpu.schedule=default --overwrite" in verify(left)["node-in-no-pool"]


def test_what_the_api_server_adds_or_respells_is_no_difference():
    applied = {
        "hostPID": False,
        "a": None,
        "limits": {"cpu": "0.5"},
        "env": [{"name": "A", "value": ""}, {"name": "B"}],
    }
    live = {"a": "default", "limits": {"cpu": "500m"}, "env": [{"name": "B"}, {"name": "A"}], "dnsPolicy": "Default"}
    assert list(differing(applied, live)) == []
    assert [path for path, *_ in differing(applied, live | {"hostPID": True, "env": []})] == [("hostPID",), ("env",)]


def test_a_vgpu_test_pod_asks_volcano_for_a_small_share():
    split = stack(
        "pools: {main: {gpu: A10, nodes: [n], sharing: {mode: vgpu}, taints: [team]}}\nvgpu: {memoryFactor: 10}"
    )
    spec = smoke_pod(Comparison(split, "prod", observation()), split.blueprint.nodes[0], "ubuntu", 60)["spec"]
    assert spec["containers"][0]["resources"]["limits"] == {
        "volcano.sh/vgpu-number": "1",
        "volcano.sh/vgpu-memory": "52",
    }
    assert (spec["schedulerName"], spec["tolerations"][0]["key"]) == ("volcano", "team")


def test_a_protected_release_that_outlived_a_destroy_is_listed_and_its_crds_are_not():
    with_volcano = stack("volcano: {enabled: true}")
    volcano = next(release for release in with_volcano.blueprint.releases if release.protected)
    names = ("queues.scheduling.volcano.sh", "clusterpolicies.nvidia.com", "prometheuses.monitoring.coreos.com")
    definitions = [{"kind": "CustomResourceDefinition", "metadata": {"name": name}} for name in names]
    seen = observation([ready_node(product=None), *definitions], [installed(volcano)])
    assert [found.message for found in findings_of(Comparison(with_volcano, "prod", seen))][1:] == [
        "the release volcano-system/volcano is still installed",
        "Helm leaves the CRDs clusterpolicies.nvidia.com",
    ]
