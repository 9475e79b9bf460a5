"""ResourceQuotas that are accepted but do not count the GPUs that pods really use."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem
from gpu_platform.review.fit.hardware import SHARED
from gpu_platform.review.fit.obstacles import listed
from gpu_platform.review.fit.requests import is_standard, means_gpu
from gpu_platform.review.fit.supply import describes_advertiser, supplies_of
from gpu_platform.review.fit.without_nodes import possible_setups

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
