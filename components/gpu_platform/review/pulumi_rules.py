"""Findings about how a Pulumi program installs a chart, which only the policy pack can see."""

from gpu_platform.core.rules import RuleInfo, Severity

AUTO_NAMED = RuleInfo(
    "release-auto-named",
    Severity.WARNING,
    "Without `name`, Pulumi adds a random suffix and replaces a release by creating the new one first. The GPU "
    "Operator's cluster-wide objects have fixed names, so that fails; Volcano's objects take the release's name.",
    "Give the Release a `name`, and set delete_before_replace.",
)
PULUMI_RULES = (AUTO_NAMED,)
