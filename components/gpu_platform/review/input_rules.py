"""Findings about the input itself, which a reader makes before there is a Blueprint."""

from gpu_platform.core.rules import RuleInfo, Severity

INVALID_INPUT = RuleInfo(
    "invalid-input",
    Severity.ERROR,
    "A file is unreadable, past a limit, or of the wrong shape, so nothing was judged. The exit status is 2.",
    "Correct the line that the finding names. This rule cannot be waived.",
)
DUPLICATE_KEY = RuleInfo(
    "duplicate-key",
    Severity.WARNING,
    "When a map has a key twice, Helm and kubectl keep the last and drop all that is under the first.",
    "Join the two into one.",
)
NOT_CHECKED = RuleInfo(
    "input-not-checked",
    Severity.WARNING,
    "Part of the input could not be judged: values of no known chart, a template, or values that are kept elsewhere.",
    "Name the chart with --chart or in the file's name, render the template, or add the missing file.",
)
VERSION_ASSUMED = RuleInfo(
    "chart-version-assumed",
    Severity.NOTE,
    "Defaults and keys differ between chart versions, and a range or a missing version does not say which is in use.",
    "Pin the chart's version, which also keeps an upgrade of the GPU stack from arriving unseen.",
)
NO_NODE_LIST = RuleInfo(
    "no-node-list",
    Severity.NOTE,
    "Without nodes there is no capacity, and the rules that need a card, a taint or a version stay silent.",
    "Add the output of `kubectl get nodes -o yaml`, or name a stack with -s.",
)
INPUT_RULES = (INVALID_INPUT, DUPLICATE_KEY, NOT_CHECKED, VERSION_ASSUMED, NO_NODE_LIST)
