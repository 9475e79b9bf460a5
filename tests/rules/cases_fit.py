from tests.fit.samples import (
    GPU,
    ONE_CARD,
    beside,
    card_with,
    claimant,
    configured,
    container,
    deployment,
    manifest,
    pod,
    template,
    volcano_job,
)
from tests.support import Case, node

WHOLE = ""
SLICED = "pools: {main: {gpu: A10, nodes: [a], sharing: {mode: time-slicing, replicas: 4}}}"
RENAMED = SLICED.replace("replicas: 4", "replicas: 4, rename: true")
TAINTED = "pools: {main: {gpu: T4, nodes: [a], taints: ['team=ml:NoSchedule']}}"
VOLCANO = "volcano: {enabled: true}\n"
VGPU = VOLCANO + "pools: {main: {gpu: A10, gpusPerNode: 2, nodes: [a], sharing: {mode: vgpu}}}"
DRA = "pools: {main: {gpu: A10, gpusPerNode: 2, nodes: [a], sharing: {mode: dra}}}\n"
SPARK = "profile: dgx-spark\npools: {s: {gpu: GB10, nodes: [s]}}"
SPARK_DRA = SPARK.replace("[s]", "[s], sharing: {mode: dra}")
NUMBER, MEMORY = "volcano.sh/vgpu-number", "volcano.sh/vgpu-memory"
PRODUCT = "nvidia.com/gpu.product"
SMALL_QUEUE = manifest("scheduling.volcano.sh/v1beta1/Queue", "small", capability={GPU: "1"})
CAPACITY = "device.capacity['gpu.nvidia.com']"


def case(rule, spec, bad, good, says, also=()):
    return Case(rule, beside(spec, *also, bad), beside(spec, *also, good), says)


def asking(**resources):
    return pod(containers=[{"name": "main", "image": "app", "resources": resources}])


def vgpu(limits):
    return pod(limits, schedulerName="volcano")


def running(image):
    return pod(containers=[container({GPU: 1}, image)])


def quota(key, amount=1):
    return manifest("v1/ResourceQuota", hard={key: amount})


def memory_of(least, guard=""):
    return card_with(
        selectors=[{"cel": {"expression": f"{guard}{CAPACITY}.memory.compareTo(quantity('{least}')) >= 0"}}]
    )


