import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from gpu_platform.vgpu.device_list import list_bytes, safe_factor
from tests.support import capacity, findings, stack
from tests.volcano.samples import H200_NODE, device_config, thing, vgpu_plugin, vgpu_stack

UUID = "GPU-00000000-0000-4000-8000-000000000000"
GRPC_LIMIT = 4194304


def on_the_wire(cards, units, health="Healthy"):
    """The size of a ListAndWatchResponse, by writing out its protobuf fields."""

    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    devices = (field(1, f"{UUID}-memory-{unit}".encode()) + field(2, health.encode()) for unit in range(units))
    return cards * sum(len(field(1, device)) for device in devices)


def test_the_size_is_the_one_that_a_kubelet_logged():
    # Project-HAMi/volcano-vgpu-device-plugin#134: six A10 at factor 1.
    assert list_bytes(6, 23028) == 9_052_428


@given(cards=st.integers(1, 64), memory=st.integers(1, 2**24))
@example(cards=1, memory=60_000)
@example(cards=64, memory=2**24)
def test_the_derived_factor_fits_any_card_size_and_count(cards, memory):
    factor = safe_factor(cards, memory)
    units = memory // factor
    size = on_the_wire(cards, units, "Unhealthy")
    assert list_bytes(cards, units, healthy=False) == size <= GRPC_LIMIT
    assert memory - units * factor <= memory / 900  # Rounding loses about a thousandth of a card at most.


@given(st.lists(st.tuples(st.integers(1, 16), st.integers(4096, 300_000)), min_size=1, max_size=3))
def test_one_factor_serves_every_pool(nodes):
    pools = {
        f"p{index}": {
            "gpu": {"name": "Future", "memoryMiB": memory},
            "gpusPerNode": cards,
            "nodes": [f"n{index}"],
            "sharing": {"mode": "vgpu"},
        }
        for index, (cards, memory) in enumerate(nodes)
    }
    assert all(pool["volcano.sh/vgpu-memory"] for pool in capacity(yaml.safe_dump({"pools": pools})).values())


@pytest.mark.parametrize(
    ("gpu", "cards", "factor", "units"),
    [
        ("T4", 1, 1, 15360),
        ("A10", 4, 2, 46056),
        ("A100-80GB", 8, 11, 59576),
        ("H200", 8, 20, 57504),
        ("B200", 8, 25, 58672),
    ],
)
def test_common_nodes(gpu, cards, factor, units):
    text = vgpu_stack(gpu, cards)
    assert stack(text).features.vgpu.factor == factor
    assert capacity(text)["main"] == {
        "volcano.sh/vgpu-number": 10 * cards,
        "volcano.sh/vgpu-memory": units,
        "volcano.sh/vgpu-cores": 100 * cards,
    }
    assert findings(text) == []


def test_only_the_vgpu_pool_gets_the_plugin_and_only_the_other_nvidias():
    text = "pools: {a: {gpu: T4, nodes: [a], sharing: {mode: vgpu}}, b: {gpu: T4, nodes: [b]}}\nvgpu: {splitCount: 4}"
    assert capacity(text) == {
        "a": {"volcano.sh/vgpu-number": 4, "volcano.sh/vgpu-memory": 15360, "volcano.sh/vgpu-cores": 100},
        "b": {"nvidia.com/gpu": 1},
    }


def test_an_old_plugin_gets_its_settings_as_flags():
    assert capacity(vgpu_stack("H200") + "vgpu: {version: 1.11.0}") == capacity(vgpu_stack("H200"))


def test_a_nodes_own_split_wins_over_flag_and_config_map():
    plugin = vgpu_plugin("v1.12.0", "--device-split-count=5", volumeMounts=[{"name": "own", "mountPath": "/config"}])
    plugin["spec"]["template"]["spec"]["volumes"] = [{"name": "own", "configMap": {"name": "own"}}]
    own = thing(
        "v1", "ConfigMap", "own", data={"config.json": '{"nodeconfig": [{"name": "gpu-1", "devicesplitcount": 3}]}'}
    )
    objects = [plugin, device_config(gpuMemoryFactor=20), H200_NODE]
    assert capacity({"all.yaml": objects})["gpu-1"]["volcano.sh/vgpu-number"] == 40
    assert capacity({"all.yaml": [*objects, own]})["gpu-1"]["volcano.sh/vgpu-number"] == 24
