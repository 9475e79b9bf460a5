"""The webhook's rules on queues, repeated offline, and the queues' sums against the cluster."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import pairwise

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.nodes import HOST_RESOURCES
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import suggest
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import at_least, older
from gpu_platform.volcano.effect import Queue, ancestors, configured, queues, scheduler
from gpu_platform.volcano.names import DEFAULT_QUEUE, DEVICE_CLASS_PREFIX, ROOT_QUEUE, VGPU_MEMORY

MAX_DEPTH = 5
_FIELDS = ("guarantee", "deserved", "capability")  # In rising order.
_GPU_RESOURCES = ("nvidia.com/", "amd.com/", "volcano.sh/vgpu-", "aliyun.com/gpu", DEVICE_CLASS_PREFIX + DRA_CLASS)


def _version(plan: Forecast) -> str:
    found = scheduler(plan)
    return found.version.text if found else ""


def _shown(resource: str, amount: Decimal) -> str:
    if resource == "memory":
        return f"{amount / 2**30:.6g}Gi of memory"
    return f"{amount.normalize():f} {'units of ' if resource == VGPU_MEMORY else ''}{resource}"


def _problem(queue: Queue, field: str, resource: str, message: str, fix: str, certain: bool = True) -> Problem:
    at = queue.written(field).get(resource).at
    return Problem(at, message, fix, object=queue.object, severity=None if certain else Severity.WARNING)


@rule("queue-limits-invalid", Severity.ERROR)
def limits_are_in_order(plan: Forecast) -> Iterator[Problem]:
    """For each resource a queue needs guarantee <= deserved <= capability, and a weight of at least 1. From Volcano
    1.14 a guarantee needs a deserved amount beside it, whichever plugin is in use.

    Fix: Change the amount that the finding names.
    """
    for queue in queues(plan).values():
        yield from _unreadable_amounts(queue)
        yield from _out_of_order(queue)
        yield from _missing_amounts(queue, _version(plan))


def _unreadable_amounts(queue: Queue) -> Iterator[Problem]:
    weight = queue.object.get("spec", "weight")
    if weight.value == 0:
        message = f"{queue.object.title} has the weight 0, which the webhook turns into 1"
        fix = "write a weight from 1 up; to hold a queue back, give it a capability"
        yield Problem(weight.at, message, fix, object=queue.object, severity=Severity.WARNING)
    if weight.given and (isinstance(weight.value, str) or (number := as_int(weight.value)) is None or number < 0):
        message = f"{queue.object.title} has the weight {weight.text!r}, which is not a positive whole number"
        yield Problem(weight.at, message, "write a number from 1 up, unquoted", object=queue.object)
    for field in _FIELDS:
        for resource, written in queue.written(field).entries():
            amount = queue.limit(field).get(resource)
            if amount is None or amount < 0 or (resource.startswith(_GPU_RESOURCES) and amount != int(amount)):
                message = f"{field} of {queue.object.title} has {written.text!r} {resource}, which is no valid amount"
                yield _problem(queue, field, resource, message, "write a quantity, and for GPUs a whole number")
    for resource, stray in queue.object.get("spec", "guarantee").entries():
        if resource != "resource":
            message = f"{queue.object.title} has {resource} directly under guarantee, where it reserves nothing"
            yield Problem(stray.at, message, "move it under guarantee.resource", object=queue.object)


def _out_of_order(queue: Queue) -> Iterator[Problem]:
    for resource in sorted({*queue.guarantee, *queue.deserved}):
        stated = [(field, queue.limit(field)[resource]) for field in _FIELDS if resource in queue.limit(field)]
        for (lower, amount), (upper, limit) in pairwise(stated):
            if amount > limit:
                message = (
                    f"{queue.object.title} has {lower} {_shown(resource, amount)},"
                    f" above its {upper} of {_shown(resource, limit)}"
                )
                yield _problem(queue, lower, resource, message, f"lower {lower}, or raise {upper}")


def _above_nothing(resource: str, amount: Decimal) -> bool:
    """To the webhook, even 0 of a resource is more than leaving it out, except for cpu and memory."""
    return bool(amount) or resource not in HOST_RESOURCES


def _missing_amounts(queue: Queue, version: str) -> Iterator[Problem]:
    """These releases' webhooks do not take a resource that is left out as unlimited."""
    pairs = []
    if at_least(version, "1.14") or (at_least(version, "1.13") and queue.deserved):
        pairs.append(("guarantee", "deserved"))
    if queue.capability and at_least(version, "1.13") and older(version, "1.14.2"):
        pairs.append(("deserved" if queue.deserved else "guarantee", "capability"))
    for lower, upper in pairs:
        for resource, amount in queue.limit(lower).items():
            if resource not in queue.limit(upper) and (_above_nothing(resource, amount) or at_least(version, "1.14.2")):
                message = (
                    f"{queue.object.title} has {resource} under {lower} and not under {upper},"
                    f" which the webhook of Volcano {version} refuses"
                )
                fix = f"add {resource} to {upper}, with at least the amount under {lower}"
                yield _problem(queue, lower, resource, message, fix)


