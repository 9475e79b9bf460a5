import pytest
import yaml

from gpu_platform_cli.detection.stack import detect
from tests.live.clusters import install, observation, workload
from tests.support import capacity, cli, node

GPU = "nvidia.com/gpu"
SLICED = {f"{GPU}.replicas": "4", f"{GPU}.sharing-strategy": "time-slicing"}
BY_OPERATOR = {f"{GPU}.deploy.driver": "true", f"{GPU}-driver-upgrade-state": "upgrade-done"}
VGPU = {"volcano.sh/vgpu-number": "32", "volcano.sh/vgpu-memory": "40960", "volcano.sh/vgpu-cores": "800"}


def from_list(*nodes):
    for one in nodes:
        one["metadata"]["labels"] |= BY_OPERATOR
    result = cli("detect", "-", stdin=yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": list(nodes)}))
    assert result.exit_code == 0, result.output
    return result.stdout


def spec_of(text):
    return yaml.safe_load(text)["config"]["gpu-platform:spec"]


@pytest.mark.parametrize(
    ("product", "count", "labels", "allocatable", "pool"),
    [
        ("NVIDIA-H100-80GB-HBM3", 8, {}, {GPU: "8"}, {"gpu": "H100-80GB", "gpusPerNode": 8}),
        ("NVIDIA-A100-PCIE-40GB", 2, {}, {GPU: "2"}, {"gpu": "NVIDIA-A100-PCIE-40GB"}),
        ("NVIDIA-A10-SHARED", 2, SLICED, {GPU: "8"}, {"sharing": {"mode": "time-slicing", "replicas": 4}}),
        ("Tesla-T4", 1, SLICED, {f"{GPU}.shared": "4", GPU: "0"}, {"gpusPerNode": 1}),
        (
            "NVIDIA-L4-SHARED",
            1,
            {f"{GPU}.sharing-strategy": "mps"},
            {GPU: "2"},
            {"sharing": {"mode": "mps", "replicas": 2}},
        ),
        ("NVIDIA-A100-SXM4-80GB-MIG-1g.10gb", 28, {}, {GPU: "28"}, {"gpusPerNode": 4}),
        ("NVIDIA-A30", 2, {}, {"nvidia.com/mig-1g.6gb": "4", "nvidia.com/mig-2g.12gb": "2"}, {"gpusPerNode": 2}),
        ("NVIDIA-A100-SXM4-80GB", 8, {}, VGPU, {"sharing": {"mode": "vgpu"}}),
        ("Quadro-X", 1, {f"{GPU}.memory": "9000"}, {GPU: "1"}, {"gpu": {"name": "Quadro-X", "memoryMiB": 9000}}),
    ],
)
def test_a_node_list_gives_a_stack_with_the_same_capacity(product, count, labels, allocatable, pool):
    text = from_list(node("n1", product, count, labels=labels, allocatable=allocatable), node("cpu", None))
    (written,) = spec_of(text)["pools"].values()
    assert written | pool | {"nodes": ["n1"]} == written
    expected = {name: int(amount) for name, amount in allocatable.items() if amount != "0"}
    assert list(capacity({"Pulumi.found.yaml": text}).values()) == [expected]


def test_pools_are_split_by_hardware_sharing_and_taints():
    taint, cordon = {"key": "team", "value": "a", "effect": "NoSchedule"}, {"key": "node.kubernetes.io/unschedulable"}
    text = from_list(
        node("a", "NVIDIA-A10", 2, allocatable={GPU: "2"}),
        node("b", "NVIDIA-A10", 2, allocatable={GPU: "2"}, taints=[cordon]),
        node("c", "NVIDIA-A10", 2, allocatable={GPU: "2"}, taints=[taint]),
        node("d", "NVIDIA-A10-SHARED", 2, labels=SLICED, allocatable={GPU: "8"}),
    )
    assert text.startswith("# yaml-language-server: $schema=stack.schema.json\n")
    spec = spec_of(text)
    assert {name: pool["nodes"] for name, pool in spec["pools"].items()} == {
        "a10": ["a", "b"],
        "a10-2": ["c"],
        "a10-time-slicing": ["d"],
    }
    assert spec["pools"]["a10-2"]["taints"] == ["team=a:NoSchedule"]
    assert (spec["driver"], list(spec["versions"])) == ({"owner": "operator"}, ["gpu-operator"])


@pytest.mark.parametrize(
    "unclear",
    [
        node("n1", None, allocatable={GPU: "4"}),
        node("n1", "Quadro-X", 1, allocatable={GPU: "1"}),
        node("n1", "NVIDIA-A30", 2, allocatable={GPU: "1", "nvidia.com/mig-1g.6gb": "4"}),
        node("n1", "NVIDIA-A10", 8, allocatable={GPU: "8", **VGPU}),
        node("n1", None),
    ],
)
def test_what_is_not_known_is_marked_and_does_not_pass_check(unclear):
    text = from_list(unclear)
    assert "UNKNOWN" in yaml.safe_dump(spec_of(text)["pools"])
    assert "# TODO" in text.partition("distribution")[2]
    assert cli("check", "-", stdin=text).exit_code == 2


def test_a_distribution_that_a_stack_cannot_name_is_marked():
    text = from_list(node(allocatable={GPU: "2"}, kubeletVersion="v1.34.2+k0s"))
    assert "# TODO: this is k0s" in text
    assert capacity(yaml.safe_dump(spec_of(text)))


def test_a_running_driver_is_left_as_it_runs():
    operator = install("gpu-operator", "v25.3.4", {"driver": {"enabled": True}, "toolkit": {"version": "v1.17.9"}})
    spec = spec_of(detect(observation([node(allocatable={GPU: "2"})], [operator]), "prod").text())
    assert spec["driver"] == {"owner": "operator", "version": "580.82.07"}
    assert spec["versions"] == {"gpu-operator": "v25.3.4"}
    own = {"toolkit": {"version": "v1.17.9"}, "driver": {"manager": {"env": []}}, "cdi": {"enabled": False}}
    assert spec["values"] == {"gpu-operator": own}


def test_a_plugin_without_the_operator_means_that_the_host_has_the_driver():
    plugin = workload("DaemonSet", "plugin", "kube-system", "nvcr.io/nvidia/k8s-device-plugin:v0.17.4")
    text = detect(observation([node(allocatable={GPU: "2"}), plugin]), "prod").text()
    assert (spec_of(text)["operator"], spec_of(text)["exporter"]) == ({"enabled": False}, {"owner": "none"})
    assert "TODO: nvidia-device-plugin is not installed as a Helm release" in text


def test_text_from_the_cluster_stays_text():
    values = {"a\nb: c": {"token": "x"}, "note": "one\n\n  two # x\u2028three\n\n", "on": "yes"}
    seen = observation([node(allocatable={GPU: "2"})], [install("volcano", "1.15.1", values)])
    spec = spec_of(detect(seen, "x: y\nz").text())
    assert spec["cluster"]["context"] == "x: y\nz"
    assert spec["values"]["volcano"] == {"note": values["note"], "on": "yes"}


def test_out_never_overwrites(tmp_path):
    out, listed = tmp_path / "stacks" / "Pulumi.prod.yaml", yaml.safe_dump(node(allocatable={GPU: "2"}))
    assert cli("detect", "-", "--context", "prod", "--out", out, stdin=listed).exit_code == 0
    written = out.read_text()
    again = cli("detect", "-", "--out", out, stdin=listed)
    assert (again.exit_code, out.read_text(), spec_of(written)["cluster"]["context"]) == (2, written, "prod")


def test_a_file_with_no_nodes_is_refused():
    result = cli("detect", "-", stdin="a: 1")
    assert (result.exit_code, "holds no Node" in result.stderr) == (2, True)
