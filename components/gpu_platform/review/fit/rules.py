"""Rules on workloads and claims. The judging is done once, in `verdicts`; each rule reports one cause."""

from collections.abc import Iterator

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.review.fit.obstacles import Cause
from gpu_platform.review.fit.quotas import quota_problems
from gpu_platform.review.fit.report import fit_notes, problems


@rule(Cause.QUANTITY.value, Severity.ERROR)
def quantities_are_whole(plan: Forecast) -> Iterator[Problem]:
    """Kubernetes counts a GPU resource in whole units, and the API server refuses a fraction. The memory resources of
    vGPU and cGPU count units of their own, not bytes.

    Fix: Ask for a whole number. For part of a card, share the card and ask for one share.
    """
    return problems(plan, Cause.QUANTITY)


@rule(Cause.LIMIT.value, Severity.ERROR)
def requests_equal_limits(plan: Forecast) -> Iterator[Problem]:
    """A GPU resource cannot be overcommitted, so the API server refuses a request that has no limit or differs from it.

    Fix: Set the resource under the container's `resources.limits` only.
    """
    return problems(plan, Cause.LIMIT)


@rule(Cause.RESOURCE.value, Severity.ERROR)
def resources_are_advertised(plan: Forecast) -> Iterator[Problem]:
    """A pod that asks for a name which no node advertises stays Pending. The name follows from how cards are shared:
    renamed slices, MIG profiles, vGPU, cGPU and DRA each have their own.

    Fix: Ask for the name that the nodes advertise, or change how they share their cards.
    """
    return problems(plan, Cause.RESOURCE)


@rule(Cause.SHARES.value, Severity.ERROR)
def one_share_per_container(plan: Forecast) -> Iterator[Problem]:
    """Under MPS, and under time-slicing with failRequestsGreaterThanOne, a pod whose container asks for several shares
    is placed and then fails with UnexpectedAdmissionError. Without that option the shares may all be one card.

    Fix: Ask for one share, or select nodes with whole cards.
    """
    return problems(plan, Cause.SHARES)


@rule(Cause.SIZE.value, Severity.ERROR)
def pods_fit_a_node(plan: Forecast) -> Iterator[Problem]:
    """A pod runs on one node. Its containers and sidecars add up, and its largest init container counts if that is
    more.

    Fix: Ask for less, or split the work over several pods.
    """
    return problems(plan, Cause.SIZE)


@rule(Cause.VGPU.value, Severity.ERROR)
def vgpus_fit_the_cards(plan: Forecast) -> Iterator[Problem]:
    """Each vGPU of a container comes from a different physical card, and its memory and cores must fit on that card,
    whatever totals the node advertises.

    Fix: Ask for no more vGPUs than a node has cards, and no more memory or cores than one card has.
    """
    return problems(plan, Cause.VGPU)


@rule(Cause.SELECTOR.value, Severity.ERROR)
def selectors_find_a_node(plan: Forecast) -> Iterator[Problem]:
    """A pod whose selector or required affinity matches no GPU node stays Pending. The product label gains -SHARED or
    -MIG-<profile> when cards are shared or cut, which breaks selectors written for whole cards.

    Fix: Select a label that the nodes carry, such as gpu-platform/pool.
    """
    return problems(plan, Cause.SELECTOR)


@rule(Cause.TAINT.value, Severity.ERROR)
def pods_tolerate_their_nodes(plan: Forecast) -> Iterator[Problem]:
    """Every node that could take the pod has a taint which the pod does not tolerate.

    Fix: Add the toleration to the pod.
    """
    return problems(plan, Cause.TAINT)


@rule(Cause.REPLICAS.value, Severity.WARNING)
def replicas_have_room(plan: Forecast) -> Iterator[Problem]:
    """The nodes that fit cannot hold all replicas even when they are empty, so some stay Pending.

    Fix: Lower the replicas, share the cards, or add nodes.
    """
    return problems(plan, Cause.REPLICAS)


@rule(Cause.GANG.value, Severity.ERROR)
def gangs_have_room(plan: Forecast) -> Iterator[Problem]:
    """Volcano starts none of a gang's pods until it can place them all. For an autoscaled pool this is a warning, since
    the pool may grow.

    Fix: Lower minAvailable or the GPUs per pod, or add nodes.
    """
    return problems(plan, Cause.GANG)


@rule(Cause.SCHEDULER.value, Severity.ERROR)
def schedulers_suit(plan: Forecast) -> Iterator[Problem]:
    """A pod for a scheduler that is not running stays Pending with no event. Only Volcano assigns vGPUs and minds
    queues, and only ACK's scheduler assigns cGPU memory.

    Fix: Set schedulerName to the scheduler that the resource needs, and install it.
    """
    return problems(plan, Cause.SCHEDULER)


@rule(Cause.QUEUE.value, Severity.ERROR)
def queues_admit(plan: Forecast) -> Iterator[Problem]:
    """Volcano runs a job only in a leaf queue that exists, and only within the capability of that queue and of those
    above it.

    Fix: Name another queue, raise its capability, or ask for less.
    """
    return problems(plan, Cause.QUEUE)


@rule(Cause.QUOTA.value, Severity.ERROR)
def quotas_admit(plan: Forecast) -> Iterator[Problem]:
    """The API server refuses a pod that alone needs more GPUs than its namespace's ResourceQuota allows.

    Fix: Ask for less, or raise the quota.
    """
    return problems(plan, Cause.QUOTA)


