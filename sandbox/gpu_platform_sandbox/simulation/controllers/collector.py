"""The real garbage collector learns of a new CRD up to 30 seconds late. This does its work for those kinds at once."""

from gpu_platform_sandbox.data import dig
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.controllers.gpu_operator import OPERAND_KINDS, owner_uid


def reconcile(cluster: Cluster) -> None:
    policies = {policy["metadata"]["uid"] for policy in cluster.all(kinds.CLUSTER_POLICY)}
    for kind in OPERAND_KINDS:
        for obj in cluster.all(kind):
            if owner_uid(obj) not in (None, *policies) and "deletionTimestamp" not in obj["metadata"]:
                cluster.delete(kind, obj)
    for kind in kinds.CUSTOM:
        for obj in cluster.all(kind):
            if "foregroundDeletion" in (finalizers := dig(obj, "metadata", "finalizers", default=[])):
                rest = [name for name in finalizers if name != "foregroundDeletion"]
                cluster.patch(kind, obj, {"metadata": {"finalizers": rest}}, "garbage-collector", guarded=True)
