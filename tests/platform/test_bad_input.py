"""A stack file of the wrong shape gets file, line, cause and fix, for every mistake in one run."""

import pytest

from gpu_platform.core.source import InputError
from gpu_platform.stack_file import parse_stack
from tests.support import cli

CLEAN = """\
config:
  gpu-platform:spec:
    profile: generic-nvidia
    cluster:
      context: prod
      kubernetes: "1.34"
    pools:
      shared:
        gpu: A10
        gpusPerNode: 4
        nodes: [a10-1]
        sharing:
          mode: time-slicing
          replicas: 4
      small:
        gpu: A100-80GB
        nodes: [a100-1]
        sharing: {mode: mig, profiles: {1g.10gb: 7}}
"""


def mistakes(text):
    with pytest.raises(InputError) as raised:
        parse_stack(text, "stack.yaml")
    return raised.value.mistakes


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("gpusPerNode", "gpuPerNode", 10, "did you mean 'gpusPerNode'?"),
        ("gpusPerNode", "gpus_per_node", 10, "did you mean 'gpusPerNode'?"),
        ("replicas", "replica", 14, "did you mean 'replicas'?"),
        ("context", "contxt", 5, "did you mean 'context'?"),
        ("    pools:", "    pool:", 7, "did you mean 'pools'?"),
        ("gpu-platform:spec", "gpu-platfrom:spec", 2, "did you mean 'gpu-platform:spec'?"),
        ("generic-nvidia", "generic", 3, "did you mean 'generic-nvidia'?"),
        ("time-slicing", "timeslicing", 13, "did you mean 'time-slicing'?"),
        ("gpu: A10\n", "gpu: H100\n", 9, "did you mean 'H100-"),
        ("gpu: A10\n", "gpu: RTX-6000\n", 9, "{name: ..., memoryMiB: ...}"),
        ("gpu: A10\n", "gpu: {name: RTX-6000, memory: 48000}\n", 9, "did you mean 'memoryMiB'?"),
        ("gpusPerNode: 4", "gpusPerNode: four", 10, "expected a whole number, found 'four'"),
        ("gpusPerNode: 4", "gpusPerNode: true", 10, "expected a whole number"),
        ("gpusPerNode: 4", "gpusPerNode: 0", 10, "at least 1"),
        ("gpusPerNode: 4", "gpu: A10", 10, "already set on line 9"),
        ("[a10-1]", "a10-1", 11, "expected a list"),
        ("[a10-1]", "[A10_1]", 11, "lower-case"),
        ("[a10-1]", "[a10-1, a10-1]", 11, "twice in pool shared"),
        ("[a100-1]", "[a10-1]", 17, "in two pools, shared and small"),
        ("nodes: [a10-1]", "count: 3", 8, "both `count` and `selector`"),
        ("replicas: 4", "replicas: 1", 14, "at least 2"),
        ("          mode: time-slicing\n", "", 12, "`mode` is required"),
        ('"1.34"', "1.30", 6, 'quote it: "1.30"'),
        ("      context: prod\n", "", 4, "add `context` under cluster"),
        ("context: prod", "context:", 5, "cluster.context: this key is required"),
        ("      context", "\tcontext", 5, "a tab"),
        ("    pools:", "    versions: {gpu-operater: v26.7.0}\n    pools:", 7, "did you mean 'gpu-operator'?"),
        ("    pools:", "    versions: {gpu-operator: latest}\n    pools:", 7, "an exact version"),
        ("    pools:", "    waivers: [{rule: mig-strategy}]\n    pools:", 7, "add `reason`"),
        ("    pools:", "    mirror: {registry: 'https://r.example.com'}\n    pools:", 7, "no scheme"),
        ("    pools:", "    values: {volcano: {key: {secure: 'v1:abc'}}}\n    pools:", 7, "Pulumi secret"),
    ],
)
def test_one_mistake_gives_one_message_on_its_line(old, new, line, says):
    (mistake,) = mistakes(CLEAN.replace(old, new, 1))
    assert (mistake.at.file, mistake.at.line) == ("stack.yaml", line)
    assert says in f"{mistake.message} {mistake.fix}"


def test_every_mistake_is_reported_in_one_run():
    text = CLEAN.replace('"1.34"', "1.30").replace("gpusPerNode", "gpuPerNode").replace("replicas: 4", "replicas: 1")
    text = text.replace("[a100-1]", "[a10-1]").replace("1g.10gb: 7", "1g.10gb: 8") + "    profile: ack\n"
    assert [mistake.at.line for mistake in mistakes(text)] == [6, 10, 14, 17, 18, 19]


def test_an_emptied_section_means_its_default():
    stack = parse_stack(CLEAN + "    driver:\n      # version: 580.126.20\n    values:\n", "stack.yaml")
    assert stack.spec.driver.version is None


@pytest.mark.parametrize(
    ("old", "new", "status"), [("", "", 0), ("1g.10gb: 7", "1g.5gb: 7", 1), ("replicas: 4", "replicas: 1", 2)]
)
def test_the_exit_status_tells_a_finding_from_unusable_input(tmp_path, old, new, status):
    path = tmp_path / "Pulumi.prod.yaml"
    path.write_text(CLEAN.replace(old, new))
    assert cli("check", path).exit_code == status
