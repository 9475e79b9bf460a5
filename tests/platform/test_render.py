import pytest

from tests.support import ROOT, SHIPPED_STACKS, cli, totals_and_rules


@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_the_rendered_folder_checks_like_the_stack(name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("render", "-s", name, "--out", tmp_path).exit_code == 0
    assert totals_and_rules(tmp_path) == totals_and_rules("-s", name)


def test_an_empty_group_a_described_card_and_a_waiver_survive_the_round_trip(project, tmp_path):
    project("""
        pools:
          empty: {gpu: L4, count: 0, selector: {a: b}, os: debian12}
          own: {gpu: {name: RTX 6000, memoryMiB: 49140}, gpusPerNode: 3, nodes: [x], taints: ["a=b:NoExecute"]}
        waivers: [{rule: driver-image-missing, reason: built in house, pool: empty}]
    """)
    cli("render", "-s", "prod", "--out", "out")
    assert totals_and_rules("out") == ({"nvidia.com/gpu": 3}, set())


def test_a_second_render_removes_its_own_stale_files_and_no_others(project, tmp_path):
    project()
    cli("render", "-s", "prod", "--out", "out")
    (tmp_path / "out/mine.values.yaml").write_text("")
    project("versions: {gpu-operator: v26.3.3}")
    cli("render", "-s", "prod", "--out", "out")
    names = sorted(path.name for path in (tmp_path / "out").glob("*.values.yaml"))
    assert names == ["gpu-operator@v26.3.3.values.yaml", "mine.values.yaml"]


def test_a_file_of_the_users_is_never_overwritten(project, tmp_path):
    project()
    (tmp_path / "manifests.yaml").write_text("mine")
    assert cli("render", "-s", "prod", "--out", ".").exit_code == 2
    assert (tmp_path / "manifests.yaml").read_text() == "mine"
    assert not (tmp_path / "nodes.yaml").exists()


def test_a_stack_with_an_error_is_not_rendered(project, tmp_path):
    project("values: {gpu-operator: {devicePlugin: {enabled: false}}}")
    assert cli("render", "-s", "prod", "--out", "out").exit_code == 1
    assert not (tmp_path / "out").exists()