@rule("queue-parent-invalid", Severity.ERROR)
def queues_form_a_tree(plan: Forecast) -> Iterator[Problem]:
    """A queue's parent must exist, and the chain must reach root within five levels.

    Fix: Correct `parent`.
    """
    known = queues(plan)
    for queue in known.values():
        above, at, title = ancestors(queue, known), queue.object.get("spec", "parent").at, queue.object.title
        names = [one.name for one in above]
        if queue.name in names:
            if queue.name == min(names):
                message = f"the parents of {title} form a cycle: {' -> '.join([queue.name, *names])}"
                yield Problem(at, message, "remove `parent` from the queue that is on top", object=queue.object)
        elif len(above) == MAX_DEPTH:
            message = f"{title} is {MAX_DEPTH + 1} levels below root, and the webhook allows {MAX_DEPTH}"
            yield Problem(at, message, "give it a parent nearer to root", object=queue.object)
        elif plan.cluster.complete and queue.parent not in (*known, ROOT_QUEUE, DEFAULT_QUEUE, ""):
            fix = suggest(queue.parent, [name for name in (*known, ROOT_QUEUE) if name != queue.name])
            yield Problem(at, f"the parent {queue.parent!r} of {title} is not a queue", fix, object=queue.object)


@rule("queue-above-parent", Severity.ERROR)
def children_fit_their_parent(plan: Forecast) -> Iterator[Problem]:
    """The guarantees of a queue's children, and their deserved amounts, must add up to no more than its own. No
    capability may be above the nearest one further up.

    Fix: Raise the parent's amount, or lower the children's.
    """
    known = queues(plan)
    for name, children in group_by(known.values(), lambda queue: queue.parent).items():
        for field in ("guarantee", "deserved") if name in known and name != ROOT_QUEUE else ():
            for resource, amount in _sums(children, field).items():
                own = known[name].limit(field).get(resource)
                if _above_nothing(resource, amount) if own is None else amount > own:
                    message = (
                        f"the children of Queue/{name} have {field} {_shown(resource, amount)} in all,"
                        f" and it has {'none listed' if own is None else _shown(resource, own)}"
                    )
                    yield _problem(known[name], field, resource, message, f"raise its {field}, or lower theirs")
    for queue in known.values():
        for resource, amount in queue.capability.items():
            limiting = next((one for one in ancestors(queue, known) if one.capability.get(resource)), None)
            if limiting and amount > limiting.capability[resource]:
                message = (
                    f"{queue.object.title} has capability {_shown(resource, amount)}, above the"
                    f" {_shown(resource, limiting.capability[resource])} of its ancestor {limiting.name}"
                )
                yield _problem(queue, "capability", resource, message, "lower it, or raise the ancestor's")