CASES = [
    case("gpu-quantity-invalid", WHOLE, pod({GPU: "500m"}), pod({GPU: "1000m"}), "whole number"),
    case("gpu-quantity-invalid", VGPU, vgpu({NUMBER: 1, MEMORY: "4Gi"}), vgpu({NUMBER: 1, MEMORY: 4096}), "not bytes"),
    case("gpu-request-without-limit", WHOLE, asking(requests={GPU: 1}), pod(), "no limit"),
    case(
        "gpu-request-without-limit",
        WHOLE,
        asking(requests={GPU: 1}, limits={GPU: 2}),
        asking(requests={GPU: 2}, limits={GPU: "2"}),
        "a limit of 2",
    ),
    case("gpu-request-without-limit", WHOLE, asking(**{GPU: 1}), pod(), "directly under resources"),
    case("gpu-resource-not-advertised", RENAMED, pod(), pod({f"{GPU}.shared": 1}), "ask for nvidia.com/gpu.shared"),
    case("gpu-resource-not-advertised", WHOLE, pod({"gpu": 1}), pod(), "write nvidia.com/gpu"),
    case("gpu-resource-not-advertised", DRA, pod(), claimant(), "ResourceClaim", also=[template()]),
    case("shared-gpu-request-above-one", SLICED, pod({GPU: 2}), pod(), "failRequestsGreaterThanOne"),
    case("pod-larger-than-any-node", WHOLE, pod({GPU: 3}), pod({GPU: 2}), "2 per node"),
    case("pod-larger-than-any-node", SPARK, pod({GPU: 1, "memory": "128Gi"}), pod({GPU: 1, "memory": "64Gi"}), "128Gi"),
    case("vgpu-request-above-cards", VGPU, vgpu({NUMBER: 3}), vgpu({NUMBER: 2}), "2 physical cards"),
    case("vgpu-request-above-cards", VGPU, vgpu({NUMBER: 1, MEMORY: 30000}), vgpu({NUMBER: 2, MEMORY: 15000}), "23028"),
    case(
        "workload-selects-no-node",
        SLICED,
        pod(nodeSelector={PRODUCT: "NVIDIA-A10"}),
        pod(nodeSelector={PRODUCT: "NVIDIA-A10-SHARED"}),
        "select NVIDIA-A10-SHARED",
    ),
    case("workload-taint-not-tolerated", TAINTED, pod(), pod(tolerations=[{"key": "team", "value": "ml"}]), "team=ml"),
    case("replicas-above-capacity", WHOLE, deployment(3, pod()), deployment(2, pod()), "room for 2"),
    case("gang-above-capacity", VOLCANO, volcano_job((3, 1)), volcano_job((3, 1), minAvailable=2), "room for 2"),
    case("gang-above-capacity", VOLCANO, volcano_job((1, 1), (1, 2)), volcano_job((1, 0), (1, 2)), "3 nvidia.com/gpu"),
    case("workload-scheduler-wrong", WHOLE, pod(schedulerName="volcano"), pod(), "not installed"),
    case("workload-scheduler-wrong", VGPU, pod({NUMBER: 1}), vgpu({NUMBER: 1}), "schedulerName: volcano"),
    case("workload-scheduler-wrong", VOLCANO, pod(schedulerName="volcano-scheduler"), vgpu({GPU: 1}), "no event"),
    case(
        "workload-queue-refuses",
        VOLCANO,
        volcano_job((1, 1), queue="smal"),
        volcano_job((1, 1), queue="small"),
        "did you mean 'small'",
        also=[SMALL_QUEUE],
    ),
    case(
        "workload-queue-refuses",
        VOLCANO,
        volcano_job((2, 1), queue="small"),
        volcano_job((2, 1)),
        "capability",
        also=[SMALL_QUEUE],
    ),
    case("workload-above-quota", WHOLE, pod({GPU: 2}), pod(), "allows", also=[quota(f"requests.{GPU}")]),
    case("quota-misses-gpus", RENAMED, quota(f"requests.{GPU}"), quota(f"requests.{GPU}.shared"), "not counted"),
    case("quota-misses-gpus", WHOLE, quota(f"limits.{GPU}"), quota(f"requests.{GPU}"), "only as requests."),
    case(
        "workload-runtime-class",
        "values: {gpu-operator: {cdi: {nriPluginEnabled: true}}}",
        pod(runtimeClassName="nvidia"),
        pod(),
        "nriPluginEnabled",
    ),
    case(
        "image-unsuited-to-card",
        SPARK,
        running("nvcr.io/nvidia/pytorch:24.01-py3"),
        running("nvcr.io/nvidia/pytorch:25.09-py3"),
        "25.01",
    ),
    case(
        "image-unsuited-to-card",
        SPARK,
        running("nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda10.2"),
        running("nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda12.5.0"),
        "arm64",
    ),
    case(
        "image-unsuited-to-card",
        WHOLE,
        running("nvidia/cuda:12.0-base-ubuntu22.04"),
        running("nvidia/cuda:12.0.1-base-ubuntu22.04"),
        "three numbers",
    ),
    case("dra-claim-reference", DRA, claimant(namespace="team"), claimant(), "namespace default", also=[template()]),
    case("dra-claim-shape", DRA, template({"name": "gpu", **ONE_CARD["exactly"]}), template(), "under `exactly`"),
    case("dra-claim-shape", DRA, card_with(count=2, allocationMode="All"), card_with(allocationMode="All"), "count"),
    case("dra-object-api-version", DRA, template(version="v1beta2"), template(), "by default"),
    case("dra-object-api-version", DRA, manifest("resource.k8s.io/v1alpha2/ResourceClass"), template(), "first design"),
    case(
        "dra-claim-config",
        DRA + "values: {dra-driver-nvidia-gpu: {featureGates: {MPSSupport: true}}}",
        configured({"strategy": "mps"}),
        configured({"strategy": "MPS"}),
        "did you mean 'MPS'",
    ),
    Case("dra-device-class-absent", beside(WHOLE, template()), beside(DRA, template()), "mode: dra"),
    case("dra-feature-gate-off", DRA, configured({"strategy": "MPS"}), template(), "featureGates.MPSSupport: true"),
    case("dra-selector-matches-nothing", DRA, memory_of("40Gi"), memory_of("20Gi"), "23028Mi", also=[claimant()]),
    case(
        "dra-selector-matches-nothing",
        SPARK_DRA,
        memory_of("1Gi"),
        memory_of("1Gi", f"!('memory' in {CAPACITY}) || "),
        "no such key: memory",
        also=[claimant()],
    ),
    Case(
        "workload-fits",
        {"nodes.yaml": node(allocatable={GPU: "2"}), "pod.yaml": pod()},
        {"pod.yaml": pod()},
        "Pod/x fits node gpu-1",
    ),
]
