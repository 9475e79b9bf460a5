"""The kinds of difference between a stack and its running cluster, which `verify` reports."""

from gpu_platform.core.rules import RuleInfo, Severity

CAPACITY_DIFFERS = RuleInfo(
    "node-capacity-differs",
    Severity.ERROR,
    "A node advertises other GPU resources or DRA devices than the stack predicts for it.",
    "Follow the cause that the finding names: a label, a failing pod, a lost card or an edit made by hand.",
)
LABELS_DIFFER = RuleInfo(
    "node-labels-differ",
    Severity.ERROR,
    "A node's labels choose its sharing mode and which plugin runs on it, so without them it is shared in another way.",
    "Run `pulumi up --refresh`. For an autoscaled pool, set the nodeGroupLabels output on its node group.",
)
CARD_DIFFERS = RuleInfo(
    "node-card-differs",
    Severity.ERROR,
    "Driver, MIG layouts and memory limits are derived from the declared card, and the node has another.",
    "Correct the pool's `gpu`, or move the node to a pool of its own.",
)
NODE_UNAVAILABLE = RuleInfo(
    "node-unavailable",
    Severity.ERROR,
    "A node that is not ready still lists its GPUs, but runs no pod. A cordoned node is a warning.",
    "Bring the kubelet back, or uncordon the node.",
)
NODE_IN_NO_POOL = RuleInfo(
    "node-in-no-pool",
    Severity.ERROR,
    "A node has GPUs, or our labels, and no pool lists it, so nothing says how it is shared.",
    "Add it to a pool, or waive this rule with `object: Node/NAME`.",
)
POOL_SIZE_DIFFERS = RuleInfo(
    "pool-size-differs",
    Severity.WARNING,
    "An autoscaled group has another number of nodes than its `count`, from which capacity is predicted.",
    "Nothing, if the group has only scaled. Otherwise correct `count` or `selector`.",
)
RELEASE_MISSING = RuleInfo(
    "release-missing",
    Severity.ERROR,
    "Helm has no record of a release that the stack installs.",
    "Run `pulumi up --refresh`. If it is installed under another name, give that name under `releases`.",
)
RELEASE_UNFINISHED = RuleInfo(
    "release-unfinished",
    Severity.ERROR,
    "The last install or upgrade of a release failed, was interrupted, or is still running.",
    "Run `pulumi up` again. After an interruption, run `gpu-platform recover` first.",
)
RELEASE_DIFFERS = RuleInfo(
    "release-differs",
    Severity.ERROR,
    "A release has another chart version or other values than the stack gives it.",
    "Run `pulumi up --refresh`, or write the change into the stack file.",
)
OBJECT_MISSING = RuleInfo(
    "object-missing",
    Severity.ERROR,
    "An object of the stack, or of one of its releases, is not in the cluster.",
    "Run `pulumi up --refresh`. Pulumi does not look inside a release: apply `helm get manifest` again.",
)
OBJECT_DIFFERS = RuleInfo(
    "object-differs",
    Severity.ERROR,
    "An object of the stack or of one of its releases, such as the ClusterPolicy, was edited in the cluster.",
    "Write the change into the stack file, or undo it with the command that the finding gives.",
)
POLICY_NOT_READY = RuleInfo(
    "cluster-policy-not-ready",
    Severity.ERROR,
    "The GPU Operator reports that the programs which it starts are not all running.",
    "Mend the failing pod that the other findings name, or read the operator's log.",
)
PLATFORM_POD_FAILING = RuleInfo(
    "platform-pod-failing",
    Severity.ERROR,
    "A pod of the platform, such as a driver, plugin or scheduler, is not running.",
    "Follow the cause that the finding names, or read the pod's log and events.",
)
GPU_POD_PENDING = RuleInfo(
    "gpu-pod-pending",
    Severity.ERROR,
    "A pod that asks for a GPU is not placed. It is a warning when a node could hold it once others end.",
    "Ask for what a pool offers: see the stack's `usage` output.",
)
CLAIM_PENDING = RuleInfo(
    "claim-pending",
    Severity.ERROR,
    "A ResourceClaim gets no device. It is a warning when devices exist and may only be taken.",
    "Name a DeviceClass and a template that exist, and give a pool the sharing mode `dra`.",
)
SMOKE_TEST_FAILED = RuleInfo(
    "smoke-test-failed",
    Severity.ERROR,
    "The test pod of `verify --smoke` did not get to see a GPU of its pool.",
    "Follow what the pod's status says. A full pool fails too, so try again when a GPU is free.",
)
NOT_DEPLOYED = RuleInfo(
    "stack-not-deployed",
    Severity.ERROR,
    "The cluster has none of the stack's node labels or unprotected releases: it was destroyed, or never applied.",
    "Run `pulumi up`.",
)
LEFT_BEHIND = RuleInfo(
    "left-behind",
    Severity.NOTE,
    "`pulumi destroy` keeps namespaces, CRDs, volumes and some node labels, since they may hold or serve users' work.",
    "Remove each with the command that the finding gives, once nothing needs it.",
)

DRIFT_RULES = (
    CAPACITY_DIFFERS,
    LABELS_DIFFER,
    CARD_DIFFERS,
    NODE_UNAVAILABLE,
    NODE_IN_NO_POOL,
    POOL_SIZE_DIFFERS,
    RELEASE_MISSING,
    RELEASE_UNFINISHED,
    RELEASE_DIFFERS,
    OBJECT_MISSING,
    OBJECT_DIFFERS,
    POLICY_NOT_READY,
    PLATFORM_POD_FAILING,
    GPU_POD_PENDING,
    CLAIM_PENDING,
    SMOKE_TEST_FAILED,
    NOT_DEPLOYED,
    LEFT_BEHIND,
)
