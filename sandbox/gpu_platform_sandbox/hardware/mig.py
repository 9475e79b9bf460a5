"""MIG geometry: each instance takes a run of the card's memory slices, and may start only at certain ones."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    compute: int
    width: int
    starts: tuple[int, ...]
    memory_gb: int


def _named(*profiles: Profile) -> dict[str, Profile]:
    named = {f"{profile.compute}g.{profile.memory_gb}gb": profile for profile in profiles}
    return named | {f"{next(iter(named))}+me": profiles[0]}


def seven_slices(eighth: int, quarter: int, half: int, whole: int) -> dict[str, Profile]:
    return _named(
        Profile(1, 1, tuple(range(7)), eighth),
        Profile(1, 2, (0, 2, 4, 6), quarter),
        Profile(2, 2, (0, 2, 4), quarter),
        Profile(3, 4, (0, 4), half),
        Profile(4, 4, (0,), half),
        Profile(7, 8, (0,), whole),
    )


def four_slices(quarter: int) -> dict[str, Profile]:
    half = Profile(2, 2, (0, 2), 2 * quarter)
    named = _named(Profile(1, 1, (0, 1, 2, 3), quarter), half, Profile(4, 4, (0,), 4 * quarter))
    return named | {f"2g.{half.memory_gb}gb+me": half}


def fits(profiles: Mapping[str, Profile], instances: list[str]) -> bool:
    """Whether one card can hold all these instances at once."""
    if not set(instances) <= set(profiles) or sum(name.endswith("+me") for name in instances) > 1:
        return False
    wanted = sorted((profiles[name] for name in instances), key=lambda profile: -profile.width)
    compute = max((profile.compute for profile in profiles.values()), default=0)
    return sum(profile.compute for profile in wanted) <= compute and _place(wanted, frozenset())


def _place(wanted: list[Profile], taken: frozenset[int]) -> bool:
    if not wanted:
        return True
    runs = (frozenset(range(start, start + wanted[0].width)) for start in wanted[0].starts)
    return any(not run & taken and _place(wanted[1:], taken | run) for run in runs)
