"""What users get wrong by hand. The expected values are upstream's documented ones."""

import pytest
import yaml

from gpu_platform.outputs import stack_outputs
from gpu_platform.review.verdict import judge
from tests.support import capacity, findings, stack


def release(planned, chart="gpu-operator"):
    return next(one for one in planned.blueprint.releases if one.chart == chart)


def pool(sharing=None, gpu="A100-80GB", **more):
    return {"gpu": gpu, "gpusPerNode": 2, "nodes": ["a"], "sharing": sharing, **more}


@pytest.mark.parametrize(
    ("kubernetes", "version"), [("1.29", "v25.3.4"), ("1.31", "v25.10.1"), ("1.32", "v26.3.3"), ("1.36", "v26.7.0")]
)
def test_the_operator_is_the_newest_that_supports_the_cluster(kubernetes, version):
    assert release(stack(cluster={"kubernetes": kubernetes})).version == version


def test_a_version_is_spelt_as_its_repository_has_it():
    assert release(stack(versions={"gpu-operator": "26.3.3"})).version == "v26.3.3"


def test_one_old_card_holds_the_driver_back_for_every_pool():
    new = {"new": pool(gpu="B200")}
    assert "version" not in release(stack(pools=new)).values["driver"]
    both = new | {"old": pool(gpu="V100", nodes=["b"])}
    assert release(stack(pools=both)).values["driver"]["version"].startswith("580.")


@pytest.mark.parametrize(
    ("distribution", "socket"),
    [
        ("kubeadm", None),
        ("k3s", "/run/k3s/containerd/containerd.sock"),
        ("rke2", "/run/k3s/containerd/containerd.sock"),
        ("microk8s", "/var/snap/microk8s/common/run/containerd.sock"),
    ],
)
def test_the_toolkit_is_told_where_containerd_is(distribution, socket):
    env = release(stack(cluster={"distribution": distribution})).values["toolkit"].get("env", [])
    assert {entry["name"]: entry["value"] for entry in env}.get("CONTAINERD_SOCKET") == socket


def test_a_taint_is_tolerated_by_operands_discovery_and_dra_beside_the_usual_one():
    planned = stack(pools={"p": pool({"mode": "dra"}, taints=["team=ml:NoExecute"])})
    operator = release(planned).values
    for tolerations in (
        operator["daemonsets"]["tolerations"],
        operator["node-feature-discovery"]["worker"]["tolerations"],
        release(planned, "dra-driver-nvidia-gpu").values["kubeletPlugin"]["tolerations"],
    ):
        assert {("nvidia.com/gpu", "NoSchedule"), ("team", "NoExecute")} <= {
            (t["key"], t["effect"]) for t in tolerations
        }


def test_a_spark_gets_the_host_driver_and_no_mig_manager():
    values = release(stack(profile="dgx-spark", pools={"s": pool(gpu="NVIDIA-GB10")})).values
    assert (values["driver"], values["migManager"]) == ({"enabled": False}, {"enabled": False})
    assert values["dcgmExporter"]["resources"]["limits"]["memory"] == "1Gi"


@pytest.mark.parametrize(
    ("kubernetes", "api", "request_"),
    [
        ("1.32", "v1beta1", {"deviceClassName": "gpu.nvidia.com"}),
        ("1.33", "v1beta2", {"exactly": {"deviceClassName": "gpu.nvidia.com"}}),
        ("1.34", "v1", {"exactly": {"deviceClassName": "gpu.nvidia.com"}}),
    ],
)
def test_the_claim_template_has_the_form_that_the_cluster_accepts(kubernetes, api, request_):
    planned = stack(cluster={"kubernetes": kubernetes}, pools={"p": pool({"mode": "dra"})})
    (template,) = planned.blueprint.objects_of("ResourceClaimTemplate")
    assert template.api_version == f"resource.k8s.io/{api}"
    assert template.body["spec"]["spec"]["devices"]["requests"] == [{"name": "gpu", **request_}]


