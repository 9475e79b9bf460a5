"""NVIDIA's programs, started from the pod templates that the simulated operator makes."""

import pytest
import yaml

from gpu_platform_sandbox.simulation.controllers.gpu_operator import node_labels
from gpu_platform_sandbox.simulation.roles import Role
from tests.sandbox.rig import Rig, policy, sharing, templates

GPU = "nvidia.com/gpu"
PLUGIN = "nvidia-device-plugin-daemonset"
MPS = "nvidia-device-plugin-mps-control-daemon"
CONFIG = "nvidia.com/device-plugin.config"
MIG = "nvidia.com/mig.config"
WIRED = {"config": {"name": "sharing"}}


def shared(text, card="A10", gpus=2, **sections):
    rig = Rig(card, gpus, {CONFIG: "pool"})
    rig.config_map("sharing", {"pool": text, "other": sharing(replicas=3)})
    return rig.operator(devicePlugin=WIRED, **sections)


def partitioned(card, devices, strategy="mixed"):
    rig = Rig(card, 2, {MIG: "mine"})
    entry = {"devices": "all", "mig-enabled": True, "mig-devices": devices}
    rig.config_map("mig", {"config.yaml": yaml.safe_dump({"version": "v1", "mig-configs": {"mine": [entry]}})})
    return rig.operator(migManager={"config": {"name": "mig"}}, mig={"strategy": strategy})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("version: v1", {GPU: 2}),
        (sharing(), {GPU: 8}),
        (sharing("mps", 3), {GPU: 6}),
        (sharing(name="gpu"), {GPU: 8}),
        (sharing(renameByDefault=True), {"nvidia.com/gpu.shared": 8}),
        (sharing(name="nvidia.com/mig-1g.5gb"), {GPU: 2}),
    ],
)
def test_the_plugin_advertises_what_its_config_says(text, expected):
    assert shared(text).resources() == expected


@pytest.mark.parametrize(
    ("text", "card", "cause"),
    [
        (sharing(replicas=1), "A10", "replicas must be >= 2"),
        ("version: v2", "A10", "unknown version"),
        ("sharing: {timeSlicing: {}}", "A10", "no resources"),
        ("sharing: [", "A10", "error parsing config file"),
        (sharing("mps", 49), "A10", "49 > 48"),
        (sharing("mps", 17), "V100", "17 > 16"),
    ],
)
def test_a_bad_config_crashes_the_plugin(text, card, cause):
    rig = shared(text, card)
    assert rig.resources() == {}
    assert cause in rig.state(PLUGIN).message


def test_a_config_map_that_nothing_points_to_shares_nothing():
    rig = Rig(labels={CONFIG: "pool"})
    rig.config_map("sharing", {"pool": sharing()})
    assert rig.operator().resources() == {GPU: 1}


def test_an_edited_config_is_read_only_at_a_restart_or_a_new_label():
    rig = shared(sharing())
    rig.run()
    rig.config_map("sharing", {"pool": sharing(replicas=5), "other": sharing(replicas=3)})
    assert rig.resources() == {GPU: 8}
    assert rig.operator(devicePlugin=WIRED).resources() == {GPU: 10}
    rig.labels[CONFIG] = "other"
    assert rig.resources() == {GPU: 6}
    rig.labels[CONFIG] = "missing"
    assert rig.state(PLUGIN).message == "specified config missing does not exist"


def test_mps_needs_its_daemon_and_refuses_the_mixed_strategy():
    rig = shared(sharing("mps"))
    rig.remove(MPS)
    assert "MPS daemon" in rig.state(PLUGIN).message
    assert "mixed" in shared(sharing("mps"), mig={"strategy": "mixed"}).state(PLUGIN).message


def test_a_pod_that_asks_for_two_slices_fails_in_the_kubelet():
    rig = shared(sharing(failRequestsGreaterThanOne=True))
    rig.workload("greedy", {GPU: "2"})
    assert rig.state("greedy").reason == "UnexpectedAdmissionError"


@pytest.mark.parametrize(("version", "expected"), [("v0.17.3", {}), ("v0.17.4", {GPU: 1})])
def test_old_plugins_crash_on_unified_memory(version, expected):
    rig = Rig("GB10").operator(devicePlugin={"version": version})
    assert rig.resources() == expected
    assert rig.state(PLUGIN).message == ("" if expected else "error getting device memory: Not Supported")


def test_feature_discovery_on_a_sliced_gb10():
    labels = shared(sharing(), "GB10", 1).run().effects.features[Role.FEATURE_DISCOVERY]
    assert labels["nvidia.com/gpu.product"] == "NVIDIA-GB10-SHARED"
    assert (labels["nvidia.com/gpu.count"], labels["nvidia.com/gpu.replicas"]) == ("1", "4")
    assert "nvidia.com/gpu.memory" not in labels


