"""A service account with cluster-wide rights."""

from collections.abc import Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.objects import kube_object
from gpu_platform.core.source import Source
from gpu_platform.core.tree import Values

RBAC_GROUP = "rbac.authorization.k8s.io"


class ClusterAccess(NamedTuple):
    account: KubeObject
    role: KubeObject
    binding: KubeObject


def allow(group: str, resources: Sequence[str], verbs: Sequence[str]) -> Values:
    return {"apiGroups": [group], "resources": list(resources), "verbs": list(verbs)}


def cluster_access(
    name: str, namespace: str, rules: Sequence[Values], *, at: Source, binding_name: str | None = None
) -> ClusterAccess:
    return ClusterAccess(
        kube_object("v1", "ServiceAccount", name, at=at, namespace=namespace),
        kube_object(f"{RBAC_GROUP}/v1", "ClusterRole", name, at=at, rules=list(rules)),
        kube_object(
            f"{RBAC_GROUP}/v1",
            "ClusterRoleBinding",
            binding_name or name,
            at=at,
            roleRef={"apiGroup": RBAC_GROUP, "kind": "ClusterRole", "name": name},
            subjects=[{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
        ),
    )
