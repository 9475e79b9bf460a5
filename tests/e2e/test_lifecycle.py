"""Each shipped stack through its whole life: up, a quiet second preview, a sharing edit, destroy."""

import pytest

from tests.e2e.harness import eventually

DRIVER = "nvidia-driver-daemonset"


def releases(deployed):
    return deployed.box.run("helm", "list", "--all", "--all-namespaces", "--short").stdout.split()


def test_nodes_advertise_what_check_predicts(deployed):
    predicted = deployed.predicted()
    assert all(predicted.values())
    eventually(deployed.advertised, predicted)
    assert deployed.outputs()["capacity"] == predicted


def test_a_second_preview_shows_no_changes(deployed):
    assert "unchanged" in deployed.pulumi("preview", "--expect-no-changes").stdout


@pytest.mark.edits
def test_a_sharing_edit_takes_effect_and_leaves_the_driver_alone(deployed):
    driver_before = deployed.pod_templates().get(DRIVER)
    with deployed.spec() as spec:
        modes = {name: pool.get("sharing", {}).get("mode") for name, pool in spec["pools"].items()}
        name = next(name for name, mode in modes.items() if mode in ("time-slicing", "dra"))
        pool = spec["pools"][name]
        pool["sharing"] = {"mode": "time-slicing", "replicas": 6}
    cards = pool["gpusPerNode"] * (pool.get("count") or len(pool["nodes"]))

    shown = deployed.up("--diff").stdout

    eventually(lambda: deployed.advertised()[name], {"nvidia.com/gpu": 6 * cards})
    assert deployed.pod_templates().get(DRIVER) == driver_before
    assert (driver_before is not None) == (spec.get("driver", {}).get("owner") == "operator")
    assert any("replicas" in line and line.rstrip().endswith(" 6") for line in shown.splitlines())


@pytest.mark.destroys
def test_destroy_removes_the_releases_and_our_labels_but_no_node(deployed):
    nodes = {node["metadata"]["name"] for node in deployed.items("nodes")}
    with deployed.spec() as spec:
        named = {node for pool in spec["pools"].values() for node in pool.get("nodes", ())}

    if "volcano" in spec:
        installed = releases(deployed)
        assert "protected" in deployed.pulumi("destroy", "--yes", check=False).stdout
        assert releases(deployed) == installed
        with deployed.spec() as spec:
            spec["volcano"]["protect"] = False
        deployed.up()

    deployed.pulumi("destroy", "--yes", "--skip-preview")

    assert releases(deployed) == []
    after = {node["metadata"]["name"]: node["metadata"]["labels"] for node in deployed.items("nodes")}
    assert set(after) == nodes
    assert [name for name in named if "gpu-platform/pool" in after[name]] == []
