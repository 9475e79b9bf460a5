import json
import re

import pytest
import yaml

from tests.support import ROOT, cli

EXAMPLES = {
    path.name: (path, found[1])
    for path in sorted((ROOT / "examples").glob("*.yaml"))
    if (found := re.match(r"# Stack: (\S+)", path.read_text()))
}


def checked(name):
    path, stack = EXAMPLES[name]
    return json.loads(cli("check", ROOT / "stacks" / f"Pulumi.{stack}.yaml", path, "--format", "json").stdout)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_correct_for_the_stack_that_it_names(name):
    about_it = [found for found in checked(name)["findings"] if found["file"].endswith(name)]
    assert [found["rule"] for found in about_it] == ["workload-fits"]


def test_the_vgpu_example_asks_for_the_8_gib_that_it_says():
    limits = yaml.safe_load(EXAMPLES["vgpu-pod.yaml"][0].read_text())["spec"]["containers"][0]["resources"]["limits"]
    units_of_a_card = checked("vgpu-pod.yaml")["capacity"]["inference"]["volcano.sh/vgpu-memory"] / 8
    assert limits["volcano.sh/vgpu-memory"] / units_of_a_card == pytest.approx(8 / 80, rel=0.002)
