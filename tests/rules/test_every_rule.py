from importlib import import_module
from pathlib import Path

import pytest

from gpu_platform.review.rulebook import RULES
from tests.support import findings

MODULES = sorted(path.stem for path in Path(__file__).parent.glob("cases_*.py"))
CASES = [
    pytest.param(case, id=f"{module.removeprefix('cases_')}-{case.rule}")
    for module in MODULES
    for case in import_module(f"tests.rules.{module}").CASES
]


@pytest.mark.parametrize("case", CASES)
def test_the_fault_is_named_with_a_line_and_a_fix(case):
    found = findings(case.bad, case.rule)
    assert any(case.says in f"{one.message} {one.fix}" for one in found), findings(case.bad)
    assert all(one.at.line and one.fix for one in found)


@pytest.mark.parametrize("case", CASES)
def test_the_repair_passes(case):
    assert [str(one) for one in findings(case.good) if one.rule == case.rule or one.severity == "error"] == []


def test_every_rule_has_a_case():
    assert {rule.id for rule in RULES} - {case.values[0].rule for case in CASES} == set()


def test_every_rule_has_its_own_id_a_reason_and_a_fix():
    assert len({rule.id for rule in RULES}) == len(RULES)
    assert [rule.id for rule in RULES if not (rule.reason and rule.fix)] == []
