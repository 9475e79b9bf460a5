"""A review as a pull-request comment: the verdict, a table of pools, and the details folded."""

import html
import re
from collections.abc import Iterator, Sequence

from gpu_platform.core.rules import Finding, has_errors
from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, RESTART, Change, Disruption, PoolImpact
from gpu_platform_cli.formats.impact_words import amounts, bar, listed
from gpu_platform_cli.formats.review import Note, Review, StackReview, preview_summary, verdict
from gpu_platform_cli.readers.preview import Preview

MARKER = "<!-- gpu-platform review -->"  # The workflow finds its comment by this.
MOST_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.
_ROW_LIMITS = (500, 100, 30, 10, 3, 1)
_LONGEST_TEXT = 700
_SIGNS = {NONE: "🟢", RESTART: "🟡", EVICT: "🟠", DATA_LOSS: "🔴"}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes mentions and links after it has rendered the text, so only a character in between stops them.
_LINKED = re.compile(r"@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)", re.I)


def as_markdown(review: Review) -> str:
    """Too long a review loses rows, the least disruptive first, and never its verdict."""
    sign = "❌" if review.failed else _SIGNS[review.disruption]
    head = [f"### {sign} Disruption: **{review.disruption}** ({verdict(review)})", "", *_notes(review.notes)]
    stacks = sorted(review.stacks, key=lambda stack: stack.impact.disruption, reverse=True)
    for most in _ROW_LIMITS:
        shown = stacks[: most * 10]
        body = [line for stack in shown for line in _stack(stack, most)] + _omitted(len(stacks) - len(shown))
        if len((comment := "\n".join([*head, *body, MARKER])).encode()) <= MOST_BYTES:
            return comment
    return "\n".join([*head, *_omitted(len(stacks)), MARKER])


def text(words: object) -> str:
    """Words that may come from a user's file, so that they show as they are and stay on their line."""
    shown = _UNPRINTABLE.sub(" ", str(words))
    shown = shown if len(shown) <= _LONGEST_TEXT else f"{shown[:_LONGEST_TEXT]}…"
    return _LINKED.sub(r"\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", html.escape(shown, quote=False)))


def _level(level: Disruption) -> str:
    return f"{_SIGNS[level]} {level}"


def _omitted(count: int) -> list[str]:
    return [f"_{count:,} more left out for size; `gpu-platform diff` prints them all._", ""] if count else []


def _rows(rows: Sequence[str], most: int) -> list[str]:
    return [*rows[:most], "", *_omitted(max(len(rows) - most, 0))]


def _folded(title: str, rows: Sequence[str], most: int, *, unfolded: bool = False) -> list[str]:
    start = f"<details{' open' if unfolded else ''}><summary>{title}</summary>"
    return [start, "", *_rows(rows, most), "</details>", ""] if rows else []


def _notes(notes: Sequence[Note]) -> list[str]:
    return [line for note in notes for line in (f"> **Note:** {text(note.text)}", "")]


def _stack(stack: StackReview, most: int) -> Iterator[str]:
    impact = stack.impact
    yield from [f"#### Stack {text(stack.name)}: {_level(impact.disruption)}", "", *_notes(stack.notes)]
    if pools := sorted(impact.pools.items(), key=lambda item: (item[1].disruption, bool(item[1].moves)), reverse=True):
        yield "| Pool | Resource | Before | After | Nodes affected | Disruption |"
        yield "|---|---|---|---|---|---|"
        yield from _rows([_pool(name, pool) for name, pool in pools], most)
    # No pool's row shows these, and they may be what the verdict is about.
    if unseen := [change for change in impact.changes if change.disruption >= EVICT and not change.moves]:
        yield from _rows(list(map(_change, unseen)), most)
    versions = [
        f"- **{text(one.name)}**: {text(one.before or 'none')} → {text(one.after or 'none')}" for one in impact.versions
    ]
    sections = (
        ("Workloads that no longer fit", list(map(_finding, stack.unfit)), True),
        ("New findings", list(map(_finding, impact.new_findings)), has_errors(impact.new_findings)),
        ("Changes", list(map(_change, impact.changes)), False),
        ("Versions", versions, False),
        ("Resolved findings", [f"- `{one.rule}` {text(one.message)}" for one in impact.resolved_findings], False),
    )
    for title, rows, unfolded in sections:
        yield from _folded(f"{title} ({len(rows):,})", rows, most, unfolded=unfolded)
    if preview := stack.preview:
        rows = list(_preview(preview)) or ["The cluster's state already matches."]
        yield from _folded(f"pulumi preview: {preview_summary(preview)}", rows, most, unfolded=preview.failed)


def _pool(name: str, pool: PoolImpact) -> str:
    nodes = f"{pool.node_count:,}" + (f" ({listed(pool.node_names, 3)})" if pool.node_names else "")
    why = f": {text(listed(pool.reasons, 2, '; '))}" if pool.reasons else ""
    rows: list[list[str]] = []
    for resource, before, after in amounts(pool):
        most = max(before, after)
        now = f"{after:,}" if before == after else f"**{after:,}** ({after - before:+,})"
        cells = [text(resource), f"`{bar(before, most)}` {before:,}", f"`{bar(after, most)}` {now}"]
        rows.append(["", *cells, "", ""] if rows else [text(name), *cells, text(nodes), _level(pool.disruption) + why])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _change(change: Change) -> str:
    places = [change.pools and f"pools: {listed(change.pools)}", listed(change.keys), change.at]
    where = "; ".join(str(place) for place in places if place)
    line = f"- {_level(change.disruption)} `{change.kind}`: {text(change.summary)}. {text(change.reason)}"
    return line + (f" <sub>{text(where)}</sub>" if where else "")


def _finding(finding: Finding) -> str:
    said = f"{text(finding.message)}<br>Fix: {text(finding.fix)}"
    return f"- **{finding.severity}** `{finding.rule}` {said} <sub>{text(finding.at)}</sub>"


def _preview(preview: Preview) -> Iterator[str]:
    yield from (f"- **error** {text(error)}" for error in preview.errors)
    yield from (f"- Policy {text(one.policy)} ({text(one.level)}): {text(one.message)}" for one in preview.violations)
    for step in preview.steps:
        keys = f" <sub>{text(listed(step.keys))}</sub>" if step.keys else ""
        yield f"- **{step.operation}** {text(step.name)} ({text(step.type)}){keys}"
