"""Findings for programs."""

import json

from gpu_platform_cli.formats.report import Report


def as_json(report: Report) -> str:
    findings = [finding.as_json() for finding in report.findings]
    return json.dumps({"findings": findings, "capacity": report.capacity}, indent=2)