@pytest.mark.parametrize(
    ("rig", "sections", "cause"),
    [
        (Rig, {"driver": {"enabled": False}}, "waiting for the NVIDIA driver"),
        (Rig, {"toolkit": {"enabled": False}}, "waiting for nvidia container stack"),
        (lambda: Rig("V100"), {"driver": {"version": "595.91.07"}}, "waiting for the NVIDIA driver"),
        (lambda: Rig(os="ubuntu22.04"), {}, "waiting for the NVIDIA driver"),
        (lambda: Rig(distribution="k3s"), {}, 'no runtime for "nvidia" is configured'),
        (Rig, {"devicePlugin": WIRED}, 'configmap "sharing" not found'),
    ],
)
def test_a_missing_layer_holds_the_plugin_back(rig, sections, cause):
    state = rig().operator(**sections).state(PLUGIN)
    assert state.phase == "Pending"
    assert cause in state.message


@pytest.mark.parametrize(
    ("sections", "phase"),
    [({}, "Pending"), ({"validator": {"plugin": {"env": [{"name": "COMPONENT", "value": "cuda"}]}}}, "Running")],
)
def test_the_validator_waits_for_a_plugin_that_a_label_keeps_off(sections, phase):
    assert Rig().operator(**sections).state("nvidia-operator-validator").phase == "Running"
    rig = Rig().operator(**sections)
    rig.remove(PLUGIN)
    assert rig.state("nvidia-operator-validator").phase == phase


def test_the_toolkit_works_on_k3s_with_its_socket_or_with_nri():
    socket = [{"name": "CONTAINERD_SOCKET", "value": "/run/k3s/containerd/containerd.sock"}]
    assert Rig(distribution="k3s").operator(toolkit={"env": socket}).resources() == {GPU: 1}
    assert Rig(distribution="k3s").operator(cdi={"nriPluginEnabled": True}).resources() == {GPU: 1}


@pytest.mark.parametrize(
    ("card", "devices", "strategy", "expected"),
    [
        ("A100-80GB", {"1g.10gb": 7}, "single", {GPU: 14}),
        ("A100-80GB", {"1g.10gb": 7}, "none", {GPU: 2}),
        ("A100-40GB", {"4g.20gb": 1, "3g.20gb": 1}, "mixed", {f"nvidia.com/mig-{n}g.20gb": 2 for n in (3, 4)}),
        ("A100-40GB", {"4g.20gb": 1, "3g.20gb": 1}, "single", {}),
        ("A30", {"1g.6gb+me": 1}, "mixed", {"nvidia.com/mig-1g.6gb.me": 2}),
    ],
)
def test_mig_resources_follow_the_strategy(card, devices, strategy, expected):
    assert partitioned(card, devices, strategy).resources() == expected


@pytest.mark.parametrize("devices", [{"1g.10gb": 8}, {"3g.40gb": 2, "1g.10gb": 1}, {"4g.40gb": 2}, {"1g.5gb": 1}])
def test_an_impossible_layout_fails_and_leaves_the_cards_whole(devices):
    effects = partitioned("H100-80GB", devices).run().effects
    assert (effects.labels[f"{MIG}.state"], effects.resources) == ("failed", {GPU: 2})


def test_partitions_outlive_the_mig_manager():
    rig = Rig("H200", labels={MIG: "all-1g.18gb"}).operator()
    rig.run()
    rig.remove("nvidia-mig-manager")
    rig.labels[MIG] = "all-disabled"
    assert rig.resources() == {GPU: 7}
    assert rig.operator().resources() == {GPU: 1}


@pytest.mark.parametrize(
    ("change", "rolled"),
    [
        ({"devicePlugin": WIRED}, {PLUGIN, MPS, "gpu-feature-discovery"}),
        ({"driver": {"version": "595.91.07"}}, {"nvidia-driver-daemonset"}),
        ({"driver": {"kernelModuleType": "open"}}, {"nvidia-driver-daemonset"}),
        ({"driver": {"upgradePolicy": {"maxParallelUpgrades": 3}}}, set()),
        ({"dcgmExporter": {"config": {"name": "counters"}}}, {"nvidia-dcgm-exporter"}),
        ({"dcgmExporter": {"serviceMonitor": {"interval": "5s"}}}, set()),
        ({"migManager": {"config": {"name": "mig"}}}, {"nvidia-mig-manager"}),
        ({"daemonsets": {"annotations": {"hash": "1"}}}, set(templates())),
    ],
)
def test_which_pod_templates_a_change_reaches(change, rolled):
    before = templates()
    assert {name for name, template in templates(**change).items() if template != before[name]} == rolled


def test_the_operator_keeps_a_deploy_label_that_is_already_set():
    labels = {"feature.node.kubernetes.io/pci-10de.present": "true", "nvidia.com/gpu.deploy.device-plugin": "false"}
    written = node_labels(labels, policy())
    assert written["nvidia.com/gpu.deploy.driver"] == "true"
    assert "nvidia.com/gpu.deploy.device-plugin" not in written
    assert node_labels({}, policy()) == {}
