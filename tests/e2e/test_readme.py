"""The README's commands, as they are written there."""

import os
import re
import subprocess

import pytest

from tests.support import ROOT

FIRST_SCREEN, OWN_CLUSTER = re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)


def test_the_demo_binds_four_pods_and_says_why_the_fifth_waits():
    demo, tests = FIRST_SCREEN.splitlines()
    assert tests == "make test"  # That one is running now.
    stack_file = ROOT / "stacks/Pulumi.dgx-spark.yaml"
    before = stack_file.read_bytes()

    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    shown = subprocess.run(demo, shell=True, cwd=ROOT, env=env, check=True, capture_output=True, text=True).stdout

    assert "bound 4 of 5 pods" in shown
    assert "Insufficient nvidia.com/gpu" in shown
    assert stack_file.read_bytes() == before


@pytest.mark.stacks("dgx-spark")
def test_the_steps_for_ones_own_cluster(deployed):
    install, *steps = OWN_CLUSTER.splitlines()
    assert install.startswith("make install")  # `make test` has done the same set-up.
    # With no terminal, Pulumi takes this variable in place of the answer to its question.
    assert (
        "unchanged" in deployed.box.run("env", "PULUMI_SKIP_CONFIRMATIONS=true", "sh", "-ec", "\n".join(steps)).stdout
    )
