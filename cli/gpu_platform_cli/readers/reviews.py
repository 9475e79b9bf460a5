"""From the two sides of a stack to its review, also when a side is missing or cannot be read."""

from collections.abc import Sequence

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.rules import Finding, Severity
from gpu_platform.core.source import InputError
from gpu_platform.review.impact.compare import compare_verdicts, from_unknown
from gpu_platform.review.impact.model import Impact, unclassified
from gpu_platform.review.impact.workloads import no_longer_fitting
from gpu_platform.review.verdict import judge
from gpu_platform_cli.formats.impact_words import counted, listed
from gpu_platform_cli.formats.review import Note, StackReview
from gpu_platform_cli.readers.preview import Preview
from gpu_platform_cli.readers.stack_pairs import StackPair

_NEW = Note("stack-added", "This stack is new. It is compared with an empty cluster; `adopt` compares with a real one.")
_DELETED = Note(
    "stack-deleted",
    "This stack's file is deleted, which by itself changes nothing in the cluster. Shown is what `pulumi destroy` "
    "does. That needs the file, so run it before merging.",
)


def review_stack(pair: StackPair, workloads: Sequence[KubeObject] = (), preview: Preview | None = None) -> StackReview:
    name, old, new = pair
    if isinstance(new, InputError):
        change = unclassified("the stack file is not valid, so it cannot be compared", (), new.mistakes[0].at)
        impact = Impact({}, (change,), new_findings=tuple(map(Finding.of_mistake, new.mistakes)))
        return StackReview(name, impact, preview=preview, unusable=True)
    after = judge(new or Blueprint())
    if isinstance(old, InputError):
        words = "The base no longer validates, so only the real preview can say what changes."
        note = Note("base-invalid", f"{words} {old.mistakes[0].at}: {old.mistakes[0].message}")
        return StackReview(name, from_unknown(after, "the base's stack file cannot be read"), (note,), preview=preview)
    before = judge(old or Blueprint())
    impact = _with_surprises(compare_verdicts(before, after), preview)
    notes = [_NEW] if old is None else [_DELETED] if new is None else []
    if errors := [finding.rule for finding in impact.standing_findings if finding.severity is Severity.ERROR]:
        words = f"{counted(len(errors), 'error')} from before this change will still stop `pulumi up`"
        notes.append(Note("standing-errors", f"{words}: {listed(sorted(set(errors)))}."))
    unfit = no_longer_fitting(old, new, workloads) if old and new and workloads else ()
    return StackReview(name, impact, tuple(notes), unfit, preview)


def _with_surprises(impact: Impact, preview: Preview | None) -> Impact:
    """A new library, or state that is behind the base, can delete things although the two sides are the same."""
    if impact.changes or not preview or not preview.destroys:
        return impact
    names = [step.name for step in preview.destroys]
    return impact._replace(changes=(unclassified("the preview deletes or replaces resources", (), None, names),))
