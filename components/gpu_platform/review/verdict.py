"""Run every rule on a Blueprint, and apply its waivers."""

from collections.abc import Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, Waiver
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Finding, Severity, has_errors
from gpu_platform.core.source import closest
from gpu_platform.review.forecast import predict
from gpu_platform.review.rulebook import LIVE_RULES, REFERENCE, RULES, UNUSED_WAIVER

_ORDER = list(Severity)


class Verdict(NamedTuple):
    forecast: Forecast
    findings: list[Finding]  # Errors first, then by line.
    waived: list[tuple[Finding, Waiver]]

    @property
    def failed(self) -> bool:
        return has_errors(self.findings)


def judge(plan: Blueprint, earlier: Sequence[Finding] = ()) -> Verdict:
    """`earlier` holds findings from reading the input, which are waived and sorted with the rest."""
    forecast = predict(plan)
    findings, waived = apply_waivers(
        [*earlier, *(one for rule in RULES for one in rule.findings(forecast))], plan.waivers
    )
    used = {waiver for _, waiver in waived}
    # A waiver for a rule that needs the cluster cannot be judged here.
    live = {rule.id for rule in LIVE_RULES}
    findings += [_unused(waiver) for waiver in plan.waivers if waiver not in used and waiver.rule not in live]
    findings.sort(key=lambda found: (_ORDER.index(found.severity), found.at.file, found.at.line or 0))
    return Verdict(forecast, findings, waived)


def apply_waivers(
    findings: list[Finding], waivers: tuple[Waiver, ...]
) -> tuple[list[Finding], list[tuple[Finding, Waiver]]]:
    matched = [(found, next((waiver for waiver in waivers if _covers(waiver, found)), None)) for found in findings]
    return [found for found, waiver in matched if not waiver], [(found, waiver) for found, waiver in matched if waiver]


def _covers(waiver: Waiver, finding: Finding) -> bool:
    objects = (None, finding.object, (finding.object or "").partition("/")[2])
    return waiver.rule == finding.rule and waiver.pool in (None, finding.pool) and waiver.object in objects


def _unused(waiver: Waiver) -> Finding:
    known = [rule.id for rule in REFERENCE]
    if waiver.rule in known:
        message, fix = f"the waiver for {waiver.rule} matches no finding", "remove it, or correct its pool or object"
    else:
        message, guess = f"the waiver names {waiver.rule!r}, which is not a rule", closest(waiver.rule, known)
        fix = f"did you mean {guess!r}?" if guess else "use the id that the finding shows in brackets"
    return UNUSED_WAIVER.finding(waiver.source, message, fix)
