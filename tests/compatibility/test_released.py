"""What each released version promised. `python -m tools.record_release` adds a folder; none is ever edited."""

import json
from pathlib import Path

import pytest

from gpu_platform import judge, load_stack
from tests.support import ROOT
from tools.public_names import public_names

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.txt"))


def test_a_release_is_recorded():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_stack_files_load_and_give_the_same_capacity(release):
    for name, capacity in json.loads((release / "capacity.json").read_text()).items():
        verdict = judge(load_stack(release / f"Pulumi.{name}.yaml").blueprint)
        assert (verdict.failed, verdict.forecast.capacity()) == (False, capacity)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_public_names_still_exist(release):
    assert set((release / "names.txt").read_text().splitlines()) - set(public_names(ROOT)) == set()
