"""For each GPU workload in a Forecast: the pools or nodes that fit it, or why none does."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, group_by, once_per_plan
from gpu_platform.core.daemons import ADVERTISERS
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import HOST_RESOURCES
from gpu_platform.core.source import Source
from gpu_platform.review.fit.claim_drivers import claim_obstacles
from gpu_platform.review.fit.claims import claims_gpus, reference_obstacles, used_claims
from gpu_platform.review.fit.demand import Demand, demand_of
from gpu_platform.review.fit.matching import Match, match
from gpu_platform.review.fit.node_index import NodeIndex
from gpu_platform.review.fit.obstacles import Obstacle, Refusal
from gpu_platform.review.fit.quotas import quota_obstacles
from gpu_platform.review.fit.requests import gpu_entries, request_obstacles
from gpu_platform.review.fit.runtime import image_obstacles, runtime_obstacles
from gpu_platform.review.fit.scheduling import (
    Member,
    group_obstacles,
    percentage_obstacles,
    scheduler_obstacles,
)
from gpu_platform.review.fit.supply import index_of, nodes_with_cards
from gpu_platform.review.fit.without_nodes import refusals_without_nodes
from gpu_platform.review.fit.workloads import Workload, workloads_of


class Fit(NamedTuple):
    workload: Workload
    demand: Demand
    match: Match
    nodes: NodeIndex
    obstacles: tuple[Obstacle, ...]
    blocker: str | None  # A fault elsewhere that stops it too: in its claim, or in its job as a whole.

    @property
    def runs(self) -> bool | None:
        """On an empty cluster. None when a fact is missing."""
        if self.reason:
            return False
        return True if self.match.nodes and not self.demand.devices.open else None

    @property
    def reason(self) -> str | None:
        """Why it does not run, as a sentence that names it."""
        own = (f"{self.workload.title} {obstacle.text}" for obstacle in self.obstacles if obstacle.certain)
        return next(own, self.blocker)

    @property
    def places(self) -> tuple[str, ...]:
        """The pools that fit, and the nodes that fit and are in no pool."""
        return tuple(self.nodes.places(self.match.nodes)) if self.runs else ()


@once_per_plan
def fits(plan: Forecast) -> list[Fit]:
    matched = cache(partial(_match, plan))
    objects = group_by(workloads_of(plan), lambda workload: workload.owner).values()
    return [fit for templates in objects for fit in _judge_object(plan, templates, matched)]


def _wants_gpu(plan: Forecast, workload: Workload) -> bool:
    return next(gpu_entries(workload), None) is not None or claims_gpus(plan, workload)


def _match(plan: Forecast, demand: Demand) -> Match:
    if not demand.amounts:
        return Match()
    # Nodes that show no cards may yet turn out to have some, once what is in the Blueprint is installed.
    if plan.nodes and (nodes_with_cards(plan) or not plan.daemons_of(*ADVERTISERS)):
        return match(plan, demand)
    return Match(refusals=tuple(refusals_without_nodes(plan, demand)))


def _judge_object(plan: Forecast, templates: Sequence[Workload], matched: Callable[[Demand], Match]) -> Iterator[Fit]:
    wanting = [_wants_gpu(plan, workload) for workload in templates]
    if not any(wanting):
        return
    demands = [demand_of(plan, workload) for workload in templates]
    members = [Member(one, demand, matched(demand)) for one, demand in zip(templates, demands, strict=True)]
    shared = tuple(group_obstacles(plan, members))
    blocker = _blocker(templates[0].owner, shared)
    for member in (member for member, wants in zip(members, wanting, strict=True) if wants):
        claims = [claim for claim in used_claims(plan, member.workload) if claim]
        by_claim = next(filter(None, (_blocker(one, claim_obstacles(plan).get(one, ())) for one in claims)), None)
        obstacles = (*_obstacles(plan, member, claim_is_usable=not by_claim), *shared)
        yield Fit(*member, index_of(plan), obstacles, by_claim or blocker)
        shared = ()


def _blocker(found: KubeObject, obstacles: Sequence[Obstacle]) -> str | None:
    return next((f"{found.title} {obstacle.text}" for obstacle in obstacles if obstacle.certain), None)


def _obstacles(plan: Forecast, member: Member, *, claim_is_usable: bool) -> Iterator[Obstacle]:
    workload, demand, found = member
    malformed = [*request_obstacles(workload), *reference_obstacles(plan, workload)]
    yield from malformed
    # A pod that never reaches the scheduler is not also told that no node takes it.
    if claim_is_usable and not any(obstacle.certain for obstacle in malformed):
        yield from (Obstacle(one.cause, _line(workload, one), *one[2:]) for one in found.refusals)
    yield from scheduler_obstacles(plan, workload, demand)
    yield from percentage_obstacles(plan, workload)
    yield from quota_obstacles(plan, workload, demand)
    yield from runtime_obstacles(plan, workload, demand)
    yield from image_obstacles(plan, workload, found.nodes)


def _line(workload: Workload, refusal: Refusal) -> Source:
    entries = [entry for name, entry in gpu_entries(workload) if name == refusal.about]
    if refusal.about in HOST_RESOURCES:
        entries = [container.get("resources", "requests", refusal.about) for container in workload.containers]
    entries += [workload.pod.get(key) for key in (refusal.about, "resourceClaims", "nodeName")]
    return next(filter(None, entries), workload.pod).at
