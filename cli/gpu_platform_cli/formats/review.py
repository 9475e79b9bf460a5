"""What `diff` has to say, before it is put in one form or another."""

from collections import Counter
from typing import NamedTuple

from gpu_platform.core.rules import Finding, Severity, has_errors
from gpu_platform.review.impact.model import Disruption, Impact, worst
from gpu_platform_cli.formats.impact_words import counted, meaning
from gpu_platform_cli.readers.preview import Preview


class Note(NamedTuple):
    """Something that limits what the comparison can say."""

    kind: str
    text: str


class StackReview(NamedTuple):
    name: str
    impact: Impact
    notes: tuple[Note, ...] = ()
    unfit: tuple[Finding, ...] = ()  # Workloads that fitted before and no longer do.
    preview: Preview | None = None
    unusable: bool = False  # The new side cannot be read; its mistakes are the new findings.


class Review(NamedTuple):
    stacks: tuple[StackReview, ...]
    notes: tuple[Note, ...] = ()

    @property
    def disruption(self) -> Disruption:
        return worst(stack.impact.disruption for stack in self.stacks)

    @property
    def failed(self) -> bool:
        """Whether the change brings an error, whatever its disruption."""
        return any(
            has_errors([*stack.impact.new_findings, *stack.unfit]) or (stack.preview and stack.preview.failed)
            for stack in self.stacks
        )


def verdict(review: Review) -> str:
    """The words after the disruption in the one line that every form has."""
    stacks = review.stacks
    changes = tuple(change for stack in stacks for change in stack.impact.changes)
    errors = sum(one.severity is Severity.ERROR for stack in stacks for one in stack.impact.new_findings)
    unfit = sum(len(stack.unfit) for stack in stacks)
    previews = [stack.preview for stack in stacks if stack.preview]
    destroyed = sum(len(preview.destroys) for preview in previews)
    parts = [
        meaning(Impact({}, changes)) if stacks else "no stack file changes",
        errors and counted(errors, "new error"),
        unfit and f"{counted(unfit, 'workload')} no longer fit{'s' if unfit == 1 else ''}",
        any(preview.failed for preview in previews) and "the preview failed",
        destroyed and f"the preview deletes or replaces {counted(destroyed, 'resource')}",
        any(note.kind == "library" for note in review.notes) and "the library changes too",
    ]
    return "; ".join(part for part in parts if isinstance(part, str))


def preview_summary(preview: Preview) -> str:
    counts = Counter(step.operation for step in preview.steps)
    parts = [f"{count:,} to {operation}" for operation, count in counts.items()]
    parts += [counted(len(preview.violations), "policy violation")] if preview.violations else []
    return ", ".join((["failed"] if preview.failed else []) + parts) or "no changes"
