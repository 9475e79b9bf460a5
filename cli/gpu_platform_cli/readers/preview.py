"""What a real `pulumi preview` reported: its stream of events, or the one document of plain `--json`.

Only names and key paths are kept of a resource. Its values can be secrets.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gpu_platform.core.text_files import read_text
from gpu_platform.core.tree import Values, as_list, as_map, as_text, dig

# A replacement is also reported as its two halves, which are left out.
_OPERATIONS = ("delete", "replace", "update", "create", "import")
_COLOUR = re.compile(r"<\{%[^%]{0,40}%\}>|\x1b\[[0-9;]{0,20}m")
_VALUE_START = re.compile(r"^\{", re.MULTILINE)
_SECRET_NAME = re.compile(r"pass(word|phrase|wd)|token|secret(?!s|name|ref|keyref)|credential|(api|access).?key", re.I)
_SECRET_IN_TEXT = re.compile(
    r"""((?:password|passphrase|passwd|token|secret|(?:api|access).?key)["']?\s?[=:]\s?["']?|Bearer\s)[^\s"',}]+"""
    r"|(://)[^/@\s]{1,500}(?=@)",
    re.I,
)
_SHORTEST_SECRET = 4
_LONGEST_MESSAGE = 4000


class Step(NamedTuple):
    operation: str
    type: str
    name: str
    keys: tuple[str, ...]  # Those that force a replacement, or else those that change.


class Violation(NamedTuple):
    policy: str
    level: str  # advisory or mandatory.
    message: str


class Preview(NamedTuple):
    stack: str | None  # None when it failed before it named one.
    file: str
    steps: tuple[Step, ...]  # The most destructive first.
    violations: tuple[Violation, ...]
    errors: tuple[str, ...]

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(violation.level == "mandatory" for violation in self.violations)

    @property
    def destroys(self) -> list[Step]:
        return [step for step in self.steps if step.operation in ("delete", "replace")]


def read_preview(path: Path) -> Preview:
    """A file that is cut short or holds only an error is a failed preview, which a reviewer must still hear of."""
    events, plain = _split(read_text(path))
    steps = [as_map(dig(event, "resourcePreEvent", "metadata")) for event in events if "resourcePreEvent" in event]
    steps += [as_map(step) for event in events for step in as_list(event.get("steps"))]
    diagnostics = [event.get("diagnosticEvent") for event in events]
    diagnostics += [entry for event in events for entry in as_list(event.get("diagnostics"))]
    errors = [as_text(dig(entry, "message")) for entry in diagnostics if dig(entry, "severity") == "error"]
    errors += [line for line in plain if line.startswith("error:")]
    if not errors and not any("summaryEvent" in event or "changeSummary" in event for event in events):
        errors = [f"{path.name} has no summary, so the preview did not finish, or was not run with --json"]
    secrets = sorted(set(_secrets(events)), key=len, reverse=True) if errors or _policy_events(events) else []
    violations = (
        Violation(
            as_text(one.get("policyName")), as_text(one.get("enforcementLevel")), _clean(one.get("message"), secrets)
        )
        for one in _policy_events(events)
    )
    urns = (re.match(r"urn:pulumi:(.+?)::", as_text(step.get("urn"))) for step in steps)
    return Preview(
        stack=next((match[1] for match in urns if match), None),
        file=str(path),
        steps=_steps(steps),
        violations=tuple(sorted(set(violations), key=lambda one: (one.level != "mandatory", one))),
        errors=tuple(dict.fromkeys(_clean(error, secrets) for error in errors)),
    )


def _split(text: str) -> tuple[list[Values], list[str]]:
    """The JSON values that start a line, on one line or indented over many, and the lines between them."""
    events, plain, done, decoder = [], [], 0, json.JSONDecoder()
    starts = [match.start() for match in _VALUE_START.finditer(text)]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        try:
            event, length = decoder.raw_decode(text[start:end])
        except (ValueError, RecursionError):
            continue
        events.append(event)
        plain += text[done:start].splitlines()
        done = start + length
    return events, [_COLOUR.sub("", line) for line in [*plain, *text[done:].splitlines()]]


def _policy_events(events: list[Values]) -> list[Values]:
    return [as_map(event["policyEvent"]) for event in events if "policyEvent" in event]


def _steps(steps: list[Values]) -> tuple[Step, ...]:
    found = {_step(step) for step in steps if step.get("op") in _OPERATIONS}
    return tuple(sorted(found, key=lambda step: (_OPERATIONS.index(step.operation), step)))


def _step(step: Values) -> Step:
    types, _, name = as_text(step.get("urn")).split("::", 2)[-1].partition("::")
    candidates = (step.get(key) for key in ("keys", "replaceReasons", "detailedDiff", "diffs", "diffReasons"))
    keys = next((found for found in candidates if found and isinstance(found, list | dict)), ())
    return Step(step["op"], types.rpartition("$")[2], name, tuple(sorted(map(as_text, keys))))


def _secrets(events: list[Values]) -> Iterator[str]:
    """Pulumi masks what it knows to be secret, but not a password that was typed among raw Helm values."""
    pending: list[tuple[str, Any]] = [("", events)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += [(as_text(value.get("name")) if key == "value" else key, item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(name, item) for item in value]
        elif name.endswith(":spec") and isinstance(value, str):
            pending.append(("", _split(value)[0]))  # The stack's config, which is JSON inside a string.
        elif isinstance(value, str) and len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            yield value


def _clean(message: Any, secrets: list[str]) -> str:
    text = _COLOUR.sub("", as_text(message))
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    text = _SECRET_IN_TEXT.sub(lambda match: f"{match[1] or match[2]}[secret]", text[:_LONGEST_MESSAGE])
    return " ".join(text.split()).removeprefix("error: ")
