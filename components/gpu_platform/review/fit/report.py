"""From verdicts to findings, few enough to read however many workloads there are."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, group_by, once_per_plan
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import POOL_LABEL
from gpu_platform.core.rules import Problem, Severity
from gpu_platform.review.fit.claim_drivers import claim_obstacles
from gpu_platform.review.fit.node_index import NodeSet
from gpu_platform.review.fit.obstacles import Cause, Obstacle, listed
from gpu_platform.review.fit.supply import index_of, supplies_of
from gpu_platform.review.fit.verdicts import Fit, fits

MOST_PER_RULE = 20


class _Entry(NamedTuple):
    owner: KubeObject
    title: str
    obstacle: Obstacle


@once_per_plan
def _entries(plan: Forecast) -> dict[Cause, list[_Entry]]:
    entries = [_Entry(fit.workload.owner, fit.workload.title, one) for fit in fits(plan) for one in fit.obstacles]
    entries += [_Entry(claim, claim.title, one) for claim, found in claim_obstacles(plan).items() for one in found]
    return group_by(entries, lambda entry: entry.obstacle.cause)


def problems(plan: Forecast, cause: Cause) -> Iterator[Problem]:
    """One for each workload up to a limit, then one for the rest. One that a waiver names is never folded in."""
    waived = {waiver.object for waiver in plan.waivers if waiver.rule == cause}
    for certain, entries in group_by(_entries(plan).get(cause, ()), lambda entry: entry.obstacle.certain).items():
        severity = None if certain else Severity.WARNING
        by_name = group_by(entries, lambda entry: entry.owner.title in waived or entry.owner.name in waived)
        others = _unlike_first(by_name.get(False, []))
        for owner, title, obstacle in (*by_name.get(True, ()), *others[:MOST_PER_RULE]):
            yield Problem(obstacle.at, f"{title} {obstacle.text}", obstacle.fix, object=owner, severity=severity)
        if rest := others[MOST_PER_RULE:]:
            message = f"{len(rest)} more have a fault of this kind: {listed([entry.title for entry in rest])}"
            yield Problem(rest[0].obstacle.at, message, "mend those that are shown, and check again", severity=severity)


def _unlike_first(entries: Iterable[_Entry]) -> list[_Entry]:
    groups = group_by(entries, lambda entry: entry.obstacle.text).values()
    return [alike[0] for alike in groups] + [entry for alike in groups for entry in alike[1:]]


def fit_notes(plan: Forecast) -> Iterator[Problem]:
    running = (fit for fit in fits(plan) if fit.runs)
    groups = list(group_by(running, lambda fit: (fit.match.nodes, _conditions(fit))).items())
    for (nodes, conditions), alike in groups[:MOST_PER_RULE]:
        first, titles = alike[0].workload, [fit.workload.title for fit in alike]
        label = f" on {POOL_LABEL}" if index_of(plan).first(nodes).pool else ""
        yield Problem(
            first.owner.source,
            f"{listed(titles)} {'fit' if len(alike) > 1 else 'fits'} {_where(plan, nodes)}{conditions}",
            f"none is needed; a nodeSelector{label} narrows the choice",
            object=first.owner if len(alike) == 1 else None,
        )
    if rest := [fit.workload for _, alike in groups[MOST_PER_RULE:] for fit in alike]:
        message = f"{len(rest)} more workloads fit: {listed([workload.title for workload in rest])}"
        yield Problem(rest[0].owner.source, message, "none is needed; check fewer files to see where")


def _conditions(fit: Fit) -> str:
    conditions = [f"the nodes carry {listed(list(map(str, fit.match.assumed)))}"] if fit.match.assumed else []
    conditions += ["the cards meet the claim's selectors"] if fit.demand.devices.selective else []
    return f", if {' and '.join(conditions)}" if conditions else ""


def _where(plan: Forecast, nodes: NodeSet) -> str:
    index = index_of(plan)
    pools = {}
    for supply in supplies_of(plan):
        if supply.nodes & nodes and (node := supply.sample).pool:
            modes = sorted({offer.mode for offer in (supply.offers or {}).values()} - {"whole"})
            details = [*([node.card.name] if node.card else []), *modes, *([] if node.count else ["scaled to 0"])]
            pools[node.pool] = f"{node.title} ({', '.join(details)})" if details else node.title
    loose = nodes & index.by_pool.get(None, 0)
    return listed([*pools.values(), *([index.describe(loose)] if loose else [])], most=8)
