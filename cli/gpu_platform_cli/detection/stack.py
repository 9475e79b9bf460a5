"""From an Observation to a stack file, which is then planned and checked against what the nodes advertise."""

from gpu_platform.core.nodes import Node
from gpu_platform.core.source import InputError
from gpu_platform.core.tree import Values
from gpu_platform.desired import Stack
from gpu_platform.review.forecast import predict
from gpu_platform.stack_file import stack_from_config
from gpu_platform_cli.detection.draft import UNKNOWN, Draft
from gpu_platform_cli.detection.features import draft_features
from gpu_platform_cli.detection.owners import draft_cluster, draft_owners
from gpu_platform_cli.detection.pools import draft_pools
from gpu_platform_cli.detection.releases import draft_identities, draft_values
from gpu_platform_cli.readers.node_facts import infer_cluster
from gpu_platform_cli.running.observation import Observation

_STAND_IN_POOL = {"gpu": "A10", "nodes": ["any"]}
_STAND_IN_KUBERNETES = "1.34"


def detect(seen: Observation, context: str | None) -> Draft:
    cluster = infer_cluster(list(seen.nodes.values()))
    plan, draft = predict(seen.blueprint(cluster._replace(kubernetes=seen.version or cluster.kubernetes))), Draft()
    draft_cluster(draft, plan, context)
    draft_owners(draft, plan, seen)
    pools = draft_pools(draft, plan, seen)
    draft_features(draft, plan, seen)
    installs = draft_identities(draft, seen)
    try:
        draft_values(draft, _planned(draft.spec), installs, seen)
        _compare_capacity(draft, _planned(draft.spec), pools, seen)
    except InputError as error:
        said = "; ".join(mistake.message for mistake in error.mistakes)
        draft.todo(("profile",), f"the releases' values are missing, since what runs does not fit a stack: {said}")
    draft.spec = {key: section for key, section in draft.spec.items() if section}
    return draft


def _planned(spec: Values) -> Stack:
    """What is still unknown has a stand-in, so that the rest can be planned. The stand-in is never written."""
    pools = {
        name: _STAND_IN_POOL | {"nodes": [name]} if UNKNOWN in repr(pool) else pool
        for name, pool in spec["pools"].items()
    }
    known = {"kubernetes": _STAND_IN_KUBERNETES} if spec["cluster"]["kubernetes"] == UNKNOWN else {}
    return stack_from_config(spec | {"pools": pools, "cluster": spec["cluster"] | known})


def _compare_capacity(draft: Draft, stack: Stack, pools: dict[str, list[Node]], seen: Observation) -> None:
    forecast = predict(stack.blueprint)
    for name, planned in {node.pool or "": node for node in forecast.nodes}.items():
        promised = {offer.resource: offer.amount for offer in forecast.offers_on(planned) if offer.amount}
        other = next((node for node in pools.get(name, ()) if seen.advertised[node.name] not in (promised, {})), None)
        if other and UNKNOWN not in repr(draft.spec["pools"][name]):
            now, then = (_amounts(amounts) for amounts in (seen.advertised[other.name], promised))
            draft.todo(("pools", name), f"node {other.name} advertises {now}, and with this file it would have {then}")


def _amounts(amounts: dict[str, int]) -> str:
    return ", ".join(f"{amount} {resource}" for resource, amount in amounts.items()) or "no GPU"
