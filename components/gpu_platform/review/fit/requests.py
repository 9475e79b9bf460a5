"""What a pod asks for, added up as Kubernetes does, and the requests that no cluster would accept."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gpu_platform.core.catalogue import find_card
from gpu_platform.core.nodes import GPU_RESOURCE, HOST_RESOURCES
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_map, as_text, dig
from gpu_platform.review.fit.obstacles import Cause, Obstacle
from gpu_platform.review.fit.workloads import Workload
from gpu_platform.vgpu import effect as vgpu

VGPU_NUMBER, VGPU_MEMORY, VGPU_CORES = vgpu.NUMBER, vgpu.MEMORY, vgpu.CORES
CGPU_MEMORY = "aliyun.com/gpu-mem"
MIG_PREFIX = "nvidia.com/mig-"
_ADVERTISED = re.compile(
    r"nvidia\.com/(gpu|mig-([0-9]c\.)?[0-9]g\.[0-9]+gb([-.][a-z.]+)?)(\.shared)?|amd\.com/gpu"
    r"|volcano\.sh/vgpu-(number|memory|cores)|aliyun\.com/gpu(-mem|-core\.percentage)?"
)
_LOOKS_LIKE_GPU = re.compile(r"gpus?|.*n[vi]{2}[dia]{2,3}[^/]*[-/.](gpu|mig).*|gpu\.nvidia\.com.*|volcano\.sh/vgpu.*")
# Other schedulers read these, and no node lists them.
_NOT_ON_NODES = re.compile(r"nvidia\.com/gpu(mem(-percentage)?|cores)|volcano\.sh/vgpu-memory-percentage")
_MEMORY_UNITS = {VGPU_MEMORY: "units of gpuMemoryFactor MiB", CGPU_MEMORY: "GiB"}
_SURELY_BYTES = 10**7

Amounts = tuple[tuple[str, int], ...]


class Requests(NamedTuple):
    total: Amounts  # GPU resources, as the scheduler counts the pod.
    containers: tuple[Amounts, ...]  # Of those that run together.
    largest: Amounts  # The most that one container asks for, init containers included.
    host: Amounts  # Millicores and bytes.


def is_standard(resource: str) -> bool:
    """Whether one of the plugins that we model can advertise this name."""
    return bool(_ADVERTISED.fullmatch(resource))


@lru_cache(maxsize=1024)
def means_gpu(resource: str) -> bool:
    """Also true for a misspelt name, and for a card's name used as one."""
    if len(resource) > 100 or _NOT_ON_NODES.fullmatch(resource):
        return False
    domain, _, name = resource.partition("/")
    named_card = domain == "nvidia.com" and find_card(name) is not None
    return is_standard(resource) or named_card or bool(_LOOKS_LIKE_GPU.fullmatch(resource.lower()))


def gpu_entries(workload: Workload) -> Iterator[tuple[str, Setting]]:
    """Each line that names a GPU resource, limits first, even where it is misplaced."""
    for holder in (*workload.containers, workload.pod):
        if resources := dig(holder.value, "resources"):
            for section in (("limits",), ("requests",), ()):
                for name in filter(means_gpu, as_map(dig(resources, *section))):
                    yield name, holder.get("resources", *section, name)


def requests_of(workload: Workload) -> Requests:
    return _added_up(tuple((_asked(container), _keeps_running(container)) for container in workload.containers))


def _keeps_running(container: Setting) -> bool:
    return container.path[-2] == "containers" or dig(container.value, "restartPolicy") == "Always"


@lru_cache(maxsize=4096)
def _added_up(containers: tuple[tuple[tuple[tuple[str, str], ...], bool], ...]) -> Requests:
    running = []
    together: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    largest: Counter[str] = Counter()
    for written, keeps_running in containers:
        asked = +Counter({name: whole_units(name, amount) for name, amount in written})
        largest |= asked
        # An init container runs alone, but for the sidecars that started before it.
        peak |= together + asked
        if keeps_running:
            together += asked
            running.append(_gpus(asked))
    host = tuple((name, peak[name]) for name in HOST_RESOURCES if peak[name])
    return Requests(_gpus(peak), tuple(filter(None, running)), _gpus(largest), host)


