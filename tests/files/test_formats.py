import json

import pytest
import yaml

from gpu_platform.review.rulebook import REFERENCE
from tests.files.samples import NODES, deployment
from tests.support import ROOT, cli
from tools.rule_reference import rule_reference

HOSTILE = "A\n::add-mask::x\x1b[2J%"


@pytest.fixture
def faulty(folder):
    folder(
        {
            "my apps, old/app.yaml": deployment(resources={}, env=[{"name": HOSTILE, "value": 1}]),
            "gpu-operator.values.yaml": "gfd:\n  enabeld: true\n",
            "cluster.yaml": {"waivers": [{"rule": "value-unknown-key", "reason": "read by a wrapper"}]},
            "nodes.yaml": NODES,
        }
    )


def test_sarif_has_rules_locations_and_suppressions(faulty):
    result = cli("check", ".", "--format", "sarif")
    [run] = json.loads(result.stdout)["runs"]
    error, waived = run["results"]
    assert result.exit_code == 1
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {error["ruleId"], waived["ruleId"]}
    assert error["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "my%20apps%2C%20old/app.yaml"}
    assert waived["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}
    assert waived["suppressions"] == [{"kind": "external", "justification": "read by a wrapper"}]


def test_an_annotation_is_one_line_whatever_the_file_holds(faulty, tmp_path):
    annotation, summary = cli("check", tmp_path, "--format", "github").stdout.splitlines()
    assert annotation.startswith("::error file=my apps%2C old/app.yaml,line=")
    assert "title=env-value-not-string::A%0A::add-mask::x%1B[2J%25 in" in annotation
    assert summary == "Failed: 1 error, 1 waived"


def test_text_cannot_steer_the_terminal(faulty, folder):
    hostile_node = yaml.safe_load(yaml.safe_dump(NODES["items"][0]).replace("gpu-1", '"a\\e[2J\\n::b"'))
    folder({"more.yaml": hostile_node})
    printed = cli("check", ".").stdout
    assert "\n::" not in printed
    assert "a [2J ::b" in printed


def test_explain():
    assert "Fix: Quote the value." in cli("explain", "env-value-not-string").stdout
    assert len(cli("explain").stdout.splitlines()) == len(REFERENCE)
    misspelt = cli("explain", "value-unkown-key")
    assert (misspelt.exit_code, "did you mean 'value-unknown-key'?" in misspelt.stderr) == (2, True)


def test_the_reference_has_every_rule():
    page = rule_reference()
    assert [rule.id for rule in REFERENCE if f"\n## {rule.id}\n" not in page] == []


def test_the_pre_commit_hook_fails_on_an_error(faulty):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert cli(*hook["entry"].split()[1:], *hook["args"]).exit_code == 1
