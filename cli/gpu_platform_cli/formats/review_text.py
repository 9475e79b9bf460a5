"""A review for a terminal."""

from collections.abc import Iterator

import click

from gpu_platform_cli.formats.impact_text import detail_lines, section, styled
from gpu_platform_cli.formats.impact_words import listed
from gpu_platform_cli.formats.review import Note, Review, StackReview, preview_summary, verdict
from gpu_platform_cli.formats.text import finding_lines, printable
from gpu_platform_cli.readers.preview import Preview


def as_text(review: Review) -> str:
    lines = [line for stack in review.stacks for line in _stack(stack)]
    return "\n".join([*lines, *_notes(review.notes), f"Disruption: {styled(review.disruption)} ({verdict(review)})"])


def _stack(stack: StackReview) -> Iterator[str]:
    yield from [f"{click.style(f'Stack {printable(stack.name)}', bold=True)}: {styled(stack.impact.disruption)}", ""]
    yield from detail_lines(stack.impact)
    if stack.unfit:
        yield from ["Workloads that no longer fit", *finding_lines(stack.unfit)]
    if stack.preview:
        yield from section("Preview", [printable(f"  {line}") for line in _preview(stack.preview)])
    yield from _notes(stack.notes)


def _preview(preview: Preview) -> Iterator[str]:
    yield preview_summary(preview)
    yield from (f"error: {error}" for error in preview.errors)
    yield from (f"{one.level} [{one.policy}] {one.message}" for one in preview.violations)
    for step in preview.steps:
        yield f"{step.operation:8} {step.type} {step.name}" + (f" ({listed(step.keys)})" if step.keys else "")


def _notes(notes: tuple[Note, ...]) -> Iterator[str]:
    for note in notes:
        yield from [f"{click.style('Note:', fg='blue', bold=True)} {printable(note.text)}", ""]
