"""Every reported fault, and its variants, through the command."""

import json
from pathlib import Path

import pytest
import yaml

from tests.cases.variants import VARIANTS
from tests.support import cli

REPORTS = {path.parent: yaml.safe_load(path.read_text()) for path in sorted(Path(__file__).parent.glob("*/case.yaml"))}


def check(folder):
    result = cli("check", folder, "--format", "json")
    return result.exit_code, [one for one in json.loads(result.stdout)["findings"] if one["severity"] != "note"]


def naming(findings, mentions):
    return [
        one for one in findings if any(word.lower() in f"{one['message']} {one['fix']}".lower() for word in mentions)
    ]


def assert_caught_and_mended(folder, mentions):
    status, findings = check(folder / "bad")
    named = naming(findings, mentions)
    assert status in (0, 1)
    assert named, findings
    assert all(one["file"] and one["line"] and one["fix"] for one in named)
    status, findings = check(folder / "good")
    assert status == 0, findings
    assert [one for one in naming(findings, mentions) if one["rule"] in {one["rule"] for one in named}] == []


@pytest.mark.parametrize("folder", REPORTS, ids=lambda folder: folder.name)
def test_a_reported_fault_is_named_and_its_fix_passes(folder):
    assert_caught_and_mended(folder, REPORTS[folder]["mentions"])


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.kind)
def test_the_same_fault_in_another_form(variant, tmp_path):
    variant.write(tmp_path)
    assert_caught_and_mended(tmp_path, [variant.says])


def test_every_kind_has_a_variant():
    assert {variant.kind for variant in VARIANTS} == {report["kind"] for report in REPORTS.values()}
