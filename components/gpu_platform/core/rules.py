"""The rule frame: a rule is one function from a Forecast to problems, each with a line and a fix."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import KubeObject, group_by
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.source import Mistake, Source


class Severity(StrEnum):
    ERROR = "error"  # This will not work.
    WARNING = "warning"  # It may not work, or works with a risk.
    NOTE = "note"


class Problem(NamedTuple):
    at: Source
    message: str
    fix: str
    node: Node | None = None
    object: KubeObject | None = None
    severity: Severity | None = None  # Where this case is less certain than the rule's usual one.


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    fix: str
    at: Source
    node: str | None = None
    pool: str | None = None
    object: str | None = None

    @classmethod
    def of_mistake(cls, mistake: Mistake) -> "Finding":
        return cls("invalid-input", Severity.ERROR, mistake.message, mistake.fix, mistake.at)

    def __str__(self) -> str:
        return f"{self.at}: {self.severity} [{self.rule}] {self.message}\n  fix: {self.fix}"

    def as_json(self) -> dict[str, Any]:
        subjects = {"node": self.node, "pool": self.pool, "object": self.object}
        return {
            "rule": self.rule,
            "severity": str(self.severity),
            "message": self.message,
            "fix": self.fix,
            "file": self.at.file,
            "line": self.at.line,
            **{key: name for key, name in subjects.items() if name},
        }


Check = Callable[[Forecast], Iterable[Problem]]


class RuleInfo(NamedTuple):
    """The reference entry of a finding that comes from somewhere other than a check of the Forecast."""

    id: str
    severity: Severity
    reason: str
    fix: str

    def finding(self, at: Source, message: str, fix: str, **subjects: str | None) -> Finding:
        return Finding(self.id, self.severity, message, fix, at, **subjects)


class Rule(NamedTuple):
    id: str
    severity: Severity
    reason: str
    fix: str  # In general terms; each problem has its own.
    check: Check

    def findings(self, plan: Forecast) -> list[Finding]:
        return [self._finding(alike) for alike in group_by(self.check(plan), _sameness).values()]

    def _finding(self, alike: list[Problem]) -> Finding:
        first, node = alike[0], alike[0].node
        names = {problem.node.name for problem in alike if problem.node}
        message = first.message
        if node and not node.pool and len(names) > 1:
            message = message.replace(node.title, f"{node.title} (and {len(names) - 1} more)", 1)
        return Finding(
            self.id,
            first.severity or self.severity,
            message,
            first.fix,
            first.at,
            node=node.name if node and len(names) == 1 and not node.autoscaled else None,
            pool=node.pool if node else None,
            object=first.object.title if first.object else None,
        )


def _sameness(problem: Problem) -> tuple[Any, ...]:
    if problem.node is None:
        return problem
    title = problem.node.title
    return problem.node.pool, problem.object, problem.message.replace(title, ""), problem.fix.replace(title, "")


def rule(rule_id: str, severity: Severity) -> Callable[[Check], Rule]:
    """The docstring is the rule's reference entry: the reason, then a paragraph that starts with `Fix:`."""

    def declare(check: Check) -> Rule:
        reason, _, fix = " ".join((check.__doc__ or "").split()).partition(" Fix: ")
        return Rule(rule_id, severity, reason, fix, check)

    return declare


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)
