import pytest

from gpu_platform.core.catalogue import CARDS
from gpu_platform_sandbox import SandboxError
from gpu_platform_sandbox.hardware.cards import find_card
from gpu_platform_sandbox.hardware.stack_file import read_site, stack_path

STACK = """config:
  gpu-platform:spec:
    profile: {profile}
    cluster: {{context: lab, kubernetes: "1.34"}}
    pools: {{main: {pool}}}
    {more}
"""


@pytest.fixture
def site(tmp_path):
    def read(pool="{gpu: T4, nodes: [a]}", profile="generic-nvidia", more="", save=str.encode):
        path = tmp_path / "Pulumi.lab.yaml"
        path.write_bytes(save(STACK.format(profile=profile, pool=pool, more=more)))
        return read_site(path)

    return read


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.encode("utf-16")]
)
def test_a_file_reads_the_same_however_it_was_saved(site, save):
    assert site(save=save) == site()


def test_a_single_spark_is_the_whole_cluster(site):
    (spark,) = site("{gpu: GB10, nodes: [no]}", "dgx-spark").machines
    assert (spark.name, spark.arch, spark.distribution, spark.control_plane) == ("no", "arm64", "k3s", True)


def test_an_autoscaled_pool_carries_its_selector_and_taints(site):
    pool = "{gpu: NVIDIA-A10, count: 2, selector: {team: ml}, taints: ['a=b:NoExecute', {key: c, effect: NoSchedule}]}"
    first, second, system = site(pool).machines
    assert (first.name, second.name, first.labels, first.card.memory_mib) == ("main-1", "main-2", {"team": "ml"}, 23028)
    assert [tuple(taint.values()) for taint in first.taints] == [("a", "b", "NoExecute"), ("c", "", "NoSchedule")]
    assert (system.gpus, system.taints) == (0, ())


@pytest.mark.parametrize(
    ("profile", "more", "driver", "toolkit"),
    [
        ("generic-nvidia", "", None, False),
        ("generic-nvidia", "driver: {owner: host, version: 570.10}", "570.10", False),
        ("generic-nvidia", "operator: {enabled: false}", "580.126.20", True),
        ("ack", "", "535.161.07", True),
    ],
)
def test_what_a_machine_starts_with(site, profile, more, driver, toolkit):
    machine = site(profile=profile, more=more).machines[0]
    assert (machine.driver, machine.runtime_handler) == (driver, toolkit)


@pytest.mark.parametrize(
    ("pool", "message"),
    [
        ("{gpu: H1000, nodes: [a]}", "unknown card 'H1000'"),
        ("{gpu: T4, count: 1000000000}", "at most 2000 nodes"),
        ("[T4]", "wrong shape"),
        ("{gpu: [", "not valid YAML"),
    ],
)
def test_bad_input_is_named(site, pool, message):
    with pytest.raises(SandboxError, match=message):
        site(pool)


def test_cards_start_partitioned_only_without_the_operator(site):
    pool = "{gpu: A30, nodes: [a], sharing: {mode: mig, profiles: {2g.12gb: 2}}}"
    assert site(pool).machines[0].partitions == ()
    assert site(pool, more="operator: {enabled: false}").machines[0].partitions == ("2g.12gb", "2g.12gb")


def test_every_card_that_the_library_accepts_can_be_simulated():
    assert [name for card in CARDS.values() for name in (card.name, card.product) if not find_card(name)] == []


def test_an_unknown_stack_lists_the_known_ones(tmp_path):
    (tmp_path / "Pulumi.yaml").write_text("name: p\nstackConfigDir: envs\n")
    (tmp_path / "envs").mkdir()
    (tmp_path / "envs" / "Pulumi.prod.yaml").touch()
    with pytest.raises(SandboxError, match="its stacks are: prod"):
        stack_path(tmp_path, "dev")
