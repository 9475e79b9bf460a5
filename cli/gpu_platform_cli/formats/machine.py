"""Findings for programs."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gpu_platform.core.rules import Finding, Severity
from gpu_platform.review.rulebook import REFERENCE
from gpu_platform_cli.formats.report import Report
from gpu_platform_cli.formats.text import summary_line

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def as_json(report: Report) -> str:
    findings = [finding.as_json() for finding in report.findings]
    return json.dumps({"findings": findings, "capacity": report.capacity}, indent=2)


def as_annotations(report: Report) -> str:
    """GitHub's workflow commands, which show each finding on its line of a pull request."""
    return "\n".join([*map(_annotation, report.findings), summary_line(report.findings, len(report.waived))])


def _annotation(finding: Finding) -> str:
    level = "notice" if finding.severity is Severity.NOTE else finding.severity
    properties = {"file": _relative(finding.at.file), "line": finding.at.line, "title": finding.rule}
    written = ",".join(f"{key}={_escaped(str(value), ':,')}" for key, value in properties.items() if value)
    return f"::{level} {written}::{_escaped(finding.message)}%0Afix: {_escaped(finding.fix)}"


def _escaped(text: str, also: str = "") -> str:
    """Users' text must not be able to start a command of its own."""
    return re.sub(rf"[%\x00-\x1f{also}]", lambda match: f"%{ord(match[0]):02X}", text)


def _relative(file: str) -> str:
    """GitHub matches paths from the root of the checkout."""
    path = Path(file)
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def as_sarif(report: Report) -> str:
    """SARIF 2.1.0. A waived finding is a suppressed result, with the waiver's reason."""
    results = [_result(finding) for finding in report.findings]
    results += [
        _result(finding) | {"suppressions": [{"kind": "external", "justification": waiver.reason}]}
        for finding, waiver in report.waived
    ]
    found = {result["ruleId"] for result in results}
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.reason.partition(". ")[0].removesuffix(".")},
            "fullDescription": {"text": rule.reason},
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": str(rule.severity)},
        }
        for rule in REFERENCE
        if rule.id in found
    ]
    run = {
        "tool": {"driver": {"name": "gpu-platform", "rules": rules}},
        "invocations": [{"executionSuccessful": not report.mistakes}],
        "results": results,
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding) -> dict[str, Any]:
    path = Path(_relative(finding.at.file))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"region": {"startLine": finding.at.line}} if finding.at.line else {}
    return {
        "ruleId": finding.rule,
        "level": str(finding.severity),
        "message": {"text": f"{finding.message}\nfix: {finding.fix}"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}],
    }