@rule(Cause.RUNTIME.value, Severity.ERROR)
def runtime_classes_suit(plan: Forecast) -> Iterator[Problem]:
    """A pod that names a RuntimeClass which does not exist is refused, and the operator creates none in NRI mode. Where
    the device plugin needs the class, a pod without it starts with no GPU.

    Fix: Remove runtimeClassName under NRI. Otherwise use the class that the plugin uses.
    """
    return problems(plan, Cause.RUNTIME)


@rule(Cause.IMAGE.value, Severity.WARNING)
def images_suit_the_cards(plan: Forecast) -> Iterator[Problem]:
    """An image from before a card's architecture has no kernels for it, an amd64 image does not start on GB10, and CUDA
    13 needs driver 580 and Turing or later. Only the image's name and tag are read.

    Fix: Use an image built for the card, the machine and the driver.
    """
    return problems(plan, Cause.IMAGE)


@rule(Cause.CLAIM_REFERENCE.value, Severity.ERROR)
def claims_are_found(plan: Forecast) -> Iterator[Problem]:
    """A pod waits for a claim or template that is not in its own namespace, and a container sees a claimed GPU only if
    it lists the claim.

    Fix: Create the template in the pod's namespace, and list the claim under the container's resources.
    """
    return problems(plan, Cause.CLAIM_REFERENCE)


@rule(Cause.CLAIM_SHAPE.value, Severity.ERROR)
def claims_have_their_versions_shape(plan: Forecast) -> Iterator[Problem]:
    """In resource.k8s.io/v1 and v1beta2 a request names its class under `exactly`, and in v1beta1 directly. The API
    server refuses the other layout and any unknown field.

    Fix: Write the claim in the layout of its apiVersion.
    """
    return problems(plan, Cause.CLAIM_SHAPE)


@rule(Cause.CLAIM_API.value, Severity.ERROR)
def claim_versions_are_served(plan: Forecast) -> Iterator[Problem]:
    """Kubernetes 1.32 serves resource.k8s.io/v1beta1, 1.33 adds v1beta2, and from 1.34 only v1 is on by default.
    ResourceClass and the other kinds of the first design are gone.

    Fix: Use the version that the cluster serves.
    """
    return problems(plan, Cause.CLAIM_API)


@rule(Cause.CLAIM_CONFIG.value, Severity.ERROR)
def claim_configs_are_readable(plan: Forecast) -> Iterator[Problem]:
    """The API server stores any opaque parameters. NVIDIA's driver decodes them strictly when the pod starts, and the
    pod then stays in ContainerCreating.

    Fix: Correct the kind, strategy or field.
    """
    return problems(plan, Cause.CLAIM_CONFIG)


@rule(Cause.DEVICE_CLASS.value, Severity.ERROR)
def device_classes_exist(plan: Forecast) -> Iterator[Problem]:
    """A claim for a DeviceClass that nothing installs is accepted, and its pods stay Pending. The driver's chart
    creates the GPU classes only with resources.gpus.enabled.

    Fix: Turn on the driver's GPU resources, or correct the name of the class.
    """
    return problems(plan, Cause.DEVICE_CLASS)


@rule(Cause.FEATURE_GATE.value, Severity.ERROR)
def feature_gates_are_on(plan: Forecast) -> Iterator[Problem]:
    """From 25.8 the DRA driver keeps time-slicing settings, MPS and passthrough behind feature gates that are off by
    default. A pod whose claim uses one never starts.

    Fix: Turn the gate on under featureGates in the driver's values.
    """
    return problems(plan, Cause.FEATURE_GATE)


@rule(Cause.DEVICE_SELECTOR.value, Severity.ERROR)
def device_selectors_match(plan: Forecast) -> Iterator[Problem]:
    """A claim's memory selector matches no card that is smaller. GB10 publishes no memory capacity at all, so there the
    expression fails.

    Fix: Lower or drop the selector, or first test that the capacity is there.
    """
    return problems(plan, Cause.DEVICE_SELECTOR)


@rule("quota-misses-gpus", Severity.WARNING)
def quotas_count_gpus(plan: Forecast) -> Iterator[Problem]:
    """A ResourceQuota counts a GPU resource only as `requests.<name>`, and only under the very name that pods ask for.
    Any other entry is accepted and limits nothing.

    Fix: Write `requests.` before each name that the nodes advertise.
    """
    for quota in plan.objects_of("ResourceQuota", ""):
        yield from quota_problems(plan, quota)


@rule("workload-fits", Severity.NOTE)
def where_workloads_fit(plan: Forecast) -> Iterator[Problem]:
    """These pools or nodes can take the workload's pod when nothing else is running on them.

    Fix: None is needed. A nodeSelector narrows the choice.
    """
    return fit_notes(plan)


RULES = (
    quantities_are_whole,
    requests_equal_limits,
    resources_are_advertised,
    one_share_per_container,
    pods_fit_a_node,
    vgpus_fit_the_cards,
    selectors_find_a_node,
    pods_tolerate_their_nodes,
    replicas_have_room,
    gangs_have_room,
    schedulers_suit,
    queues_admit,
    quotas_admit,
    runtime_classes_suit,
    images_suit_the_cards,
    claims_are_found,
    claims_have_their_versions_shape,
    claim_versions_are_served,
    claim_configs_are_readable,
    device_classes_exist,
    feature_gates_are_on,
    device_selectors_match,
    quotas_count_gpus,
    where_workloads_fit,
)
