"""Every rule, written out by feature."""

from gpu_platform.ack import monitoring_rules as arms_rules
from gpu_platform.ack import rules as ack_rules
from gpu_platform.chart_index import rules as values_rules
from gpu_platform.core.rules import Rule, RuleInfo, Severity
from gpu_platform.dashboard import rules as dashboard_rules
from gpu_platform.device_plugin import rules as device_plugin_rules
from gpu_platform.dra import rules as dra_rules
from gpu_platform.gpu_operator import driver_rules, toolkit_rules
from gpu_platform.gpu_operator import rules as operator_rules
from gpu_platform.hosts import rules as hosts_rules
from gpu_platform.monitoring import rules as monitoring_rules
from gpu_platform.review import node_rules, owner_rules, runtime_rules, stack_rules, volcano_rules
from gpu_platform.review.drift import DRIFT_RULES
from gpu_platform.review.fit import rules as fit_rules
from gpu_platform.review.impact.workloads import NO_LONGER_FITS
from gpu_platform.review.input_rules import INPUT_RULES
from gpu_platform.review.pulumi_rules import PULUMI_RULES
from gpu_platform.sharing import config_rules, mig_rules, wiring_rules
from gpu_platform.storage import rules as storage_rules
from gpu_platform.vgpu import rules as vgpu_rules
from gpu_platform.volcano import rules as scheduler_rules

RULES: tuple[Rule, ...] = (
    *values_rules.RULES,
    *stack_rules.RULES,
    *node_rules.RULES,
    *operator_rules.RULES,
    *driver_rules.RULES,
    *toolkit_rules.RULES,
    *config_rules.RULES,
    *wiring_rules.RULES,
    *mig_rules.RULES,
    *dra_rules.RULES,
    *scheduler_rules.RULES,
    *volcano_rules.RULES,
    *vgpu_rules.RULES,
    *dashboard_rules.RULES,
    *storage_rules.RULES,
    *monitoring_rules.RULES,
    *owner_rules.RULES,
    *runtime_rules.RULES,
    *device_plugin_rules.RULES,
    *hosts_rules.RULES,
    *ack_rules.RULES,
    *arms_rules.RULES,
    *fit_rules.RULES,
)

CLUSTER_VERSION = RuleInfo(
    "cluster-version-mismatch",
    Severity.ERROR,
    "Chart versions and the form of DRA claims are derived from cluster.kubernetes, so it must be the cluster's own.",
    "Declare the cluster's version. While the control plane is being upgraded, waive this rule.",
)
NODE_NOT_FOUND = RuleInfo(
    "node-not-found",
    Severity.ERROR,
    "Labelling a node that does not exist would create an empty Node object. This rule cannot be waived.",
    "Correct the name, or join the node to the cluster first.",
)
NODE_EMPTY = RuleInfo(
    "node-empty",
    Severity.WARNING,
    "No kubelet has reported on this Node. Pulumi leaves such a one when it takes labels off a node that has left.",
    "Delete the Node. Next time, remove a node that has left with `pulumi up --refresh`.",
)
# One Blueprint cannot show these. The first three open every preview; the rest are the pack's, `verify`'s and `diff`'s.
LIVE_RULES = (CLUSTER_VERSION, NODE_NOT_FOUND, NODE_EMPTY, *PULUMI_RULES, *DRIFT_RULES, NO_LONGER_FITS)

UNUSED_WAIVER = RuleInfo(
    "waiver-unused",
    Severity.WARNING,
    "A waiver that matches nothing is misspelt or no longer needed, and would hide the fault if it came back.",
    "Remove the waiver, or correct its rule, pool or object.",
)

REFERENCE: tuple[Rule | RuleInfo, ...] = (*RULES, *INPUT_RULES, UNUSED_WAIVER, *LIVE_RULES)
