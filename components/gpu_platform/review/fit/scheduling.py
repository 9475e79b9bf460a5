"""What stands between a pod and the nodes: its scheduler, and its Volcano queue and gang."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, once_per_plan
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import closest, suggest
from gpu_platform.core.tree import as_int, as_text
from gpu_platform.core.versions import at_least
from gpu_platform.review.fit.demand import Demand
from gpu_platform.review.fit.matching import Match
from gpu_platform.review.fit.node_index import union
from gpu_platform.review.fit.obstacles import Cause, Obstacle
from gpu_platform.review.fit.requests import CGPU_MEMORY, VGPU_MEMORY, whole_units
from gpu_platform.review.fit.supply import index_of, supplies_of
from gpu_platform.review.fit.workloads import Workload
from gpu_platform.volcano.effect import scheduler

_GROUP = "scheduling.volcano.sh"
_VOLCANO, _DEFAULT = "volcano", "default-scheduler"
_LONG_RUNNING = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
_DEEPEST_QUEUE = 10


class Member(NamedTuple):
    workload: Workload
    demand: Demand
    match: Match


def _volcano_names(plan: Forecast) -> tuple[str, ...]:
    return found.names if (found := scheduler(plan)) else ()


def _scheduler_setting(workload: Workload) -> Setting:
    own, job = workload.pod.get("schedulerName"), workload.volcano_job
    return job.get("schedulerName") if job and not own else own


def _scheduler(plan: Forecast, workload: Workload) -> str:
    if workload.volcano_job:
        return _scheduler_setting(workload).text or min(_volcano_names(plan), default=_VOLCANO)
    return as_text(workload.spec.get("schedulerName")) or _DEFAULT


def _uses_volcano(plan: Forecast, workload: Workload) -> bool:
    return _scheduler(plan, workload) in (_volcano_names(plan) or (_VOLCANO,))


def scheduler_obstacles(plan: Forecast, workload: Workload, demand: Demand) -> Iterator[Obstacle]:
    name, installed = _scheduler(plan, workload), _volcano_names(plan)
    volcano, uses_volcano = min(installed, default=_VOLCANO), _uses_volcano(plan, workload)

    def wrong(text: str, fix: str, *, certain: bool = True) -> Obstacle:
        return Obstacle(Cause.SCHEDULER, _scheduler_setting(workload).at, text, fix, certain)

    if (uses_volcano or workload.volcano_job) and plan.cluster.complete and not installed:
        yield wrong("needs Volcano, which is not installed", "set volcano.enabled: true, or use the default scheduler")
    elif not uses_volcano and any(resource.startswith("volcano.sh/vgpu-") for resource in demand.amounts):
        text = f"asks for vGPUs through {name}, but only Volcano's scheduler assigns them a card"
        yield wrong(text, f"set schedulerName: {volcano}", certain=bool(installed))
    elif uses_volcano and CGPU_MEMORY in demand.amounts:
        text = f"sends {CGPU_MEMORY} to Volcano, but ACK's own scheduler picks the card"
        yield wrong(text, "remove schedulerName", certain=False)
    elif not uses_volcano and name != _DEFAULT:
        near = closest(name, [volcano, _DEFAULT]) if _VOLCANO in name.lower() or "default" in name.lower() else None
        if plan.cluster.complete or (near and installed):
            text = f"names the scheduler {name!r}, which nothing here runs, so its pods stay Pending with no event"
            fix = f"set schedulerName: {volcano if _VOLCANO in name.lower() else near or _DEFAULT}, or install it"
            yield wrong(text, fix, certain=bool(near))
    elif not uses_volcano and workload.annotated and (queue := _queue_name(plan, workload)):
        text = f"names the queue {queue.text!r}, which the default scheduler ignores"
        yield wrong(text, f"set schedulerName: {volcano}", certain=False)


def percentage_obstacles(plan: Forecast, workload: Workload) -> Iterator[Obstacle]:
    """From 1.13 the scheduler counts vGPU resources like any other, and no node advertises this one."""
    volcano = scheduler(plan)
    for container in workload.containers if volcano and at_least(volcano.version.text, "1.13") else ():
        if share := container.get("resources", "limits", f"{VGPU_MEMORY}-percentage"):
            text = f"asks for {share.path[-1]}, which no node advertises, so on Volcano 1.13+ it may stay Pending"
            yield Obstacle(Cause.RESOURCE, share.at, text, f"ask for {VGPU_MEMORY}", certain=False)


def _pod_group(plan: Forecast, workload: Workload) -> Setting | None:
    name = workload.annotation("scheduling.k8s.io/group-name") or workload.annotation(f"{_GROUP}/group-name")
    found = plan.find("PodGroup", name.text, workload.owner.namespace) if name else None
    return found.get("spec") if found else None


def _queue_name(plan: Forecast, workload: Workload) -> Setting:
    holder = workload.volcano_job or _pod_group(plan, workload)
    return holder.get("queue") if holder else workload.annotation(f"{_GROUP}/queue-name")


def group_obstacles(plan: Forecast, members: Sequence[Member]) -> Iterator[Obstacle]:
    """For the pod templates of one object, taken together."""
    first = members[0].workload
    if not _uses_volcano(plan, first):
        yield from _replicas(members[0])
        return
    size, at = _gang_size(plan, members)
    total = sum(member.workload.replicas for member in members)
    if first.volcano_job and size > total:
        text = f"has minAvailable {size}, but its tasks have only {total} pods"
        yield Obstacle(Cause.GANG, at.at, text, f"set minAvailable to {total} or fewer")
        return
    counts = _smallest_gang(members, size)
    needed: Counter[str] = Counter()
    for member, count in zip(members, counts, strict=True):
        needed.update({resource: amount * count for resource, amount in member.demand.requests.total})
    yield from _queue(plan, first, needed | Counter(_largest_pod(members)))
    yield from list(_gang(plan, members, counts, needed, at))[:1] if size > 1 else _replicas(members[0])


def _largest_pod(members: Sequence[Member]) -> Counter[str]:
    largest: Counter[str] = Counter()
    for member in members:
        largest |= Counter(dict(member.demand.requests.total)) if member.workload.replicas else Counter()
    return largest


def _task_minimum(workload: Workload) -> int:
    least = as_int(workload.holder.get("minAvailable").value)
    return workload.replicas if least is None else least


def _gang_size(plan: Forecast, members: Sequence[Member]) -> tuple[int, Setting]:
    first = members[0].workload
    if job := first.volcano_job:
        setting = job.get("minAvailable")
        return as_int(setting.value) or sum(_task_minimum(member.workload) for member in members), setting
    group = _pod_group(plan, first)
    setting = group.get("minMember") if group else first.annotation(f"{_GROUP}/group-min-member")
    return as_int(setting.value) or 1, setting


def _smallest_gang(members: Sequence[Member], size: int) -> list[int]:
    """How many pods of each template make up the gang that needs the fewest GPUs."""
    if not members[0].workload.volcano_job:
        # Other objects may join a PodGroup, so only this one's own pods are counted.
        parallel = as_int(members[0].workload.holder.get("parallelism").value)
        return [min(size, parallel or members[0].workload.replicas)] + [0] * (len(members) - 1)
    counts = [_task_minimum(member.workload) for member in members]
    # Volcano minds the tasks' own minimums only if the job's covers them all.
    counts = counts if size >= sum(counts) else [0] * len(members)
    for position in sorted(range(len(members)), key=lambda one: sum(members[one].demand.amounts.values())):
        counts[position] += max(min(size - sum(counts), members[position].workload.replicas - counts[position]), 0)
    return counts


def _gang(
    plan: Forecast, members: Sequence[Member], counts: Sequence[int], needed: Counter[str], at: Setting
) -> Iterator[Obstacle]:
    asking = [(one, count) for one, count in zip(members, counts, strict=True) if one.demand.amounts and count]
    if any(one.match.unknown or not one.match.nodes for one, _ in asking):
        return
    nodes = union(one.match.nodes for one, _ in asking)
    may_grow = bool(nodes & index_of(plan).autoscaled)
    fix = f"lower the gang's size or its GPUs per pod, or {'let the pool grow to hold it' if may_grow else 'add nodes'}"
    where = f"{index_of(plan).describe(nodes)}{' at the declared count' if may_grow else ''}"
    for member, count in asking:
        if count > member.match.room and not member.demand.devices.shared:
            text = f"starts only with {count} pods of {member.demand} each, but there is room for {member.match.room}"
            yield Obstacle(Cause.GANG, at.at, f"{text} on {where}", fix, certain=not may_grow)
    for resource, amount in needed.items():
        has = sum(
            one.offers[resource].amount * one.sample.count * (one.nodes & nodes).bit_count()
            for one in supplies_of(plan)
            if one.offers and resource in one.offers
        )
        if amount > has:
            text = f"starts only with {amount} {resource} for its whole gang, but there are {has} on {where}"
            yield Obstacle(Cause.GANG, at.at, text, fix, certain=not may_grow)


def _replicas(member: Member) -> Iterator[Obstacle]:
    workload, demand, match = member
    known = match.nodes and not match.unknown and not demand.devices.shared
    if workload.owner.kind in _LONG_RUNNING and known and workload.replicas > match.room and not match.may_grow:
        text = f"has {workload.replicas} replicas of {demand} each, but the nodes that fit have room for {match.room}"
        at = workload.holder.get("replicas").at
        yield Obstacle(Cause.REPLICAS, at, text, "lower replicas, share the cards, or add nodes", certain=False)


@once_per_plan
def _queues(plan: Forecast) -> tuple[dict[str, KubeObject], set[str]]:
    """The queues by name, and the names of those that have children."""
    queues = {queue.name: queue for queue in plan.objects_of("Queue", _GROUP)}
    return queues, {"root", *(queue.get("spec", "parent").text for queue in queues.values())}


def _queue(plan: Forecast, workload: Workload, needed: Counter[str]) -> Iterator[Obstacle]:
    (queues, parents), setting = _queues(plan), _queue_name(plan, workload)
    name = setting.text or "default"
    if name in parents:
        text = f"names the queue {name!r}, but only a queue with no children takes jobs"
        yield Obstacle(Cause.QUEUE, setting.at, text, "name a leaf queue", certain=bool(workload.volcano_job))
    elif name not in queues and name != "default":
        names = ["default", *list(queues)[:50]]
        if (plan.cluster.complete and _volcano_names(plan)) or (queues and closest(name, names)):
            text = f"names the queue {name!r}, which does not exist"
            yield Obstacle(Cause.QUEUE, setting.at, text, suggest(name, names), certain=plan.cluster.complete)
    for _ in range(_DEEPEST_QUEUE):
        if (queue := queues.get(name)) is None:
            return
        for resource, amount in needed.items():
            ceiling = queue.get("spec", "capability", resource)
            if ceiling.given and amount > whole_units(resource, ceiling.value):
                text = f"needs {amount} {resource} at once, but the capability of {queue.title} is {ceiling.text}"
                yield Obstacle(Cause.QUEUE, setting.at, text, "ask for less, raise the capability, or change queue")
                return
        name = queue.get("spec", "parent").text
