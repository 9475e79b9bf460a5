"""Rules on what a stack file says and its Blueprint does not show."""

from collections.abc import Iterator

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule


@rule("values-unused", Severity.WARNING)
def raw_values_reach_a_release(plan: Forecast) -> Iterator[Problem]:
    """Raw values for a chart that the stack does not install have no effect.

    Fix: Turn on the feature that installs the chart, or remove them.
    """
    installed = ", ".join(release.chart for release in plan.releases) or "no chart"
    for chart, values in plan.cluster.fact("values").entries():
        message = f"{values.key} has no effect: the stack installs {installed}, and not {chart}"
        yield Problem(values.at, message, "turn on the feature that installs it, or remove these values")


RULES = (raw_values_reach_a_release,)
