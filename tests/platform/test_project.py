import subprocess
import sys
import tomllib

import pytest

from gpu_platform import judge, load_stack
from tests.support import ROOT, SHIPPED_STACKS


def test_requirements_match_the_package():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = {line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")}
    pytest_pin = {one for one in declared["optional-dependencies"]["dev"] if one.startswith("pytest>")}
    assert listed == {*declared["dependencies"], *pytest_pin, "-e ."}


@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_a_shipped_stack_is_clean_and_pins_every_chart(name):
    stack = load_stack(ROOT / "stacks" / f"Pulumi.{name}.yaml")
    assert [str(found) for found in judge(stack.blueprint).findings if found.severity != "note"] == []
    assert stack.spec.versions == {release.chart: release.version for release in stack.blueprint.releases}


def test_check_imports_neither_pulumi_nor_a_cluster_client():
    command = [sys.executable, "-X", "importtime", "-m", "gpu_platform_cli", "check", "-s", "generic-nvidia"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "pydantic" in imported
    assert imported & {"pulumi", "pulumi_kubernetes", "lightkube", "rich"} == set()
