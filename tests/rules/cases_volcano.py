from tests.support import Case, node
from tests.volcano.samples import (
    FOUR_GPUS,
    USUAL,
    VGPU_ON,
    WITH_CAPACITY,
    queue,
    scheduler_config_map,
    thing,
    values,
    vgpu_stack,
    volcano_job,
    workload,
)

FINE = values(*USUAL)
VGPU_JOB = {"job.yaml": volcano_job({"volcano.sh/vgpu-number": 1})}
CLAIM_JOB = {"job.yaml": volcano_job({}, resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one"}])}
GANG_JOB = {"job.yaml": volcano_job({"cpu": 1}, replicas=4)}
OLD_CLUSTER = "cluster: {kubernetes: '1.33'}\nvolcano: {enabled: true}\n"
ADMISSION = {"name": "admission", "image": "volcanosh/vc-webhook-manager:v1.15.1"}
CERTIFICATE = [{"name": "certs", "secret": {"secretName": "volcano-admission-secret"}}]
WEBHOOK = workload("Deployment", "volcano-admission", ADMISSION, volumes=CERTIFICATE)
HOOK = thing("batch/v1", "Job", "init", spec={"template": {"spec": {"containers": [ADMISSION]}}})
HIERARCHY = {"name": "capacity", "enableHierarchy": True}


def switches(**arguments):
    return {"name": "deviceshare", "arguments": {f"deviceshare.{name}": value for name, value in arguments.items()}}


def queues(*objects):
    return {"queues.yaml": list(objects)}


def chain(length):
    return queues(*(queue(f"q{level}", f"q{level - 1}" if level else None) for level in range(length)))


def custom(text):
    return {"volcano.values.yaml": f"custom: {text}"}


def spec(text):
    return f"volcano: {{queues: {text}}}"


CASES = [
    Case("volcano-kubernetes-version", OLD_CLUSTER + "versions: {volcano: 1.15.1}", OLD_CLUSTER, "1.13.3"),
    Case(
        "volcano-kubernetes-version",
        bad={"volcano@1.14.4.values.yaml": "custom: {}", "nodes.yaml": node(kubeletVersion="v1.32.1")},
        good={
            "volcano@1.14.4.values.yaml": "custom: {scheduler_feature_gates: DynamicResourceAllocation=false}",
            "nodes.yaml": node(kubeletVersion="v1.32.1"),
        },
        says="schedule nothing",
    ),
    Case("volcano-unprotected", "volcano: {protect: false}", "volcano: {enabled: true}", "deletes every"),
    Case("volcano-certificate-missing", {"all.yaml": WEBHOOK}, {"all.yaml": [WEBHOOK, HOOK]}, "helm.v3.Release"),
    Case(
        "volcano-config-overwritten",
        bad=FINE | {"edit.yaml": scheduler_config_map(*USUAL, "sla")},
        good=FINE | {"edit.yaml": scheduler_config_map(*USUAL)},
        says="scheduler_config_override",
    ),
    Case("volcano-restart-needed", values(*USUAL, VGPU_ON), vgpu_stack(), "scheduler_podLabels"),
    Case(
        "volcano-leader-election",
        bad=custom("{scheduler_replicas: 2}"),
        good=custom("{scheduler_replicas: 2, leader_elect_enable: true}"),
        says="leader_elect_enable",
    ),
    Case("volcano-bundled-monitoring", custom("{metrics_enable: true}"), FINE, "30003"),
    Case("vgpu-without-volcano", vgpu_stack() + "volcano: {enabled: false}", vgpu_stack(), "volcano.enabled: true"),
    # The configuration file.
    Case("volcano-config-invalid", custom("{scheduler_config_override: {actions: allocate}}"), FINE, "not text"),
    Case("volcano-config-invalid", custom("{scheduler_config_override: 'tiers: ['}"), FINE, "cannot use"),
    Case("volcano-config-invalid", values(*USUAL, actions=["allocate"]), FINE, "one string"),
    Case("volcano-config-invalid", values(*USUAL, actions=""), FINE, "no actions"),
    Case("volcano-config-invalid", "volcano: {scheduler: {actions: [allocate, reclam]}}", FINE, "'reclaim'"),
    Case("volcano-plugin-unknown", "volcano: {scheduler: {plugins: {binpak: {}}}}", FINE, "'binpack'"),
    Case(
        "volcano-plugin-unknown",
        bad=values(*USUAL, "resource-strategy-fit", version="1.12.4"),
        good=values(*USUAL, "resource-strategy-fit", version="1.13.3"),
        says="1.13 or later",
    ),
    Case(
        "volcano-plugin-conflict",
        bad=vgpu_stack()
        + "volcano: {scheduler: {plugins: {deviceshare: {arguments: {deviceshare.GPUSharingEnable: true}}}}}",
        good=vgpu_stack(),
        says="remove deviceshare.GPUSharingEnable",
    ),
    Case(
        "volcano-plugin-conflict",
        bad={"config.yaml": scheduler_config_map(*USUAL, switches(VGPUEnable=True, GPUNumberEnable=True))},
        good={"config.yaml": scheduler_config_map(*USUAL, switches(VGPUEnable=True, GPUNumberEnable=False))},
        says="exit",
    ),
    Case("volcano-plugin-conflict", values(*USUAL, "capacity"), values(*WITH_CAPACITY), "proportion and capacity"),
    Case(
        "volcano-plugin-conflict",
        bad=values("predicates", "proportion", {"name": "drf", "enableHierarchy": True}),
        good=values("predicates", {"name": "drf", "enableHierarchy": True}),
        says="enableHierarchy",
    ),
    Case("volcano-argument-ignored", values(*USUAL, switches(VGPUEnable="true")), values(*USUAL, VGPU_ON), "quotes"),
    Case("volcano-argument-ignored", values(*USUAL, switches(VGPUEnabled=True)), FINE, "deviceshare.VGPUEnable:"),
    Case("volcano-argument-ignored", values(*USUAL, switches(SchedulePolicy="pack")), FINE, "binpack or spread"),
    Case("volcano-argument-ignored", values(*USUAL, switches(SchedulePolicy="spread")), FINE, "ScheduleWeight"),
    Case(
        "volcano-argument-ignored",
        bad=values({"name": "predicates", "arguments": {"predicate.VGPUEnable": True}}, version="1.9.0"),
        good=values({"name": "predicates", "arguments": {"predicate.VGPUEnable": True}}, version="1.8.2"),
        says="under the arguments of deviceshare",
    ),
    # What is needed of the scheduler.
    Case("volcano-plugin-missing", values("gang", VGPU_ON), values(*USUAL, VGPU_ON), "add predicates"),
    Case(
        "volcano-plugin-missing",
        bad={"config.yaml": scheduler_config_map("gang", VGPU_ON)},
        good={"config.yaml": scheduler_config_map(*USUAL, VGPU_ON)},
        says="no card allocated",
    ),
    Case("volcano-plugin-missing", custom("{}") | VGPU_JOB, values(*USUAL, VGPU_ON) | VGPU_JOB, "VGPUEnable: true"),
    Case(
        "volcano-plugin-missing",
        bad=vgpu_stack() + "volcano: {scheduler: {plugins: {deviceshare: {enabled: false}}}}",
        good=vgpu_stack(),
        says="add the plugin deviceshare",
    ),
    Case("volcano-plugin-missing", values("predicates") | GANG_JOB, FINE | GANG_JOB, "add gang"),
    Case("volcano-plugin-missing", values(*USUAL, actions="enqueue, backfill"), FINE, "add allocate"),
    Case("volcano-plugin-missing", values(*USUAL, version="1.13.3") | CLAIM_JOB, FINE | CLAIM_JOB, "feature_gates"),
    Case(
        "queue-field-ignored",
        bad=FINE | queues(queue("a", deserved=2)),
        good=values(*WITH_CAPACITY, actions="allocate, reclaim") | queues(queue("a", deserved=2)),
        says="capacity plugin",
    ),
    Case(
        "queue-field-ignored",
        bad=values(*WITH_CAPACITY) | chain(2),
        good=values("predicates", HIERARCHY) | chain(2),
        says="enableHierarchy",
    ),
    Case(
        "queue-field-ignored",
        bad=values("predicates") | queues(queue("a", capability=2)),
        good=FINE | queues(queue("a", capability=2)),
        says="neither",
    ),
    Case("queue-field-ignored", values(*WITH_CAPACITY) | queues(queue("a", deserved=2)), FINE, "add reclaim"),
    Case("queue-field-ignored", spec("{a: {weight: 3}, b: {deserved: {cpu: 1}}}"), spec("{a: {weight: 3}}"), "weight"),
    # Queues.
    Case(
        "queue-limits-invalid",
        bad=spec("{a: {guarantee: {nvidia.com/gpu: 2}, deserved: {nvidia.com/gpu: 1}}}"),
        good=spec("{a: {guarantee: {nvidia.com/gpu: 1}, deserved: {nvidia.com/gpu: 2}}}"),
        says="guarantee 2 nvidia.com/gpu, above its deserved",
    ),
    Case(
        "queue-limits-invalid",
        bad=spec("{a: {deserved: {memory: 1Ti}, capability: {memory: 1000Gi}}}"),
        good=spec("{a: {deserved: {memory: 1Ti}, capability: {memory: 1024Gi}}}"),
        says="1024Gi",
    ),
    Case("queue-limits-invalid", queues(queue("a", guarantee=4, capability=2)), queues(queue("a")), "capability"),
    Case(
        "queue-limits-invalid",
        bad=FINE | queues(queue("a", guarantee=1)),
        good=values(*USUAL, version="1.12.4") | queues(queue("a", guarantee=1)),
        says="add nvidia.com/gpu to deserved",
    ),
    Case(
        "queue-limits-invalid",
        bad=spec("{a: {deserved: {cpu: 1}, capability: {memory: 1Gi}}}") + "\ncluster: {kubernetes: '1.33'}",
        good=spec("{a: {deserved: {cpu: 1}, capability: {memory: 1Gi}}}"),
        says="add cpu to capability",
    ),
    Case("queue-limits-invalid", queues(queue("a", weight=0)), queues(queue("a")), "turns into 1"),
    Case("queue-limits-invalid", queues(queue("a", weight=-1)), queues(queue("a")), "weight"),
    Case("queue-limits-invalid", queues(queue("a", capability=0.5)), queues(queue("a", capability="1")), "whole"),
    Case(
        "queue-parent-invalid", spec("{a: {parent: b}, b: {parent: a}}"), spec("{a: {parent: b}, b: {}}"), "a -> b -> a"
    ),
    Case("queue-parent-invalid", queues(queue("a", "a")), queues(queue("a", "elsewhere")), "cycle"),
    Case("queue-parent-invalid", spec("{a: {parent: teem}, team: {}}"), spec("{a: {parent: default}}"), "'team'"),
    Case("queue-parent-invalid", chain(6), chain(5), "allows 5"),
    # The verdicts of these two are those of Volcano 1.15.1's own webhook.
    Case(
        "queue-above-parent",
        bad=spec("{top: {}, a: {parent: top, deserved: {nvidia.com/gpu: 0}}}"),
        good=spec("{top: {}, a: {parent: top, deserved: {cpu: 0}}}"),
        says="it has none listed",
    ),
    Case(
        "queue-limits-invalid",
        bad=spec("{a: {guarantee: {cpu: 0}}}"),
        good=spec("{a: {guarantee: {cpu: 0}, deserved: {cpu: 0}}}"),
        says="add cpu to deserved",
    ),
    Case(
        "queue-above-parent",
        bad=queues(queue("top", deserved=3), queue("a", "top", deserved=2), queue("b", "top", deserved=2)),
        good=queues(queue("top", deserved=4), queue("a", "top", deserved=2), queue("b", "top", deserved=2)),
        says="deserved 4 nvidia.com/gpu in all",
    ),
    Case(
        "queue-above-parent",
        bad=queues(queue("top", capability=2), queue("middle", "top"), queue("a", "middle", capability=3)),
        good=queues(queue("top", capability=3), queue("middle", "top"), queue("a", "middle", capability=3)),
        says="ancestor top",
    ),
    Case(
        "queue-above-capacity",
        bad=queues(queue("a", guarantee=3), queue("b", guarantee=2), FOUR_GPUS),
        good=queues(queue("a", guarantee=3), queue("b", "a", guarantee=2), FOUR_GPUS),
        says="come to 5 nvidia.com/gpu, and the cluster has 4",
    ),
    Case(
        "queue-above-capacity",
        bad=vgpu_stack() + spec("{a: {deserved: {volcano.sh/vgpu-memory: 700Gi}}}"),
        good=vgpu_stack() + spec("{a: {deserved: {volcano.sh/vgpu-memory: 600Gi}}}"),
        says="59576 units",
    ),
    Case(
        "queue-above-capacity",
        bad=spec("{a: {capability: {nvidia.com/gpus: 1}}}"),
        good=spec("{a: {capability: {nvidia.com/gpu: 100}}}"),
        says="limits nothing",
    ),
    Case(
        "queue-above-capacity",
        bad=values("predicates", HIERARCHY, version="1.11.0") | queues(queue("a", capability=8), FOUR_GPUS),
        good=values("predicates", HIERARCHY) | queues(queue("a", capability=8), FOUR_GPUS),
        says="hierarchical",
    ),
]
