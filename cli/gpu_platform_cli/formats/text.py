"""Findings and capacity for a terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from gpu_platform.core.rules import Finding, Severity
from gpu_platform.review.verdict import Verdict
from gpu_platform_cli.formats.capacity import draw_capacity
from gpu_platform_cli.formats.report import Report

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "blue"}


def printable(text: str) -> str:
    """Messages quote the user's files, which must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def _printable_in_colour(line: str) -> str:
    return re.sub(r"(\x1b\[[0-9]{1,2}m)|[^ -~]", lambda match: match[1] or printable(match[0]), line)


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        severity = click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
        yield f"{printable(str(finding.at))}: {severity} [{finding.rule}]"
        yield f"  {printable(finding.message)}"
        yield f"  {click.style('fix:', bold=True)} {printable(finding.fix)}"
        yield ""


def summary_line(findings: Sequence[Finding], waived: int = 0) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [f"{counts[kind]} {kind}{'' if counts[kind] == 1 else 's'}" for kind in Severity if counts[kind]]
    parts += [f"{waived} waived"] if waived else []
    failed = bool(counts[Severity.ERROR])
    verdict = click.style("Failed" if failed else "OK", fg="red" if failed else "green", bold=True)
    return f"{verdict}: {', '.join(parts) or 'no findings'}"


def verdict_lines(verdict: Verdict, *, by_pool: bool) -> Iterator[str]:
    if picture := list(draw_capacity(verdict.forecast, by_pool=by_pool)):
        yield from ["Capacity", *map(_printable_in_colour, picture), ""]
    if owners := verdict.forecast.cluster.owners:
        yield from ["Owners", printable("  " + ", ".join(f"{layer}: {owner}" for layer, owner in owners.items())), ""]
    yield from finding_lines(verdict.findings)
    yield summary_line(verdict.findings, len(verdict.waived))


def as_text(report: Report) -> str:
    lines: list[str] = []
    for stack, verdict in report.verdicts.items():
        if len(report.verdicts) > 1:
            lines += [*([""] if lines else []), click.style(f"Stack {printable(stack or '')}", underline=True)]
        lines += verdict_lines(verdict, by_pool=stack is not None)
    return "\n".join(lines)
