"""What the workloads, the queues and the device plugins need of the scheduler, against what it has."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.pod_templates import VOLCANO_JOBS, PodTemplate, job_spec, pod_templates
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import older
from gpu_platform.volcano.effect import Queue, Scheduler, SchedulerConfig, configured, queues
from gpu_platform.volcano.names import (
    DEVICE_CLASS_PREFIX,
    DRA_GATE,
    DRA_SWITCH,
    NUMBER_SWITCH,
    QUEUE_GROUP,
    ROOT_QUEUE,
    SHARING_SWITCH,
    VGPU_SWITCH,
)

_SWITCH_FOR = {
    "volcano.sh/vgpu-": VGPU_SWITCH,
    "volcano.sh/gpu-memory": SHARING_SWITCH,
    "volcano.sh/gpu-number": NUMBER_SWITCH,
}
# A field of a Job, PodGroup or Queue, and the only plugin that reads it.
_READ_BY = {
    ("spec", "networkTopology"): "network-topology-aware",
    ("spec", "affinity", "nodeGroupAffinity"): "nodegroup",
    ("spec", "affinity", "nodeGroupAntiAffinity"): "nodegroup",
    ("spec", "priorityClassName"): "priority",
    ("metadata", "annotations", "sla-waiting-time"): "sla",
    ("metadata", "annotations", "volcano.sh/task-topology-affinity"): "task-topology",
    ("metadata", "annotations", "volcano.sh/task-topology-anti-affinity"): "task-topology",
}


@rule("volcano-plugin-missing", Severity.ERROR)
def scheduler_has_what_is_needed(plan: Forecast) -> Iterator[Problem]:
    """A scheduler configuration replaces the default whole, and what it leaves out is silently not done. A vGPU needs
    deviceshare to choose the card and predicates to allocate it; all-or-nothing starts need gang.

    Fix: Add the plugin, argument or action that the finding names.
    """
    for found, config in configured(plan):
        yield from _basics(found, config)
        yield from _device_switches(plan, found, config)
        yield from _claims(plan, found, config)
        yield from _fields_nobody_reads(plan, config)


def _basics(found: Scheduler, config: SchedulerConfig) -> Iterator[Problem]:
    if config.actions != ("",) and "allocate" not in config.actions:
        message = "the scheduler's actions lack allocate, so no pod that requests resources is placed"
        yield Problem(config.actions_at or config.text.at, message, "add allocate, after enqueue")
    if config.plugin("predicates"):
        return
    sharing = config.plugin("deviceshare")
    if sharing and any(config.switched_on(*found.device_switch(switch)) for switch in _SWITCH_FOR.values()):
        message = "deviceshare is on without the predicates plugin, so pods are bound with no card allocated to them"
        yield Problem(sharing.at, message, "add predicates to the tiers")
    else:
        message = "the scheduler has no predicates plugin, so it disregards node selectors, affinity and taints"
        yield Problem(config.text.at, message, "add predicates to the tiers", severity=Severity.WARNING)


def _device_switches(plan: Forecast, found: Scheduler, config: SchedulerConfig) -> Iterator[Problem]:
    users: dict[str, KubeObject | None] = {}
    for template in pod_templates(plan):
        for resource in _resources(template):
            for switch in (switch for start, switch in _SWITCH_FOR.items() if resource.startswith(start)):
                users.setdefault(switch, template.owner)
    if plan.daemons_of(Program.VGPU_PLUGIN):
        users.setdefault(VGPU_SWITCH, None)
    for switch, user in users.items():
        name, argument = found.device_switch(switch)
        if not config.switched_on(name, argument):
            plugin = config.plugin(name)
            who = f"{user.title} asks for a share of a card" if user else "the vGPU plugin is installed"
            yield Problem(
                plugin.at if plugin else config.text.at,
                f"{who}, but the scheduler does not have {argument}: true, so it assigns no card and the pod fails",
                f"{'give the plugin' if plugin else 'add the plugin'} {name} {'' if plugin else 'with '}"
                f"the argument {argument}: true, unquoted, and restart the scheduler",
                object=user,
                severity=None if user or config.text.given else Severity.WARNING,
            )


def _resources(template: PodTemplate) -> Iterator[str]:
    for container in template.containers:
        for section in ("limits", "requests"):
            yield from (name for name, _ in container.spec.get("resources", section).entries())


def _claims(plan: Forecast, found: Scheduler, config: SchedulerConfig) -> Iterator[Problem]:
    version, switch = found.version.text, config.argument("predicates", DRA_SWITCH)
    gates = found.option("scheduler_feature_gates", "feature-gates")
    missing = ["Volcano 1.12 or later"] if older(version, "1.12") else []
    if (switch is not None and switch.value is False) or (older(version, "1.15") and not switch):
        missing.append(f"the argument {DRA_SWITCH}: true on predicates")
    if gates is not None and older(version, "1.14") and f"{DRA_GATE}=true" not in gates.text:
        missing.append(f"{DRA_GATE}=true in {gates.key}")
    for template in pod_templates(plan) if missing else ():
        claims = template.pod.get("resourceClaims")
        if claims and (template.owner.group == VOLCANO_JOBS or template.pod.get("schedulerName").text in found.names):
            message = f"{template.owner.title} has resourceClaims, which this Volcano scheduler does not allocate"
            yield Problem(claims.at, message, f"it needs {' and '.join(missing)}", object=template.owner)


def _fields_nobody_reads(plan: Forecast, config: SchedulerConfig) -> Iterator[Problem]:
    for one in (one for one in plan.objects if one.group in (VOLCANO_JOBS, QUEUE_GROUP)):
        needs = [(one.get(*path), plugin, f"sets {path[-1]}") for path, plugin in _READ_BY.items() if one.get(*path)]
        if (size := _gang_size(one)) > 1:
            needs.append((one.get("spec"), "gang", f"needs {size} pods to start together"))
        for field, plugin, what in needs:
            if not config.plugin(plugin):
                message = f"{one.title} {what}, which has no effect without the scheduler's {plugin} plugin"
                yield Problem(field.at, message, f"add {plugin} to the tiers", object=one, severity=Severity.WARNING)


def _gang_size(found: KubeObject) -> int:
    spec = job_spec(found)
    stated = as_int(spec.get("minMember").value or spec.get("minAvailable").value)
    return stated or sum(as_int(task.get("replicas").value) or 0 for task in spec.get("tasks").elements())


@rule("queue-field-ignored", Severity.WARNING)
def queue_plugin_reads_the_queues(plan: Forecast) -> Iterator[Problem]:
    """`proportion` divides the cluster by weight, and knows nothing of deserved and parent. `capacity` reads those
    and not the weight, and takes lent resources back only with the reclaim action. With neither, no limit holds.

    Fix: Use the plugin that reads the fields, and the fields that the plugin reads.
    """
    for found, config in configured(plan):
        for queue in queues(plan).values():
            for field, cause, fix in _ignored_fields(queue, found, config):
                message = f"{field} of {queue.object.title} has no effect: {cause}"
                yield Problem(queue.object.get("spec", field).at, message, fix, object=queue.object)
        lends = any(queue.deserved and queue.deserved != queue.guarantee for queue in queues(plan).values())
        if lends and config.plugin("capacity") and not {"reclaim", "gangreclaim"} & set(config.actions):
            message = "without the reclaim action, a queue gets back what it has lent only when the borrowers finish"
            yield Problem(config.actions_at or config.text.at, message, "add reclaim", severity=Severity.NOTE)


def _ignored_fields(queue: Queue, found: Scheduler, config: SchedulerConfig) -> Iterator[tuple[str, str, str]]:
    capacity, proportion = config.plugin("capacity"), config.plugin("proportion")
    nested = queue.parent not in (ROOT_QUEUE, "")
    weighted = (as_int(queue.object.get("spec", "weight").value) or 1) > 1
    if capacity:
        if nested and capacity.entry.get("enableHierarchy").value is not True:
            yield "parent", "the capacity plugin has no enableHierarchy", "set enableHierarchy: true on it"
        if weighted and not proportion and not queue.deserved:
            yield "weight", "the capacity plugin does not read it", "state the queue's share under `deserved`"
    elif proportion:
        fix = "use the capacity plugin in place of proportion, and add the reclaim action"
        # The webhook demands `deserved` beside a guarantee, which proportion does read.
        if queue.deserved and queue.deserved != queue.guarantee:
            yield "deserved", "the proportion plugin divides by weight alone", fix
        if nested:
            yield "parent", "the proportion plugin knows no hierarchy", f"{fix}; set enableHierarchy: true on capacity"
    else:
        used = [field for field in ("capability", "deserved", "guarantee") if queue.limit(field)]
        for field in (used + ["weight"] * weighted)[:1]:
            yield field, "the scheduler has neither proportion nor capacity", "add one of these plugins to the tiers"
    limits_devices = any(name.startswith(DEVICE_CLASS_PREFIX) for name in queue.capability)
    if limits_devices and (not capacity or older(found.version.text, "1.15")):
        yield "capability", "only capacity in Volcano 1.15 or later counts DRA devices", "use that plugin and version"


RULES = (scheduler_has_what_is_needed, queue_plugin_reads_the_queues)