def _sums(siblings: Iterable[Queue], field: str) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = {}
    for queue in siblings:
        for resource, amount in queue.limit(field).items():
            sums[resource] = sums.get(resource, Decimal(0)) + amount
    return sums


@rule("queue-above-capacity", Severity.ERROR)
def queues_fit_the_cluster(plan: Forecast) -> Iterator[Problem]:
    """The webhook does not know the cluster's size. Guarantees that add up to more cannot be kept: they starve every
    other queue, and before 1.12 can crash the scheduler. Deserved amounts that do cannot all be reclaimed.

    Fix: Lower the amounts to what the nodes advertise.
    """
    known = queues(plan)
    top = [
        queue for queue in known.values() if queue.parent and (queue.parent == ROOT_QUEUE or queue.parent not in known)
    ]
    reported = set()
    for field in ("guarantee", "deserved"):
        for resource, amount in _sums(top, field).items():
            total = _cluster_total(plan, resource)
            if total is not None and amount > total and resource not in reported:
                reported.add(resource)
                holders = [queue for queue in top if queue.limit(field).get(resource)]
                message = (
                    f"the {field} amounts of {', '.join(queue.object.title for queue in holders[:5])}"
                    f"{' and others' if len(holders) > 5 else ''} come to {_shown(resource, amount)},"
                    f" and the cluster has {_shown(resource, total)}"
                )
                certain = field == "guarantee" and not _may_grow(plan, resource)
                yield _problem(holders[-1], field, resource, message, f"lower {field} to fit, or add nodes", certain)
    yield from _capabilities(plan, known, reported)


def _capabilities(plan: Forecast, known: Mapping[str, Queue], reported: set[str]) -> Iterator[Problem]:
    # Hierarchical `capacity` gave root the cluster's size, and stopped scheduling when a child's was larger.
    strict = older(_version(plan), "1.13") and any(
        (plugin := config.plugin("capacity")) and plugin.entry.get("enableHierarchy") for _, config in configured(plan)
    )
    for queue in known.values():
        for resource, amount in queue.capability.items():
            total = _cluster_total(plan, resource)
            if total is None or amount <= total or resource in reported:
                continue
            message = (
                f"{queue.object.title} has capability {_shown(resource, amount)},"
                f" and the cluster has {_shown(resource, total)}"
            )
            if strict:
                message += f", which stops the hierarchical capacity plugin of Volcano {_version(plan)}"
                yield _problem(queue, "capability", resource, message, "lower it to fit", certain=False)
            elif not total:
                offered = sorted({name for amounts in plan.capacity().values() for name in amounts})
                fix = f"limit a resource that the nodes advertise: {', '.join(offered) or 'they have none'}"
                yield _problem(queue, "capability", resource, f"{message}, so it limits nothing", fix, certain=False)


def _cluster_total(plan: Forecast, resource: str) -> Decimal | None:
    """None unless every node's share is known."""
    if resource in HOST_RESOURCES:
        amounts = [parse_quantity(node.allocatable.get(resource)) for node in plan.nodes]
        return sum(filter(None, amounts), Decimal(0)) if amounts and None not in amounts else None
    gpu_nodes = [node for node in plan.nodes if node.has_gpu or plan.offers_on(node)]
    if resource.startswith(_GPU_RESOURCES) and gpu_nodes and all(node.name in plan.offers for node in gpu_nodes):
        return Decimal(plan.total(resource.removeprefix(DEVICE_CLASS_PREFIX)))
    return None


def _may_grow(plan: Forecast, resource: str) -> bool:
    name = resource.removeprefix(DEVICE_CLASS_PREFIX)
    return any(offer.resource == name for node in plan.nodes if node.autoscaled for offer in plan.offers_on(node))


RULES = (limits_are_in_order, queues_form_a_tree, children_fit_their_parent, queues_fit_the_cluster)
