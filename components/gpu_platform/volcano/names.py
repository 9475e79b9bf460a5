"""Names that Volcano defines, and the release that brought each."""

QUEUE_GROUP = "scheduling.volcano.sh"
QUEUE_API = f"{QUEUE_GROUP}/v1beta1"
ROOT_QUEUE = "root"
DEFAULT_QUEUE = "default"
VGPU_MEMORY = "volcano.sh/vgpu-memory"
DEVICE_CLASS_PREFIX = "deviceclass/"  # A queue's limit on DRA devices.

VGPU_SWITCH = "deviceshare.VGPUEnable"
SHARING_SWITCH = "deviceshare.GPUSharingEnable"
NUMBER_SWITCH = "deviceshare.GPUNumberEnable"
DRA_SWITCH = "predicate.DynamicResourceAllocationEnable"
DRA_GATE = "DynamicResourceAllocation"

NEWEST_KNOWN = "1.15"
ACTIONS = {
    **dict.fromkeys(("enqueue", "allocate", "backfill", "preempt", "reclaim", "shuffle"), "1.0"),
    **dict.fromkeys(("gangpreempt", "gangreclaim"), "1.15"),
}
# In the order in which we write them: within a tier, an earlier plugin's opinion wins.
PLUGINS = {
    **dict.fromkeys(("priority", "gang", "conformance", "sla", "cdp", "pdb"), "1.0"),
    **dict.fromkeys(("overcommit", "resourcequota", "drf"), "1.0"),
    "deviceshare": "1.9",
    **dict.fromkeys(("predicates", "proportion"), "1.0"),
    "capacity": "1.9",
    **dict.fromkeys(("nodeorder", "binpack"), "1.0"),
    "resource-strategy-fit": "1.13",
    "network-topology-aware": "1.12",
    **dict.fromkeys(("task-topology", "numa-aware", "nodegroup", "tdm", "usage", "rescheduling", "extender"), "1.0"),
}
