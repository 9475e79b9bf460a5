"""Two Blueprints in, the impact of going from one to the other out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.daemons import image_tag
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Finding
from gpu_platform.review.impact.cluster import cluster_changes
from gpu_platform.review.impact.model import (
    NONE,
    Change,
    Impact,
    Move,
    PoolImpact,
    VersionChange,
    unclassified,
    worst,
)
from gpu_platform.review.impact.nodes import mps_restarts, node_changes
from gpu_platform.review.impact.objects import object_changes
from gpu_platform.review.impact.releases import product_of, release_changes
from gpu_platform.review.impact.sides import Sides
from gpu_platform.review.verdict import Verdict, judge


def compare(old: Blueprint, new: Blueprint) -> Impact:
    """What `old` has and `new` lacks counts as removed. A node with no pool counts under the one that it joins."""
    return compare_verdicts(judge(old), judge(new))


def compare_verdicts(old: Verdict, new: Verdict) -> Impact:
    sides = Sides.of(old.forecast, new.forecast)
    changes = [*cluster_changes(sides), *node_changes(sides), *release_changes(sides), *object_changes(sides)]
    changes += list(mps_restarts(sides, changes))
    changes.sort(key=lambda change: change.disruption, reverse=True)
    appeared = _beyond(new.findings, old.findings)
    standing = Counter(new.findings) - Counter(appeared)
    return Impact(
        pools=_pools(sides, changes),
        changes=tuple(changes),
        versions=tuple(_version_changes(sides)),
        new_findings=appeared,
        resolved_findings=_beyond(old.findings, new.findings),
        standing_findings=tuple(standing),
    )


def from_unknown(new: Verdict, summary: str) -> Impact:
    """For an old side that cannot be read: anything may change."""
    sides = Sides.of(Forecast(), new.forecast)
    change = unclassified(summary, sides.moves, None)
    return Impact(_pools(sides, [change]), (change,), new_findings=tuple(new.findings))


def _pools(sides: Sides, changes: Sequence[Change]) -> dict[str, PoolImpact]:
    before: dict[str, Counter[str]] = {pool: Counter() for move in sides.moves for pool in move.pools}
    after: dict[str, Counter[str]] = {pool: Counter() for pool in before}
    for move in sides.moves:
        for totals, plan, node in ((before, sides.old, move.old), (after, sides.new, move.new)):
            if node:
                amounts = {offer.resource: offer.amount * move.size for offer in plan.offers_on(node)}
                totals[node.pool or min(move.pools)].update(amounts)
    touched: dict[str, dict[int, list[Move]]] = {pool: {} for pool in before}
    for index, change in enumerate(changes):
        for move in change.moves:
            for pool in move.pools:
                touched[pool].setdefault(index, []).append(move)
    return {pool: _pool(before[pool], after[pool], changes, touched[pool]) for pool in sorted(before)}


def _pool(
    before: Counter[str], after: Counter[str], changes: Sequence[Change], touched: dict[int, list[Move]]
) -> PoolImpact:
    """`touched` has the pool's nodes for each change that reaches any, by the change's index."""
    level = worst(changes[index].disruption for index in touched)
    deciding = [index for index in touched if changes[index].disruption is level]
    affected = [index for index in touched if level is NONE or changes[index].disruption is not NONE]
    return PoolImpact(
        before=dict(sorted(before.items())),
        after=dict(sorted(after.items())),
        disruption=level,
        reasons=tuple(dict.fromkeys(changes[index].summary for index in deciding)),
        moves=tuple(dict.fromkeys(move for index in affected for move in touched[index])),
    )


def _version_changes(sides: Sides) -> Iterator[VersionChange]:
    before, after = _versions(sides.old), _versions(sides.new)
    charts = {product_of(release) for plan in (sides.old, sides.new) for release in plan.releases}
    for name in {**before, **after}:
        # A program that comes or goes is among the changes; only a chart is worth a row for that.
        if before.get(name) != after.get(name) and (name in charts or (name in before and name in after)):
            yield VersionChange(name, before.get(name), after.get(name))


def _versions(plan: Forecast) -> dict[str, str]:
    found = {
        "Kubernetes": plan.cluster.kubernetes,
        **{product_of(release): release.version for release in plan.releases},
        "driver": plan.cluster.driver_version,
    }
    for daemon in plan.daemons:
        found.setdefault(str(daemon.program), daemon.version.text)
    for deployment in plan.objects_of("Deployment"):
        found.setdefault(
            deployment.name, image_tag(deployment.get("spec", "template", "spec", "containers", 0, "image").text)
        )
    found["driver"] = found.pop("driver container", None) or found["driver"]
    return {name: version for name, version in found.items() if version}


def _beyond(findings: Sequence[Finding], others: Sequence[Finding]) -> tuple[Finding, ...]:
    """A finding stays the same one when its line moves or its figures change."""

    def identity(finding: Finding) -> tuple[object, ...]:
        return (
            finding.rule,
            finding.severity,
            finding.pool,
            finding.object,
            re.sub(r"[0-9][0-9,.]*", "", finding.message),
        )

    known, beyond = Counter(map(identity, others)), []
    for finding in findings:
        known[identity(finding)] -= 1
        if known[identity(finding)] < 0:
            beyond.append(finding)
    return tuple(beyond)
