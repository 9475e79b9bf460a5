"""The programs that are installed without the operator, and ordinary pods."""

import pytest
import yaml

from gpu_platform_sandbox.simulation.programs.vgpu import list_bytes
from tests.sandbox.rig import Rig

PLUGIN = {"name": "plugin", "image": "mirror.example.com/nvidia/k8s-device-plugin:v0.20.0"}
MEMORY = "volcano.sh/vgpu-memory"


def dra(tag="v0.4.0", root="/"):
    env = [{"name": "NVIDIA_DRIVER_ROOT", "value": root}]
    return {
        "name": "gpus",
        "image": f"dra:{tag}",
        "command": ["bash", "-c"],
        "args": ["gpu-kubelet-plugin -v 4"],
        "env": env,
    }


def vgpu(card, gpus, factor, *args):
    rig = Rig.prepared(card, gpus)
    nvidia = {"resourceCountName": "volcano.sh/vgpu-number", "resourceMemoryName": MEMORY, "deviceSplitCount": 10}
    nvidia |= {"resourceCoreName": "volcano.sh/vgpu-cores", "gpuMemoryFactor": factor}
    rig.config_map(
        "volcano-vgpu-device-config", {"device-config.yaml": yaml.safe_dump({"nvidia": nvidia})}, "kube-system"
    )
    rig.pod("vgpu", {"name": "plugin", "image": "projecthami/volcano-vgpu-device-plugin:v1.12.0", "args": list(args)})
    return rig


def test_the_device_list_is_as_long_as_the_kubelet_reported_upstream():
    # Project-HAMi/volcano-vgpu-device-plugin#134: six cards of 23028 MiB.
    assert 6 * list_bytes("GPU-" + "0" * 36, 23028) == 9_052_428


@pytest.mark.parametrize(("factor", "units"), [(20, 57504), (18, 63896), (17, 0), (10, 0)])
def test_an_oversized_vgpu_list_gives_no_memory(factor, units):
    expected = {"volcano.sh/vgpu-number": 80, MEMORY: units, "volcano.sh/vgpu-cores": 800}
    assert vgpu("H200", 8, factor).resources() == expected


def test_a_flag_beats_the_vgpu_config_map():
    assert vgpu("T4", 1, 1, "--gpu-memory-factor=10").resources()[MEMORY] == 1536


def test_vgpu_panics_on_unified_memory():
    assert vgpu("GB10", 1, 1).state("vgpu").reason == "CrashLoopBackOff"


def test_a_standalone_plugin_needs_the_nvidia_runtime():
    rig = Rig(driver="580.126.20", runtime_handler=True)
    rig.pod("plugin", PLUGIN)
    assert "NVML" in rig.state("plugin").message
    rig.pod("plugin", PLUGIN, runtimeClassName="nvidia")
    assert rig.resources() == {"nvidia.com/gpu": 1}


def test_a_standalone_plugin_finds_the_partitions_that_the_host_made():
    rig = Rig.prepared("A30", 2, partitions=("2g.12gb", "2g.12gb"))
    rig.pod("plugin", PLUGIN | {"env": [{"name": "MIG_STRATEGY", "value": "mixed"}]})
    assert rig.resources() == {"nvidia.com/mig-2g.12gb": 4}


def test_a_lost_card_is_not_advertised():
    rig = Rig.prepared(gpus=4)
    rig.pod("plugin", PLUGIN)
    rig.annotations["sandbox.gpu-platform.dev/lost-gpus"] = "1"
    assert rig.resources() == {"nvidia.com/gpu": 3}


def test_dra_publishes_no_memory_for_gb10_and_its_old_releases_crash():
    rig = Rig.prepared("GB10")
    rig.pod("dra", dra())
    assert [(device["name"], "capacity" in device) for device in rig.run().effects.devices] == [("gpu-0", False)]
    rig.pod("dra", dra("v25.12.0"))
    assert rig.state("dra").reason == "CrashLoopBackOff"


def test_dra_waits_under_the_wrong_driver_root():
    rig = Rig.prepared()
    rig.pod("dra", dra(root="/run/nvidia/driver"))
    assert (rig.state("dra").phase, rig.run().effects.devices) == ("Pending", [])


def test_two_advertisers_on_one_node_both_show():
    rig = Rig.prepared()
    rig.pod("plugin", PLUGIN)
    rig.pod("dra", dra())
    assert rig.run().advertisers == ["ns/plugin", "ns/dra"]


@pytest.mark.parametrize(
    ("card", "program", "expected"),
    [
        ("A10", "gpushare-device-plugin", {"aliyun.com/gpu-mem": 44}),
        ("A10", "ack-nvidia-device-plugin", {"nvidia.com/gpu": 2}),
        ("MI300X", "amd-gpu-dp-cntr", {"amd.com/gpu": 2}),
        ("A10", "amd-gpu-dp-cntr", {}),
    ],
)
def test_other_vendors_plugins(card, program, expected):
    rig = Rig.prepared(card, 2, {"ack.node.gpu.schedule": "cgpu"})
    rig.pod("plugin", {"name": program, "image": "any"})
    assert rig.resources() == expected


@pytest.mark.parametrize(
    ("restart", "command", "later"),
    [
        ("Never", ["nvidia-smi"], "Succeeded"),
        ("Never", ["sleep", "3"], "Succeeded"),
        ("Never", ["sh", "-c", "nvidia-smi && sleep 1h"], "Running"),
        ("Never", ["sleep", "infinity"], "Running"),
        ("Always", ["nvidia-smi"], "Running"),
    ],
)
def test_when_an_ordinary_pod_ends(restart, command, later):
    rig = Rig()
    rig.pod("job", {"name": "main", "image": "any", "command": command}, restartPolicy=restart)
    assert [rig.state("job", now).phase for now in (0, 1, 5)] == ["Running", "Running", later]