def whole_units(resource: str, quantity: object) -> int:
    """Millicores for cpu. 0 for what is not a quantity."""
    return max(int((parse_quantity(quantity) or 0) * (1000 if resource == "cpu" else 1)), 0)


def _asked(container: Setting) -> tuple[tuple[str, str], ...]:
    resources = dig(container.value, "resources")
    written = as_map(dig(resources, "limits")) | as_map(dig(resources, "requests"))
    return tuple((name, as_text(written[name])) for name in written if name in HOST_RESOURCES or means_gpu(name))


def _gpus(amounts: Counter[str]) -> Amounts:
    return tuple(sorted(entry for entry in amounts.items() if entry[0] not in HOST_RESOURCES))


def request_obstacles(workload: Workload) -> Iterator[Obstacle]:
    reported = set()
    for name, entry in gpu_entries(workload):
        found = _misplaced(workload, name, entry) or _invalid_name(name, entry) or _invalid_amount(name, entry)
        found = found or _unlike_limit(workload, name, entry)
        if found and (found.cause, name) not in reported:
            reported.add((found.cause, name))
            yield found


def _misplaced(workload: Workload, name: str, entry: Setting) -> Obstacle | None:
    if entry.path[-2] == "resources":
        place = "directly under resources"
    elif entry.path[:-3] == workload.pod.path:
        place = "in the pod's own resources"
    else:
        return None
    text = f"has {name} {place}, where the API server does not accept it"
    return Obstacle(Cause.LIMIT, entry.at, text, "move it under the container's resources.limits")


def _invalid_name(name: str, entry: Setting) -> Obstacle | None:
    domain, slash, _ = name.partition("/")
    if slash and domain.islower() and name.count("/") == 1 and "+" not in name and "kubernetes.io" not in domain:
        return None
    fix = f"write {name.replace('+', '.') if '+' in name else GPU_RESOURCE}"
    return Obstacle(Cause.RESOURCE, entry.at, f"asks for {name}, which no device plugin can advertise", fix)


def _invalid_amount(name: str, entry: Setting) -> Obstacle | None:
    if entry.text.startswith(("$", "{{")):
        return None  # A variable, which envsubst or Flux fills in later.
    amount = Decimal(0) if entry.value is None else parse_quantity(entry.value)
    if amount is None or amount < 0 or amount != amount.to_integral_value():
        text = f"asks for {entry.text[:40] or 'no number of'} {name}, but the API server takes only a whole number"
        return Obstacle(
            Cause.QUANTITY,
            entry.at,
            f"{text} (an integer, 0 or more) of a GPU resource",
            "ask for 1; for a fraction of a card, share it by time-slicing, MPS, MIG or vGPU and ask for one share",
        )
    if name in _MEMORY_UNITS and amount and amount >= _SURELY_BYTES:
        text = f"asks for {entry.text} of {name}, which counts {_MEMORY_UNITS[name]} and not bytes"
        return Obstacle(Cause.QUANTITY, entry.at, text, "write a plain number of those units, with no suffix")
    if name == VGPU_CORES and amount and amount > 100:
        text = f"asks for {entry.text} {name}, which is a percentage of each physical card"
        return Obstacle(Cause.VGPU, entry.at, text, f"ask for 100 at most; {VGPU_NUMBER} says how many cards")
    return None


def _unlike_limit(workload: Workload, name: str, entry: Setting) -> Obstacle | None:
    if entry.path[-2] != "requests":
        return None
    limit = workload.owner.get(*entry.path[:-2], "limits", name)
    if limit.given and parse_quantity(limit.value) == parse_quantity(entry.value):
        return None
    if not limit.given and entry.value is None:
        return None
    text = f"requests {entry.text} {name} with {f'a limit of {limit.text}' if limit.given else 'no limit'}"
    return Obstacle(
        Cause.LIMIT,
        entry.at,
        f"{text}; the API server needs the two to be equal, since GPUs cannot be overcommitted",
        f"set {name} under resources.limits, and leave it out of requests",
    )
