"""A review for programs."""

import json
from collections.abc import Iterator

from gpu_platform.core.tree import Values
from gpu_platform.review.impact.model import NONE, Change, PoolImpact
from gpu_platform_cli.formats.review import Note, Review, StackReview, preview_summary
from gpu_platform_cli.readers.preview import Preview


def as_json(review: Review) -> str:
    stacks = {stack.name: _stack(stack) for stack in review.stacks}
    document = _together(stacks) if len(stacks) > 1 else next(iter(stacks.values()), {})
    return json.dumps(
        {
            "pools": document.get("pools", {}),
            "disruption": str(review.disruption),
            "changes": [*document.get("changes", []), *map(_note, review.notes)],
            "findings": document.get("findings", []),
            **({"stacks": stacks} if len(stacks) > 1 else {}),
        },
        indent=2,
    )


def _together(stacks: dict[str, Values]) -> Values:
    return {
        "pools": {f"{name}/{pool}": found for name, one in stacks.items() for pool, found in one["pools"].items()},
        "changes": [
            {**change, "pools": [f"{name}/{pool}" for pool in change["pools"]], "stack": name}
            for name, one in stacks.items()
            for change in one["changes"]
        ],
        "findings": [{**finding, "stack": name} for name, one in stacks.items() for finding in one["findings"]],
    }


def _stack(stack: StackReview) -> Values:
    impact = stack.impact
    by_status = {"new": (*impact.new_findings, *stack.unfit), "resolved": impact.resolved_findings}
    return {
        "pools": {name: _pool(pool) for name, pool in impact.pools.items()},
        "disruption": str(impact.disruption),
        "changes": list(_changes(stack)),
        "findings": [{**one.as_json(), "status": status} for status, found in by_status.items() for one in found],
    }


def _pool(pool: PoolImpact) -> Values:
    return {
        "before": pool.before,
        "after": pool.after,
        "disruption": str(pool.disruption),
        "reasons": pool.reasons,
        "nodesAffected": pool.node_count,
        "nodes": pool.node_names,
    }


def _changes(stack: StackReview) -> Iterator[Values]:
    yield from map(_change, stack.impact.changes)
    for version in stack.impact.versions:
        text = f"{version.name} goes from {version.before or 'none'} to {version.after or 'none'}"
        yield _note(Note("version", text)) | version._asdict()
    if stack.preview:
        yield _note(Note("preview", preview_summary(stack.preview))) | _preview(stack.preview)
    yield from map(_note, stack.notes)


def _change(change: Change) -> Values:
    return {
        "kind": change.kind,
        "disruption": str(change.disruption),
        "summary": change.summary,
        "reason": change.reason,
        "pools": change.pools,
        "keys": change.keys,
        "file": change.at and change.at.file,
        "line": change.at and change.at.line,
    }


def _note(note: Note) -> Values:
    return _change(Change(note.kind, NONE, note.text, "For information."))


def _preview(preview: Preview) -> Values:
    return {
        "failed": preview.failed,
        "steps": [step._asdict() for step in preview.steps],
        "violations": [violation._asdict() for violation in preview.violations],
        "errors": preview.errors,
    }
