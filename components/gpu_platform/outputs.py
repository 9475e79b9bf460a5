"""What a stack tells its users: how much there is, how to ask for it, and how to label an autoscaled group."""

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import POOL_LABEL, Node
from gpu_platform.core.tree import Values
from gpu_platform.desired import Stack


def stack_outputs(stack: Stack, forecast: Forecast) -> Values:
    one_node_each = {node.pool: node for node in forecast.nodes}
    return {
        "capacity": forecast.capacity(),
        "usage": {name: pod_usage(stack, forecast, one_node_each[name]) for name in stack.pools},
        "nodeGroupLabels": group_labels(stack),
        **({"dashboard": stack.features.dashboard.command} if stack.features.dashboard else {}),
    }


def group_labels(stack: Stack) -> dict[str, dict[str, str]]:
    """The labels that each autoscaled group must give its nodes, since we never patch those."""
    return {
        name: {**pool.spec.selector, **pool.labels, **pool.kept_labels}
        for name, pool in stack.pools.items()
        if not pool.spec.nodes
    }


def pod_usage(stack: Stack, forecast: Forecast, node: Node) -> Values:
    """What a pod sets to get a GPU of this node's pool."""
    offers = forecast.offers_on(node)
    modes = {offer.mode for offer in offers}
    usage = {
        "resource": offers[0].resource if offers else None,
        "resources": [offer.resource for offer in offers],
        "nodeSelector": {POOL_LABEL: node.pool},
        "tolerations": [taint.toleration() for taint in node.taints],
        "resourceClaimTemplateName": stack.spec.dra.claim_template if "dra" in modes else None,
        "schedulerName": "volcano" if "vgpu" in modes else None,
        "memoryUnitMiB": next((offer.unit_mib for offer in offers if offer.unit_mib), None),
        "note": " ".join(offer.note for offer in offers if offer.note),
    }
    return {key: value for key, value in usage.items() if value}
