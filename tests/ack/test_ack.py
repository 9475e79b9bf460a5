"""The add-on is tested with Pulumi's mocks only. Nothing here reaches Alibaba Cloud."""

import json
import sys

import pulumi
import pytest

from gpu_platform import GpuPlatform, group_labels
from gpu_platform.ack.desired import facts, plan_ack
from gpu_platform.ack.resource import AckMonitoring
from gpu_platform.core.alerts import Alert
from gpu_platform.core.source import InputError
from tests.ack.nodes import ack_node
from tests.device_plugin.objects import daemon_set
from tests.mocks import registered
from tests.support import capacity, findings, stack

ACK = "profile: ack\n"
DECLARED = ACK + "ack: {clusterId: c0123456789, region: eu-central-1, %s}\n"
HOT = Alert("GpuHot", "DCGM_FI_DEV_GPU_TEMP > 85", 5, "warning", "{{ $labels.NodeName }} is hot", "docs/alerts.md#hot")


def pool(sharing, gpu="A10"):
    return f"pools: {{main: {{gpu: {gpu}, gpusPerNode: 2, nodes: [a], sharing: {{{sharing}}}}}}}\n"


def declared(more="", alerts=(HOT,)):
    planned = stack(DECLARED % more)
    return plan_ack(planned.spec.ack, planned.site, alerts=alerts)


@pytest.mark.parametrize(
    ("spec", "label", "charts", "resource", "amount"),
    [
        (pool("mode: whole"), "default", [], "nvidia.com/gpu", 2),
        (pool("mode: cgpu"), "cgpu", [], "aliyun.com/gpu-mem", 44),
        (pool("mode: time-slicing, replicas: 3"), "disabled", ["nvidia-device-plugin"], "nvidia.com/gpu", 6),
        (pool("mode: mps, replicas: 2"), "disabled", ["nvidia-device-plugin"], "nvidia.com/gpu", 4),
        (pool("mode: mig, profiles: {1g.6gb: 4}", "A30"), "disabled", ["nvidia-device-plugin"], "nvidia.com/gpu", 8),
        (pool("mode: dra"), "disabled", ["dra-driver-nvidia-gpu"], "gpu.nvidia.com", 2),
        (pool("mode: vgpu"), "disabled", ["volcano"], "volcano.sh/vgpu-cores", 200),
        (
            pool("mode: whole") + "devicePlugin: {owner: standalone}",
            "disabled",
            ["nvidia-device-plugin"],
            "nvidia.com/gpu",
            2,
        ),
        (pool("mode: whole") + "devicePlugin: {owner: operator}", "disabled", ["gpu-operator"], "nvidia.com/gpu", 2),
    ],
)
def test_each_mode_has_one_advertiser(spec, label, charts, resource, amount):
    planned = stack(ACK + spec)
    assert planned.pools["main"].kept_labels == {"ack.node.gpu.schedule": label}
    assert [release.chart for release in planned.blueprint.releases] == charts
    assert capacity(ACK + spec)["main"][resource] == amount
    assert [found for found in findings(ACK + spec) if found.severity == "error"] == []


@pytest.mark.parametrize(
    ("mode", "advertised"),
    [
        ("default", {"nvidia.com/gpu": 2}),
        ("share", {"aliyun.com/gpu-mem": 44}),
        ("core_mem", {"aliyun.com/gpu-mem": 44, "aliyun.com/gpu-core.percentage": 200}),
        ("topology", {"aliyun.com/gpu": 2}),
        ("disabled", {}),
    ],
)
def test_a_node_list_alone_gives_the_capacity(mode, advertised):
    assert capacity({"nodes.yaml": ack_node(mode)}) == {"gpu-1": advertised}


def test_acks_own_daemon_set_is_not_a_second_plugin():
    own = daemon_set("registry-cn-hangzhou-vpc.ack.aliyuncs.com/acs/k8s-device-plugin:v0.7.0")
    assert findings({"nodes.yaml": ack_node(), "plugin.yaml": own}) == []


def test_a_node_pool_is_told_its_mode_and_driver():
    spec = ACK + 'driver: {version: "550.144.03"}\npools: {main: {gpu: A10, count: 2, selector: {team: ml}}}'
    labels = group_labels(stack(spec))["main"]
    assert (labels["ack.node.gpu.schedule"], labels["ack.aliyun.com/nvidia-driver-version"]) == (
        "default",
        "550.144.03",
    )


def test_a_cluster_id_needs_a_region():
    with pytest.raises(InputError, match="region"):
        stack(ACK + "ack: {clusterId: c0123456789}")


def test_the_addon_is_retained_and_the_alerts_follow_it():
    plan = declared("addon: {version: 1.1.33, config: {b: 1, a: true}}", [HOT, HOT._replace(name="Now", duration=0)])
    seen = registered(lambda: AckMonitoring("x", plan))

    addon, rule = seen["x-addon"], seen["x-alert-GpuHot"]
    assert seen["x-alicloud"].inputs["region"] == "eu-central-1"
    assert (addon.type, addon.retained) == ("alicloud:cs/kubernetesAddon:KubernetesAddon", True)
    assert json.loads(addon.inputs.pop("config")) == {"a": True, "b": 1}
    assert addon.inputs == {"clusterId": "c0123456789", "name": "arms-prometheus", "version": "1.1.33"}
    assert (rule.type, rule.retained) == ("alicloud:arms/prometheusAlertRule:PrometheusAlertRule", False)
    assert rule.after == {"x-addon"}
    assert rule.inputs == {
        "clusterId": "c0123456789",
        "prometheusAlertRuleName": "GpuHot",
        "expression": HOT.expr,
        "duration": "5",
        "message": HOT.summary,
        "labels": [{"name": "severity", "value": "warning"}],
        "annotations": [{"name": "runbook_url", "value": HOT.runbook}],
        "notifyType": "ALERT_MANAGER",
    }
    assert seen["x-alert-Now"].inputs["duration"] == "1"


def test_alerts_go_to_the_named_notification_policy():
    rule = registered(lambda: AckMonitoring("x", declared("notificationPolicyId: 42")))["x-alert-GpuHot"].inputs
    assert (rule["notifyType"], rule["dispatchRuleId"]) == ("DISPATCH_RULE", "42")


def test_what_is_declared_through_the_api_shows_in_the_facts():
    spec = stack(DECLARED % "").spec.ack
    plans = [declared(), declared("addon: {config: {a: 1}}"), declared(alerts=[HOT._replace(duration=9)])]
    assert len({json.dumps(facts(spec, plan)) for plan in plans}) == 3


def test_the_platform_sends_its_alerts_to_arms_and_installs_no_prometheus():
    planned = stack(DECLARED % "" + "monitoring: {enabled: true}")
    seen = registered(lambda: GpuPlatform("gpu", planned)).values()
    rules = [one.inputs for one in seen if one.type.endswith(":PrometheusAlertRule")]
    assert any("DCGM_FI_DEV_GPU_TEMP" in rule["expression"] for rule in rules)
    assert [one.name for one in seen if one.type.endswith((":Release", ":PrometheusRule"))] == []


def test_the_extra_is_needed_only_with_a_cluster_id(monkeypatch):
    monkeypatch.setitem(sys.modules, "pulumi_alicloud", None)
    seen = registered(lambda: GpuPlatform("gpu", stack(ACK)))
    assert seen["gpu-nodes-kept-labels-gpu-1"].retained
    with pytest.raises(pulumi.RunError, match=r"Pulumi.test.yaml:\d+: .*needs pulumi-alicloud(.|\n)*pip install"):
        GpuPlatform("gpu", stack(DECLARED % ""))
