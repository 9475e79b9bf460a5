"""A stack beside a reading of its cluster, with what several checks need worked out once."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from gpu_platform.core.blueprint import KubeObject, Release, group_by
from gpu_platform.core.forecast import Capacity, Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.placement import matches_selector
from gpu_platform.core.tree import as_list, as_text, dig
from gpu_platform.desired import Stack
from gpu_platform.review.forecast import predict
from gpu_platform_cli.drift.causes import is_ready
from gpu_platform_cli.running.helm import Install, helm_owner
from gpu_platform_cli.running.membership import members_of
from gpu_platform_cli.running.observation import Observation, images_of


def _node_of(pod: KubeObject) -> str | None:
    """A DaemonSet's pod that is not yet placed names its node in its affinity."""
    required = dig(pod.body, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    meant_for = dig(required, "nodeSelectorTerms", 0, "matchFields", 0, "values", 0)
    return as_text(dig(pod.body, "spec", "nodeName") or meant_for) or None


@dataclass(frozen=True, eq=False)
class Comparison:
    stack: Stack
    stack_name: str
    seen: Observation

    @property
    def up(self) -> str:
        """Without the refresh, Pulumi compares with its state and sees nothing to do."""
        return f"pulumi up --refresh -s {shlex.quote(self.stack_name)}"

    @cached_property
    def promised(self) -> Forecast:
        return predict(self.stack.blueprint)

    @cached_property
    def members(self) -> list[tuple[Node, Node]]:
        """Each live node of a pool, with its planned one."""
        return list(members_of(self.stack, self.seen))

    @cached_property
    def installed(self) -> list[tuple[Release, Install]]:
        pairs = ((release, self.seen.install_of(release)) for release in self.stack.blueprint.releases)
        return [(release, install) for release, install in pairs if install and install.status != "uninstalled"]

    @cached_property
    def workloads(self) -> list[KubeObject]:
        """The platform's DaemonSets and Deployments: the stack's, its releases', the operator's and the cloud's."""
        releases, planned = {install.title for _, install in self.installed}, self.stack.blueprint
        cloud_plugin = planned.cluster.owners.get("devicePlugin") == "cloud"

        def is_ours(found: KubeObject) -> bool:
            owners = [owner.get("kind") for owner in as_list(dig(found.body, "metadata", "ownerReferences"))]
            return bool(
                helm_owner(found) in releases
                or planned.find(found.kind, found.name, found.namespace)
                or {"ClusterPolicy", "NVIDIADriver", "GPUCluster"}.intersection(owners)
                or (cloud_plugin and "device-plugin" in " ".join(images_of(found)))
            )

        return list(filter(is_ours, (*self.seen.of("DaemonSet"), *self.seen.of("Deployment"))))

    @cached_property
    def failing_pods(self) -> dict[str | None, list[KubeObject]]:
        """By node. A pod that has ended, or is being replaced, is not failing."""
        homes = group_by(self.workloads, lambda found: found.namespace)
        failing = [
            pod
            for pod in self.seen.of("Pod")
            if not is_ready(pod)
            and dig(pod.body, "status", "phase") not in ("Succeeded", "Failed")
            and not dig(pod.body, "metadata", "deletionTimestamp")
            and any(
                matches_selector(dig(one.body, "spec", "selector"), pod.labels) for one in homes.get(pod.namespace, ())
            )
        ]
        return group_by(failing, _node_of)

    def capacity(self) -> Capacity:
        """As observed, by pool."""
        totals: Capacity = {name: {} for name in self.stack.pools}
        for live, planned in self.members:
            pool = totals[planned.pool or ""]
            for resource, amount in self.seen.advertised[live.name].items():
                pool[resource] = pool.get(resource, 0) + amount
        return totals
