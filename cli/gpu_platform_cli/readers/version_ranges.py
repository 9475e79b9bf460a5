"""Helm's version constraints: `1.2.x`, `^1.2`, `~1.2.3`, `>=1.2 <2`, `1.2 - 1.4`, joined by `||`."""

import re
from collections.abc import Iterable

from gpu_platform.core.versions import parse_version

_EXACT = r"=?\s*(v?[0-9]+\.[0-9]+\.[0-9]+(?:[-+][-+.\w]*)?)"
_TERM = r"(>=|<=|!=|~>|[<>=^~])?\s*(v?[0-9xX*][-+.\w*]*)"


def exact_version(constraint: str) -> str | None:
    match = re.fullmatch(_EXACT, constraint.strip())
    return match[1] if match else None


def newest_matching(constraint: str, versions: Iterable[str]) -> str | None:
    spans = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", constraint[:200])
    choices = [re.findall(_TERM, choice) for choice in spans.split("||")]
    matching = [
        version for version in versions if any(all(_holds(version, *term) for term in terms) for terms in choices)
    ]
    return max(matching, key=parse_version, default=None)


def _holds(candidate: str, operator: str, written: str) -> bool:
    whole, bound = parse_version(candidate), parse_version(written)
    # A part that is left out, or is a wildcard, matches anything.
    version = whole[: len(bound)]
    if operator in ("^", "~", "~>"):
        first_nonzero = next((index for index, part in enumerate(bound) if part), len(bound))
        fixed = first_nonzero + 1 if operator == "^" else 2
        return version >= bound and version[:fixed] == bound[:fixed]
    return {
        ">": version > bound,
        "<": version < bound,
        ">=": version >= bound,
        "<=": version <= bound,
        "!=": version != bound,
    }.get(operator, version == bound)