MODES = [
    (None, {"nvidia.com/gpu": 2}),
    ({"mode": "time-slicing", "replicas": 3}, {"nvidia.com/gpu": 6}),
    ({"mode": "time-slicing", "replicas": 3, "rename": True}, {"nvidia.com/gpu.shared": 6}),
    ({"mode": "mps", "replicas": 5}, {"nvidia.com/gpu": 10}),
    ({"mode": "mig", "profiles": {"2g.20gb": 3}}, {"nvidia.com/gpu": 6}),
    (
        {"mode": "mig", "profiles": {"3g.40gb": 1, "1g.10gb": 3, "1g.10gb+me": 1}},
        {"nvidia.com/mig-3g.40gb": 2, "nvidia.com/mig-1g.10gb": 6, "nvidia.com/mig-1g.10gb.me": 2},
    ),
    ({"mode": "dra"}, {"gpu.nvidia.com": 2}),
]


@pytest.mark.parametrize(("sharing", "expected"), MODES)
def test_each_mode_works_beside_whole_cards_with_the_same_driver_settings(sharing, expected):
    spec = {"pools": {"p": pool(sharing), "whole": pool(nodes=["b"])}}
    assert capacity(yaml.safe_dump(spec)) == {"p": expected, "whole": {"nvidia.com/gpu": 2}}
    assert findings(yaml.safe_dump(spec)) == []
    for section in ("driver", "daemonsets"):
        assert release(stack(spec)).values[section] == release(stack()).values[section]


def test_the_validator_does_not_wait_for_a_plugin_that_is_kept_off_a_node():
    mixed = stack(pools={"p": pool({"mode": "dra"}), "whole": pool(nodes=["b"])})
    assert release(mixed).values["validator"]["plugin"]["env"] == [{"name": "COMPONENT", "value": "cuda"}]
    assert "validator" not in release(stack()).values


def test_an_edit_to_sharing_renames_the_config_map():
    names = {
        release(stack(pools={"p": pool({"mode": "mps", "replicas": count})})).values["devicePlugin"]["config"]["name"]
        for count in (2, 3)
    }
    assert len(names) == 2


def test_raw_values_are_merged_last_and_move_the_prediction():
    spec = "pools: {p: {gpu: A30, nodes: [a], sharing: {mode: mig, profiles: {1g.6gb: 4}}}}\n"
    assert capacity(spec + "values: {gpu-operator: {mig: {strategy: mixed}}}") == {"p": {"nvidia.com/mig-1g.6gb": 4}}


def test_the_outputs_say_how_to_use_a_pool_and_how_to_label_an_empty_group():
    group = {"gpu": "L4", "count": 0, "selector": {"team": "ml"}, "sharing": {"mode": "mps", "replicas": 2}}
    planned = stack(pools={"burst": group})
    outputs = stack_outputs(planned, judge(planned.blueprint).forecast)
    assert outputs["capacity"] == {"burst": {"nvidia.com/gpu": 0}}
    assert outputs["usage"]["burst"]["resource"] == "nvidia.com/gpu"
    labels = outputs["nodeGroupLabels"]["burst"]
    assert {"team": "ml", "nvidia.com/device-plugin.config": "burst"}.items() <= labels.items()
    assert outputs["usage"]["burst"]["nodeSelector"].items() <= labels.items()


def test_a_waiver_covers_only_its_pool_and_an_unused_one_is_reported():
    spec = {
        "pools": {name: pool(gpu="L4", nodes=[name], os="debian12") for name in "ab"},
        "waivers": [
            {"rule": "driver-image-missing", "reason": "built in house", "pool": "a"},
            {"rule": "driver-imag-missing", "reason": "misspelt"},
        ],
    }
    found = findings(yaml.safe_dump(spec))
    assert [(one.rule, one.pool) for one in found] == [("driver-image-missing", "b"), ("waiver-unused", None)]
    assert "did you mean 'driver-image-missing'?" in found[1].fix
