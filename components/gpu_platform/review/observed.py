"""GPU resources as a node's status shows them."""

from gpu_platform.core.forecast import Offer
from gpu_platform.core.nodes import Node
from gpu_platform.core.quantity import parse_quantity

_MODES = {
    "nvidia.com/gpu": "whole",
    "nvidia.com/mig-": "mig",
    "volcano.sh/vgpu-": "vgpu",
    "aliyun.com/gpu": "cgpu",
    "amd.com/gpu": "whole",
}


def is_gpu_resource(resource: str) -> bool:
    return resource.startswith(tuple(_MODES))


def observed_offers(node: Node) -> tuple[Offer, ...]:
    """A resource that is gone stays in the status as "0", so zeros are left out."""
    amounts = {name: parse_quantity(text) for name, text in node.allocatable.items() if is_gpu_resource(name)}
    return tuple(_offer(node, name, int(amount)) for name, amount in amounts.items() if amount)


def _offer(node: Node, resource: str, amount: int) -> Offer:
    strategy = node.labels.get("nvidia.com/gpu.sharing-strategy", "none")
    if resource.startswith("nvidia.com/") and strategy != "none":
        return Offer(resource, amount, strategy)
    return Offer(resource, amount, next(mode for start, mode in _MODES.items() if resource.startswith(start)))
