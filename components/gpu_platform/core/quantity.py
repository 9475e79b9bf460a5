"""Kubernetes quantities."""

import re
from decimal import Decimal
from typing import Any

from gpu_platform.core.tree import as_text

MIB = 2**20
_QUANTITY = re.compile(r"([-+]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?)([a-zA-Z]{0,2})")
_SCALE = (
    {"n": Decimal("1e-9"), "u": Decimal("1e-6"), "m": Decimal("1e-3"), "": Decimal(1)}
    | {unit: Decimal(1000**power) for power, unit in enumerate("kMGTPE", start=1)}
    | {f"{unit}i": Decimal(1024**power) for power, unit in enumerate("KMGTPE", start=1)}
)


def parse_quantity(value: Any) -> Decimal | None:
    """`512Mi`, `500m` or `2` as a number; None for anything that the API server would refuse."""
    match = _QUANTITY.fullmatch(as_text(value))
    return Decimal(match[1]) * _SCALE[match[2]] if match and match[2] in _SCALE else None
