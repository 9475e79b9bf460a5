"""All that decides which nodes can take a pod. Workloads with an equal Demand are judged once."""

from typing import NamedTuple

from gpu_platform.core.forecast import DRA_CLASS, Forecast
from gpu_platform.core.placement import Placement, Requirement, Toleration
from gpu_platform.core.tree import as_int, as_text, dig
from gpu_platform.review.fit.claims import DeviceNeed, devices_of
from gpu_platform.review.fit.node_index import NAME_FIELD
from gpu_platform.review.fit.requests import Requests, requests_of
from gpu_platform.review.fit.workloads import Workload

CGPU_CARDS_LABEL = "aliyun.com/gpu-count"


class Demand(NamedTuple):
    requests: Requests
    devices: DeviceNeed
    placement: Placement
    cgpu_cards: int  # Over how many cards ACK spreads the memory that the pod asks for.

    @property
    def amounts(self) -> dict[str, int]:
        return dict(self.requests.total) | ({DRA_CLASS: self.devices.cards} if self.devices.cards else {})

    def __str__(self) -> str:
        return " and ".join(f"{amount} {resource}" for resource, amount in self.amounts.items())


def demand_of(plan: Forecast, workload: Workload) -> Demand:
    cards = as_int(dig(workload.template.value, "metadata", "labels", CGPU_CARDS_LABEL)) or 1
    return Demand(requests_of(workload), devices_of(plan, workload), _placement(plan, workload), cards)


def _placement(plan: Forecast, workload: Workload) -> Placement:
    pod = workload.spec
    selector, terms, tolerations = Placement.of(pod)
    if runtime_class := plan.find("RuntimeClass", as_text(pod.get("runtimeClassName"))):
        added = Placement.of(runtime_class.get("scheduling").value)
        selector, tolerations = selector + added.selector, tolerations + added.tolerations
    if node_name := as_text(pod.get("nodeName")):
        # Such a pod skips the scheduler, and the kubelet minds only NoExecute.
        selector += (Requirement(NAME_FIELD, "In", (node_name,)),)
        tolerations += (Toleration(operator="Exists", effect="NoSchedule"),)
    return Placement(selector, terms, tolerations)
