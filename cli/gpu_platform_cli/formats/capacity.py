"""Capacity as a small picture: pools, cards and slices."""

from collections.abc import Iterator, Sequence

import click

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import Node

_MOST_GROUPS = 40
_MOST_SLICES = 8
_MOST_CARDS = 8
_COLOURS = {"whole": "green", "time-slicing": "cyan", "mps": "cyan", "mig": "magenta", "dra": "blue"}


def draw_capacity(plan: Forecast, *, by_pool: bool) -> Iterator[str]:
    totals = plan.capacity(by_pool=by_pool)
    groups = group_by(plan.nodes, lambda node: (by_pool and node.pool) or node.name)
    shown = list(totals)[:_MOST_GROUPS]
    width = max(map(len, shown), default=0)
    for name in shown:
        node, offers = groups[name][0], plan.offers_on(groups[name][0])
        amounts = ", ".join(f"{amount:,} {resource}" for resource, amount in totals[name].items())
        amounts = amounts or ("0 GPUs" if node.name in plan.offers else "not known")
        yield f"  {click.style(name.ljust(width), bold=True)}  {_hardware(groups[name], offers)}"
        drawn = [_cards(node, offers), click.style(amounts, bold=True)]
        for line in drawn if len(totals[name]) > 1 else ["".join(drawn)]:
            yield f"  {' ' * width}  {line}".rstrip()
        yield from (f"  {' ' * width}  {offer.note}" for offer in offers if offer.note)
    if len(totals) > len(shown):
        yield f"  and {len(totals) - len(shown):,} more; --format json lists them all"


def _hardware(nodes: Sequence[Node], offers: Sequence[Offer]) -> str:
    node, count = nodes[0], sum(node.count for node in nodes)
    size = f"{count:,} {'autoscaled ' if node.autoscaled else ''}node{'' if count == 1 else 's'}"
    cards = f"{node.gpus or '?'} x {node.card.name if node.card else 'GPU'}"
    modes = [mode for mode in dict.fromkeys(offer.mode for offer in offers) if mode != "whole"]
    return f"{size} of {cards}" + (f", {' and '.join(modes) or 'whole cards'}" if offers else "")


def _cards(node: Node, offers: Sequence[Offer]) -> str:
    """One node's cards, with a block for each share that a pod can get."""
    if not node.gpus:
        return ""
    mode = offers[0].mode if offers else ""
    if mode in ("vgpu", "cgpu"):
        inside = "▒▒▒"  # Cut by memory, as pods ask.
    else:
        slices = sum(offer.amount for offer in offers) // node.gpus
        inside = (
            "·" if not slices else "█" if slices == 1 else "▪" * slices if slices <= _MOST_SLICES else f"▪x{slices}"
        )
    card = f"[{click.style(inside, fg=_COLOURS.get(mode, 'yellow'))}]"
    return card * min(node.gpus, _MOST_CARDS) + ("…" if node.gpus > _MOST_CARDS else "") + "  "
