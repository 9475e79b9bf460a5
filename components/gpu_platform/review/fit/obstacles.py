"""Why a workload may not run. Each cause is reported by the rule of the same id."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from gpu_platform.core.source import Source


class Cause(StrEnum):
    QUANTITY = "gpu-quantity-invalid"
    LIMIT = "gpu-request-without-limit"
    RESOURCE = "gpu-resource-not-advertised"
    SHARES = "shared-gpu-request-above-one"
    SIZE = "pod-larger-than-any-node"
    VGPU = "vgpu-request-above-cards"
    SELECTOR = "workload-selects-no-node"
    TAINT = "workload-taint-not-tolerated"
    REPLICAS = "replicas-above-capacity"
    GANG = "gang-above-capacity"
    SCHEDULER = "workload-scheduler-wrong"
    QUEUE = "workload-queue-refuses"
    QUOTA = "workload-above-quota"
    RUNTIME = "workload-runtime-class"
    IMAGE = "image-unsuited-to-card"
    CLAIM_REFERENCE = "dra-claim-reference"
    CLAIM_SHAPE = "dra-claim-shape"
    CLAIM_API = "dra-object-api-version"
    CLAIM_CONFIG = "dra-claim-config"
    DEVICE_CLASS = "dra-device-class-absent"
    FEATURE_GATE = "dra-feature-gate-off"
    DEVICE_SELECTOR = "dra-selector-matches-nothing"


class Obstacle(NamedTuple):
    cause: Cause
    at: Source
    text: str  # Reads on from the object's title: "asks for ...".
    fix: str
    certain: bool = True  # False when it may run all the same.


class Refusal(NamedTuple):
    """An obstacle that alike workloads share, so it has no line yet."""

    cause: Cause
    about: str  # The resource, or the key of the pod spec, to point at.
    text: str
    fix: str
    certain: bool = True


def listed(names: Sequence[str], total: int | None = None, most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 7 more`."""
    shown = list(names[:most])
    if rest := (len(names) if total is None else total) - len(shown):
        shown.append(f"{rest} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
