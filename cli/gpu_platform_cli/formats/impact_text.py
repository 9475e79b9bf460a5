"""The impact of a change, for a terminal."""

from collections.abc import Iterator, Sequence

import click

from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, RESTART, Change, Disruption, Impact, PoolImpact
from gpu_platform_cli.formats.impact_words import amounts, bar, listed, meaning, nodes_affected
from gpu_platform_cli.formats.text import finding_lines, printable

_COLOURS = {NONE: "green", RESTART: "yellow", EVICT: "red", DATA_LOSS: "magenta"}
_LEVEL_WIDTH = len(str(DATA_LOSS))


def styled(level: Disruption, width: int = 0) -> str:
    return click.style(str(level).ljust(width), fg=_COLOURS[level], bold=True)


def impact_lines(impact: Impact) -> Iterator[str]:
    """Pools, changes, versions and findings, and last the verdict."""
    yield from detail_lines(impact)
    yield f"Disruption: {styled(impact.disruption)} ({meaning(impact)})"


def detail_lines(impact: Impact) -> Iterator[str]:
    versions = [f"  {one.name}: {one.before or 'none'} -> {one.after or 'none'}" for one in impact.versions]
    yield from section("Pools", [line for name, pool in impact.pools.items() for line in _pool_lines(name, pool)])
    yield from section("Changes", [line for change in impact.changes for line in _change_lines(change)])
    yield from section("Versions", list(map(printable, versions)))
    if impact.new_findings:
        yield from ["New findings", *finding_lines(impact.new_findings)]
    resolved = [printable(f"  [{finding.rule}] {finding.message}") for finding in impact.resolved_findings]
    yield from section("Resolved findings", resolved)


def section(title: str, lines: Sequence[str]) -> list[str]:
    return [title, *lines, ""] if lines else []


def _pool_lines(name: str, pool: PoolImpact) -> Iterator[str]:
    affected = printable(f"  {nodes_affected(pool)}: {listed(pool.reasons, 2, '; ')}") if pool.reasons else ""
    yield f"  {click.style(printable(name), bold=True)}  {styled(pool.disruption)}{affected}"
    for resource, before, after in amounts(pool):
        most = max(before, after)
        shown = f"{before:,}" if before == after else f"{before:,} -> {after:,}"
        yield f"    {bar(before, most)} {bar(after, most)}  {shown} {printable(resource)}"


def _change_lines(change: Change) -> Iterator[str]:
    indent = " " * (_LEVEL_WIDTH + 4)
    yield f"  {styled(change.disruption, _LEVEL_WIDTH)}  {printable(change.summary)} [{change.kind}]"
    # A change that disturbs nobody is one line, unless it asks something of the user.
    if change.disruption is not NONE or change.kind in ("node-labels", "host-files"):
        yield indent + printable(change.reason)
        places = [listed(change.pools) and f"pools: {listed(change.pools)}", listed(change.keys), str(change.at or "")]
        if any(places):
            yield indent + click.style(printable("; ".join(filter(None, places))), dim=True)
