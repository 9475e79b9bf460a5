"""Whether one kind of node has the cards that a pod asks for."""

from gpu_platform.core.forecast import DRA_CLASS, Offer
from gpu_platform.core.nodes import GPU_RESOURCE, POOL_LABEL
from gpu_platform.core.quantity import MIB
from gpu_platform.core.source import closest
from gpu_platform.review.fit.demand import CGPU_CARDS_LABEL, Demand
from gpu_platform.review.fit.obstacles import Cause, Refusal, listed
from gpu_platform.review.fit.requests import CGPU_MEMORY, MIG_PREFIX, VGPU_CORES, VGPU_MEMORY, VGPU_NUMBER
from gpu_platform.review.fit.supply import Supply

SHARED = ".shared"
ONE_SHARE = "ask for 1, or use nodes with whole cards"


def hardware_refusal(demand: Demand, supply: Supply) -> Refusal | None:
    """Its text reads on from the name of the nodes."""
    offers = supply.offers or {}
    if missing := [resource for resource in demand.amounts if resource not in offers]:
        text = f"advertises {listed(sorted(offers))}" if offers else "advertises no GPU"
        return Refusal(Cause.RESOURCE, missing[0], text, name_fix(missing[0], list(offers)))
    return _vgpu(demand, supply) or _shares(demand, supply) or _size(demand, supply) or _memory(demand, supply)


def name_fix(asked: str, advertised: list[str]) -> str:
    if asked + SHARED in advertised:
        return f"ask for {asked}{SHARED}, the name that renameByDefault gives the slices, or turn the renaming off"
    if asked.endswith(SHARED) and asked.removesuffix(SHARED) in advertised:
        return f"ask for {asked.removesuffix(SHARED)}: slices are renamed only with renameByDefault: true"
    if asked.startswith(MIG_PREFIX) and not any(name.startswith(MIG_PREFIX) for name in advertised):
        return f"cut the cards into that profile under the MIG strategy mixed; under single, ask for {GPU_RESOURCE}"
    if asked == DRA_CLASS:
        return "run the DRA driver on those nodes, or ask for the resource that they advertise in place of a claim"
    if advertised == [DRA_CLASS]:
        return f"use a ResourceClaim for the class {DRA_CLASS} in place of the resource"
    if VGPU_NUMBER in advertised and not asked.startswith("volcano.sh/"):
        return f"ask for {VGPU_NUMBER} and {VGPU_MEMORY}, with schedulerName: volcano"
    if advertised:
        return f"ask for {closest(asked, advertised) or advertised[0]}, or add nodes that advertise {asked}"
    return f"let it select nodes that advertise {asked}, and mend whatever keeps their plugin from running"


def share_limit(mode: str) -> str:
    return "MPS" if mode == "mps" else "time-slicing with failRequestsGreaterThanOne"


