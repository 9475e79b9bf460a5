"""What one run of `check` found, in the form that every format starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import Waiver
from gpu_platform.core.forecast import Capacity
from gpu_platform.core.rules import Finding
from gpu_platform.review.verdict import Verdict


class Report(NamedTuple):
    """One verdict for each stack, by its name. Files with no stack have one verdict, under None."""

    verdicts: dict[str | None, Verdict]
    mistakes: Sequence[Finding] = ()  # Why there is no verdict.

    @property
    def findings(self) -> list[Finding]:
        judged = (found for verdict in self.verdicts.values() for found in verdict.findings)
        return list(dict.fromkeys((*self.mistakes, *judged)))

    @property
    def waived(self) -> list[tuple[Finding, Waiver]]:
        return [pair for verdict in self.verdicts.values() for pair in verdict.waived]

    @property
    def capacity(self) -> Capacity:
        """By pool with a stack, by node without, and by `stack/pool` with several stacks."""
        return {
            f"{stack}/{group}" if len(self.verdicts) > 1 else group: amounts
            for stack, verdict in self.verdicts.items()
            for group, amounts in verdict.forecast.capacity(by_pool=stack is not None).items()
        }
