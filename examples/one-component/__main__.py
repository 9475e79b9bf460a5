"""Volcano and one queue, on this program's own provider, with nothing else of the platform."""

import pulumi
import pulumi_kubernetes

from gpu_platform import Site, SiteSpec
from gpu_platform.core.spec import ClusterSpec
from gpu_platform.volcano.desired import plan_volcano
from gpu_platform.volcano.resource import Volcano
from gpu_platform.volcano.spec import QueueSpec, VolcanoSpec

context = pulumi.Config().require("context")
provider = pulumi_kubernetes.Provider("cluster", context=context)

site = Site(SiteSpec(cluster=ClusterSpec(context=context, kubernetes="1.34")))
plan = plan_volcano(VolcanoSpec(enabled=True, queues={"research": QueueSpec(weight=2)}), site)
assert plan is not None  # It is None only when Volcano is off.

volcano = Volcano("batch", plan, pulumi.ResourceOptions(providers=[provider]))
pulumi.export("queues", list(volcano.queues))