def pods_per_node(demand: Demand, supply: Supply) -> int:
    """An upper bound: cpu and memory are left out."""
    offers = supply.offers or {}
    return min((offers[resource].amount // amount for resource, amount in demand.amounts.items()), default=0)


def several_slices(demand: Demand, supply: Supply) -> Offer | None:
    """The shared resource, or MIG instances under a card's name, of which one container asks for several."""
    asked = ((supply.offers or {}).get(resource) for resource, amount in demand.requests.largest if amount > 1)
    return next((offer for offer in asked if offer and _is_slice(offer)), None)


def _is_slice(offer: Offer) -> bool:
    return offer.mode in ("time-slicing", "mps") or (offer.mode, offer.resource) == ("mig", GPU_RESOURCE)


def _shares(demand: Demand, supply: Supply) -> Refusal | None:
    offer = several_slices(demand, supply)
    if offer is None or offer.per_container != 1:
        return None
    text = f"refuses a container that asks for more than one share ({share_limit(offer.mode)})"
    return Refusal(Cause.SHARES, offer.resource, text, ONE_SHARE)


def _size(demand: Demand, supply: Supply) -> Refusal | None:
    for resource, amount in demand.amounts.items():
        if amount > (has := (supply.offers or {})[resource].amount):
            summed = amount > dict(demand.requests.largest).get(resource, amount)
            fix = (
                f"the containers' requests add up and a GPU goes to one container only: ask for {has} in all"
                if summed
                else f"ask for {has} at most, or split the work over several pods"
            )
            return Refusal(Cause.SIZE, resource, f"has insufficient {resource} ({has} per node)", fix)
    return None


def _memory(demand: Demand, supply: Supply) -> Refusal | None:
    card, asked = supply.sample.card, demand.amounts.get(CGPU_MEMORY)
    if asked and supply.cards:
        per_card = (supply.offers or {})[CGPU_MEMORY].amount // supply.cards
        if asked > per_card * demand.cgpu_cards or demand.cgpu_cards > supply.cards:
            fix = f"ask for {per_card} at most per card; the pod label {CGPU_CARDS_LABEL} spreads it over several"
            return Refusal(Cause.SIZE, CGPU_MEMORY, f"has {_cards(supply.cards)} of {per_card} {CGPU_MEMORY}", fix)
    least = demand.devices.memory_bytes
    if least and card and card.unified_memory:
        text = f"has {card.name} cards, which publish no memory capacity"
        return Refusal(Cause.DEVICE_SELECTOR, DRA_CLASS, text, "drop the claim's memory selector")
    if least and card and card.memory_mib and card.memory_mib * MIB < least:
        text = f"has cards of {card.memory_mib}Mi, less than the claim's CEL selector wants"
        fix = f"lower the selector to {card.memory_mib // 1024}Gi, or add larger cards"
        return Refusal(Cause.DEVICE_SELECTOR, DRA_CLASS, text, fix)
    return None


def _vgpu(demand: Demand, supply: Supply) -> Refusal | None:
    """Volcano gives each container its vGPUs from different cards, with the memory and cores on each of them."""
    memory, cards = (supply.offers or {}).get(VGPU_MEMORY), supply.cards
    asks = [ask for ask in map(dict, demand.requests.containers) if VGPU_NUMBER in ask or VGPU_MEMORY in ask]
    if not asks or not cards:
        return None
    if any(ask.get(VGPU_NUMBER, 1) > cards for ask in asks):
        text = f"has {_cards(cards)}, and each vGPU of a container must come from a different one"
        return Refusal(Cause.VGPU, VGPU_NUMBER, text, f"set {VGPU_NUMBER} to {cards} or fewer")
    if memory is None:
        return None
    per_card = memory.amount // cards
    size = f"{per_card} units{f' of {memory.unit_mib} MiB' if memory.unit_mib else ''}"
    if any(ask.get(VGPU_MEMORY, 0) > per_card for ask in asks):
        fix = f"set {VGPU_MEMORY}, which is per card and counts units of gpuMemoryFactor MiB, to {per_card} or less"
        return Refusal(Cause.VGPU, VGPU_MEMORY, f"has {size} on each physical card", fix)
    for resource, default, most in ((VGPU_MEMORY, per_card, per_card), (VGPU_CORES, 0, 100)):
        if sum(ask.get(resource, default) * ask.get(VGPU_NUMBER, 1) for ask in asks) > most * cards:
            text = f"has {_cards(cards)} with {most} {resource} each, too little for all of the containers"
            fix = f"lower {resource}; a container that sets no {VGPU_MEMORY} takes a whole card"
            return Refusal(Cause.VGPU, resource, text, fix)
    return None


def _cards(count: int) -> str:
    return f"{count} physical card{'s' if count > 1 else ''}"


def confine_to(pool: str | None) -> str:
    return f"add the nodeSelector {POOL_LABEL}: {pool}" if pool else "add a nodeSelector"
