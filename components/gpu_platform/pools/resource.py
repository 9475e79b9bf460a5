from collections.abc import Mapping

import pulumi

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.nodes import Node
from gpu_platform.core.resource import Component
from gpu_platform.core.tree import Values
from gpu_platform.pools.desired import PoolPlan

# Under Pulumi's random manager names, a patch that was killed halfway would hold on to our labels for good.
_FIXED_MANAGER = {"annotations": {"pulumi.com/patchFieldManager": "gpu-platform"}}


class NodePools(Component):
    """Labels each named node. The caller checks that the nodes exist, since a patch would create a missing one."""

    def __init__(self, name: str, pools: Mapping[str, PoolPlan], opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("NodePools", name, None, opts)
        for pool in pools.values():
            # Named after the node alone, so that moving it to another pool is an update.
            for node in (node for node in pool.nodes if not node.autoscaled):
                self.apply(f"labels-{node.name}", _label_patch(node, {"labels": pool.labels, **_FIXED_MANAGER}))
                if pool.kept_labels:
                    self.apply(
                        f"kept-labels-{node.name}", _label_patch(node, {"labels": pool.kept_labels}, retained=True)
                    )
        self.register_outputs({})


def _label_patch(node: Node, metadata: Values, *, retained: bool = False) -> KubeObject:
    body = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name, **metadata}}
    return KubeObject(body, node.source, patch=True, retained=retained)
