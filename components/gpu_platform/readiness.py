"""The wait for usable GPUs. Helm is done long before, and a ClusterPolicy is `ready` even with no GPU at all."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values, as_list, as_text, dig
from gpu_platform.dra.api import GROUP, served_versions
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform.review.observed import observed_offers

_LONGEST_PAUSE_SECONDS = 5


def advertised_now(cluster: LiveCluster) -> dict[str, dict[str, int]]:
    """The non-zero GPU resources and DRA devices of each node."""
    nodes = (node_from_object(body, Source(cluster.context)) for body in cluster.items("/api/v1/nodes"))
    found = {node.name: {offer.resource: offer.amount for offer in observed_offers(node)} for node in nodes}
    path = f"/apis/{GROUP}/{served_versions(cluster.version())[0]}/resourceslices"
    for name, devices in count_devices(cluster.items(path)).items():
        found.setdefault(name, {})[DRA_CLASS] = devices
    return found


def count_devices(slices: Iterable[Values]) -> Counter[str]:
    """The whole GPUs that ResourceSlices publish, by node."""
    devices: Counter[str] = Counter()
    for piece in (piece for piece in slices if dig(piece, "spec", "driver") == DRA_CLASS):
        for device in as_list(dig(piece, "spec", "devices")):
            if dig(device.get("basic", device), "attributes", "type", "string") == "gpu":
                devices[dig(piece, "spec", "nodeName")] += 1
    return devices


def still_missing(plan: Forecast, cluster: LiveCluster) -> list[str]:
    """One line for each thing that is not yet as predicted. Autoscaled groups are not waited for."""
    fault = policy_fault(plan, next(cluster.items("/apis/nvidia.com/v1/clusterpolicies"), None))
    rolling = [*_operands_behind(plan, cluster.items("/apis/apps/v1/daemonsets"))] if operators(plan) else []
    return [*_nodes_short(plan, advertised_now(cluster)), *rolling, *([fault] if fault else [])]


def _operands_behind(plan: Forecast, daemon_sets: Iterable[Values]) -> Iterator[str]:
    """Just after an upgrade, the counts and the ClusterPolicy's `ready` are still those from before it."""
    pinned = [driver.version.text for driver in plan.daemons_of(Program.DRIVER) if driver.version.given]
    for found in daemon_sets:
        if dig(found, "metadata", "ownerReferences", 0, "kind") != "ClusterPolicy":
            continue
        name, status = found["metadata"]["name"], found["status"]
        image = as_text(dig(found, "spec", "template", "spec", "containers", 0, "image"))
        done = min(status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0))
        if name.startswith("nvidia-driver-daemonset") and pinned and pinned[0] not in image:
            yield f"the operator has not yet taken up driver {pinned[0]}"
        elif status.get("observedGeneration") != found["metadata"]["generation"]:
            yield f"{name} has not yet begun to roll out"
        elif done < status["desiredNumberScheduled"]:
            yield f"{name} is up to date and ready on {done} of {status['desiredNumberScheduled']} nodes"


def _nodes_short(plan: Forecast, advertised: dict[str, dict[str, int]]) -> Iterator[str]:
    for node in (node for node in plan.nodes if not node.autoscaled):
        expected = {offer.resource: offer.amount for offer in plan.offers_on(node) if offer.amount}
        actual = advertised.get(node.name, {})
        for resource, amount in expected.items():
            if actual.get(resource, 0) != amount:
                yield f"node {node.name} advertises {actual.get(resource, 0)} {resource}, not {amount}"


def policy_fault(plan: Forecast, policy: Values | None) -> str | None:
    if not any(operator.settings["clusterPolicy.deployCR"] for operator in operators(plan)):
        return None
    status = dig(policy, "status")
    conditions = [one for one in as_list(dig(status, "conditions")) if one.get("status") == "True"]
    reasons = [one.get("reason") for one in conditions]
    needs_gpus = any(node.has_nvidia_gpu and not node.autoscaled for node in plan.nodes)
    if dig(status, "state") != "ready" or (needs_gpus and "Reconciled" not in reasons):
        said = "; ".join(str(one.get("message") or one.get("reason")) for one in conditions)
        return f"the ClusterPolicy is not reconciled: {said or 'it has no status yet'}"
    return None


async def wait_for_gpus(
    plan: Forecast, cluster: LiveCluster, timeout: float, progress: Callable[[str], None]
) -> list[str]:
    """What is still missing when the time is up; empty on success."""
    deadline, pause, reported = time.monotonic() + timeout, 0.2, ""
    while True:
        try:
            missing = await asyncio.to_thread(still_missing, plan, cluster)
        except ClusterError as error:
            # Installing the toolkit restarts k3s and RKE2, and the API server with them.
            missing = [str(error)]
        if not missing or time.monotonic() >= deadline:
            return missing
        summary = f"waiting: {missing[0]}" + (f" (and {len(missing) - 1} more)" if len(missing) > 1 else "")
        if summary != reported:
            progress(reported := summary)
        await asyncio.sleep(pause := min(pause * 1.3, _LONGEST_PAUSE_SECONDS))
