"""MIG geometry: which instances a card offers, and which sets of them fit together."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.core.source import closest

Layout = Mapping[str, int]
_MEDIA = "+me"


class MigProfile(NamedTuple):
    compute: int
    width: int  # Memory slots taken.
    starts: tuple[int, ...]  # Slots at which the hardware can place it.

    @property
    def most(self) -> int:
        return len(self.starts)


Geometry = Mapping[str, MigProfile]


def seven_slices(one: int, two: int, half: int, whole: int) -> Geometry:
    """A100 and later: eight memory slots and seven compute slices. The arguments are the GB in the names."""
    return {
        f"1g.{one}gb": MigProfile(1, 1, (0, 1, 2, 3, 4, 5, 6)),
        f"1g.{two}gb": MigProfile(1, 2, (0, 2, 4, 6)),
        f"2g.{two}gb": MigProfile(2, 2, (0, 2, 4)),
        f"3g.{half}gb": MigProfile(3, 4, (0, 4)),
        f"4g.{half}gb": MigProfile(4, 4, (0,)),
        f"7g.{whole}gb": MigProfile(7, 8, (0,)),
        f"1g.{one}gb{_MEDIA}": MigProfile(1, 1, (0, 1, 2, 3, 4, 5, 6)),
    }


def four_slices(one: int) -> Geometry:
    return {
        f"1g.{one}gb": MigProfile(1, 1, (0, 1, 2, 3)),
        f"2g.{2 * one}gb": MigProfile(2, 2, (0, 2)),
        f"4g.{4 * one}gb": MigProfile(4, 4, (0,)),
        f"1g.{one}gb{_MEDIA}": MigProfile(1, 1, (0, 1, 2, 3)),
        f"2g.{2 * one}gb{_MEDIA}": MigProfile(2, 2, (0, 2)),
    }


def most_instances(geometry: Geometry, name: str) -> int:
    # A card has one set of media engines.
    return 1 if name.endswith(_MEDIA) else geometry[name].most


def layout_fault(card: str, geometry: Geometry, layout: Layout) -> tuple[str, str] | None:
    """Why one card cannot be cut this way and how to mend it, or None when it can."""
    if not geometry:
        return f"{card} has no MIG", "share it with time-slicing, or use whole cards"
    for name, count in layout.items():
        if name not in geometry:
            same_slices = [known for known in geometry if known[:2] == name[:2]]
            guess = same_slices[0] if same_slices else closest(name, geometry)
            hint = f"did you mean {guess!r}? " if guess else ""
            return f"{card} has no MIG profile {name}", f"{hint}{card} has {', '.join(geometry)}"
        if count > (most := most_instances(geometry, name)):
            return f"one {card} holds at most {most} x {name}, not {count}", f"counts are per card: use {most} or fewer"
    wanted = sorted((geometry[name] for name, count in layout.items() for _ in range(count)), reverse=True)
    slices = max(profile.compute for profile in geometry.values())
    media = sum(count for name, count in layout.items() if name.endswith(_MEDIA))
    if media > 1 or sum(profile.compute for profile in wanted) > slices or not _can_place(wanted, 0):
        parts = " + ".join(f"{count} x {name}" for name, count in layout.items())
        fix = f"drop an instance: a card has {slices} compute slices, and each size has fixed places in its memory"
        return f"the MIG layout {parts} does not fit on one {card}", fix
    return None


def size_fault(card: str, memory_mib: int, layout: Layout) -> tuple[str, str] | None:
    """For a card of unknown geometry: a profile is named for an eighth, a quarter, a half or all of its memory."""
    sizes = [int(math.ceil(memory_mib / 1024) * eighths / 8 + 0.5) for eighths in (1, 2, 4, 8)]
    for name in layout:
        named = re.search(r"g\.([0-9]{1,4})gb", name)
        # The memory that a card reports moves a little between drivers, and the names with it.
        if named and all(abs(int(named[1]) - size) > max(1, size / 20) for size in sizes):
            fix = f"its instances have about {', '.join(map(str, sizes))} GB: see `nvidia-smi mig -lgip`"
            return f"{card} has no MIG profile {name}", fix
    return None


def _can_place(wanted: list[MigProfile], taken: int) -> bool:
    if not wanted:
        return True
    spans = (((1 << wanted[0].width) - 1) << start for start in wanted[0].starts)
    return any(not taken & span and _can_place(wanted[1:], taken | span) for span in spans)
