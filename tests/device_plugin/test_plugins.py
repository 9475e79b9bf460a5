import os
import subprocess

import pytest
import yaml

from gpu_platform_sandbox.toolchain import program
from tests.device_plugin.objects import PLUGIN_IMAGE, daemon_set
from tests.support import capacity, findings, node, stack

PLUGIN = "nvidia-device-plugin.values.yaml"
NO_OPERATOR = "operator: {enabled: false}\n"
MIXED = "pools: {green: {gpu: T4, nodes: [a]}, red: {gpu: MI210, gpusPerNode: 4, nodes: [b], taints: [team=ml]}}\n"
MIRROR = "mirror: {registry: cr.example.com/gpu, pullSecrets: [key]}\n"
MOUNT = [{"name": "configs", "mountPath": "/configs"}]
VOLUME = {"volumes": [{"name": "configs", "configMap": {"name": "slices"}}]}
needs_charts = pytest.mark.skipif(not os.environ.get("GPU_PLATFORM_CHARTS"), reason="needs the real charts")


def slicing(replicas):
    shared = {"resources": [{"name": "nvidia.com/gpu", "replicas": replicas}]}
    return yaml.safe_dump({"version": "v1", "sharing": {"timeSlicing": shared}})


SLICES = {"three": slicing(3), "five": slicing(5)}
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "slices"}, "data": SLICES}
NODES = [node("plain"), node("labelled", labels={"nvidia.com/device-plugin.config": "five"})]


def gpus(files, nodes=NODES):
    return [amounts.get("nvidia.com/gpu") for amounts in capacity({**files, "nodes.yaml": nodes}).values()]


def env(**variables):
    return [{"name": name, "value": value} for name, value in variables.items()]


def test_the_chart_picks_a_config_by_label_or_default():
    assert gpus({PLUGIN: {"config": {"map": SLICES, "default": "three"}}}) == [6, 10]
    assert gpus({PLUGIN: {"config": {"name": "slices", "default": "three"}}, "map.yaml": CONFIG_MAP}) == [6, 10]


@pytest.mark.parametrize(
    "pointer",
    [
        {"args": ["--config-file=/configs/three"]},
        {"command": ["sh", "-c", "exec nvidia-device-plugin --config-file /configs/three"]},
        {"env": env(CONFIG_FILE="/configs/three")},
    ],
)
def test_a_fixed_config_file_ignores_the_label(pointer):
    assert gpus({"plugin.yaml": [daemon_set(pod=VOLUME, volumeMounts=MOUNT, **pointer), CONFIG_MAP]}) == [6, 6]


def test_the_config_manager_follows_the_label_and_is_no_second_plugin():
    plugin = daemon_set(pod=VOLUME, env=env(CONFIG_FILE="/config/config.yaml"))
    settings = env(CONFIG_FILE_SRCDIR="/configs", DEFAULT_CONFIG="three")
    manager = {"image": PLUGIN_IMAGE, "command": ["config-manager"], "env": settings, "volumeMounts": MOUNT}
    plugin["spec"]["template"]["spec"]["containers"].insert(0, manager)
    assert gpus({"plugin.yaml": [plugin, CONFIG_MAP]}) == [6, 10]
    assert findings({"plugin.yaml": [plugin, CONFIG_MAP], "nodes.yaml": NODES}) == []


def test_a_config_file_of_the_host_predicts_nothing():
    assert gpus({"plugin.yaml": daemon_set(args=["--config-file=/etc/plugin.yaml"])}) == [None, None]


def test_before_0_15_the_chart_needs_no_label():
    bare = [node(product=None, labels={"nvidia.com/gpu.product": "Tesla-T4", "nvidia.com/gpu.count": "2"})]
    assert gpus({"nvidia-device-plugin@0.14.5.values.yaml": ""}, bare) == [2]
    assert gpus({"nvidia-device-plugin@0.15.0.values.yaml": ""}, bare) == [None]


def test_amds_image_is_told_from_nvidias():
    amd = node("amd", product=None, labels={"amd.com/gpu.product-name": "MI210"}, allocatable={"amd.com/gpu": "2"})
    programs = [daemon_set(f"rocm/k8s-device-plugin:{tag}", name=tag) for tag in ("latest", "labeller-latest")]
    files = {"amd.yaml": programs, "nodes.yaml": [amd, node()]}
    assert capacity(files) == {"amd": {"amd.com/gpu": 2}, "gpu-1": {}}
    assert findings(files) == []


@pytest.mark.parametrize("route", ["", NO_OPERATOR, "devicePlugin: {owner: standalone}\n"])
def test_amd_pools_run_beside_nvidia_ones(route):
    assert capacity(route + MIXED) == {"green": {"nvidia.com/gpu": 1}, "red": {"amd.com/gpu": 4}}
    assert findings(route + MIXED) == []


@pytest.mark.parametrize(
    ("spec", "named", "created"),
    [
        (NO_OPERATOR, "nvidia", True),
        (NO_OPERATOR + "cluster: {distribution: k3s}", "nvidia", False),
        (NO_OPERATOR + "cluster: {distribution: microk8s}", None, False),
        (NO_OPERATOR + "hosts: {runtime: docker}", None, False),
        ("devicePlugin: {owner: standalone}", "nvidia", False),
        ("profile: ack\ndevicePlugin: {owner: standalone}", None, False),
    ],
)
def test_the_runtime_class_suits_the_runtime(spec, named, created):
    plan = stack(spec).features.plugins
    assert (plan.nvidia.release.values.get("runtimeClassName"), bool(plan.runtime_class)) == (named, created)
    assert findings(spec) == []


def rendered(chart, values):
    folder = f"{os.environ['GPU_PLATFORM_CHARTS']}/{chart}"
    command = [program("helm"), "template", chart, folder, "--namespace", "gpu", "--values", "-"]
    text = subprocess.run(command, input=yaml.safe_dump(values), capture_output=True, text=True, check=True).stdout
    return [found for found in yaml.safe_load_all(text) if found]


@pytest.mark.upstream
@needs_charts
def test_the_rendered_chart_is_read_like_its_values():
    values = {"config": {"map": SLICES, "default": "three"}, "gfd": {"enabled": True}}
    files = {"rendered.yaml": rendered("nvidia-device-plugin", values)}
    assert gpus(files) == [6, 10]
    assert findings({**files, "nodes.yaml": NODES}) == []


@pytest.mark.upstream
@needs_charts
def test_every_image_comes_from_the_mirror():
    plugins = stack(NO_OPERATOR + MIXED + MIRROR).features.plugins
    for release in (plugins.nvidia.release, plugins.amd.release):
        objects = rendered(release.chart, release.values)
        pods = [one["spec"]["template"]["spec"] for one in objects if "template" in one.get("spec", {})]
        assert {one["image"].split("/")[0] for pod in pods for one in pod["containers"]} == {"cr.example.com"}
        without_secret = [pod["containers"][0]["name"] for pod in pods if not pod.get("imagePullSecrets")]
        # A rule reports the one that AMD's chart leaves out.
        assert without_secret == (["amd-gpu-lr-cntr"] if release.chart == "amd-gpu" else [])
