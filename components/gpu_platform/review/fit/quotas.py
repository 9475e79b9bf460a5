"""ResourceQuotas: those that refuse a pod, and those that do not count the GPUs that pods really use."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import KubeObject, group_by, once_per_plan
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem
from gpu_platform.review.fit.demand import Demand
from gpu_platform.review.fit.hardware import SHARED
from gpu_platform.review.fit.obstacles import Cause, Obstacle, listed
from gpu_platform.review.fit.requests import is_standard, means_gpu, whole_units
from gpu_platform.review.fit.supply import describes_advertiser, supplies_of
from gpu_platform.review.fit.without_nodes import possible_setups
from gpu_platform.review.fit.workloads import Workload

_COUNTED = "requests."


def quota_problems(plan: Forecast, quota: KubeObject) -> Iterator[Problem]:
    hard = dict(quota.get("spec", "hard").entries())
    for key, entry in hard.items():
        resource = key.removeprefix(_COUNTED).removeprefix("limits.")
        if not means_gpu(resource) or "/devices" in resource:
            continue
        if key != _COUNTED + resource:
            if _COUNTED + resource not in hard:
                message = f"{quota.title} sets {key}, but a quota counts a GPU resource only as {_COUNTED}{resource}"
                yield Problem(entry.at, message, f"write {_COUNTED}{resource}", object=quota)
            continue
        twin = resource.removesuffix(SHARED) if resource.endswith(SHARED) else resource + SHARED
        advertised = _advertised(plan, resource)
        if advertised is None or _COUNTED + twin in hard:
            continue
        if twin in advertised and (resource not in advertised or twin.endswith(SHARED)):
            message = f"{quota.title} limits {resource}, but pods that ask for {twin} are not counted (renameByDefault)"
            yield Problem(entry.at, message, f"add {_COUNTED}{twin}", object=quota)
        elif resource not in advertised and plan.nodes and advertised and entry.text != "0":
            message = f"{quota.title} limits {resource}, which no node advertises"
            yield Problem(entry.at, message, f"limit {listed(sorted(advertised))} in its place", object=quota)


def _advertised(plan: Forecast, resource: str) -> set[str] | None:
    """None when it is not known."""
    if plan.nodes:
        offers = [supply.offers for supply in supplies_of(plan)]
        return None if None in offers else {name for found in offers for name in found or ()}
    setups = possible_setups(plan) if is_standard(resource) and describes_advertiser(plan, resource) else None
    return {setup.config.advertised_name(resource.removesuffix(SHARED)) for setup in setups} if setups else None


@once_per_plan
def _quotas(plan: Forecast) -> dict[str | None, list[KubeObject]]:
    quotas = (one for one in plan.objects_of("ResourceQuota", "") if not one.get("spec", "scopes"))
    return group_by((one for one in quotas if not one.get("spec", "scopeSelector")), lambda one: one.namespace)


def quota_obstacles(plan: Forecast, workload: Workload, demand: Demand) -> Iterator[Obstacle]:
    for quota in _quotas(plan).get(workload.owner.namespace, ()):
        for resource, amount in demand.requests.total:
            hard = quota.get("spec", "hard", f"requests.{resource}")
            if hard.given and amount > whole_units(resource, hard.value):
                text = f"needs {amount} {resource} per pod, but {quota.title} allows its namespace {hard.text}"
                yield Obstacle(Cause.QUOTA, workload.pod.at, text, "ask for less, or raise the quota")
