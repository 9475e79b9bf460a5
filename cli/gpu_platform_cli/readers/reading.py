"""A Blueprint, with what its reader could and could not tell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.rules import Finding, Severity
from gpu_platform.review.input_rules import NO_NODE_LIST
from gpu_platform.review.verdict import Verdict, judge
from gpu_platform_cli.readers.declared import Declared
from gpu_platform_cli.readers.values import paths_in


class Reading(NamedTuple):
    blueprint: Blueprint
    findings: Sequence[Finding] = ()  # About the input itself.
    partial: Sequence[Release] = ()  # Those with values that could not be read.
    stack_file: str | None = None

    def with_declared(self, declared: Sequence[Declared]) -> "Reading":
        releases = [one.release() for one in declared]
        return self._replace(
            blueprint=replace(self.blueprint, releases=(*self.blueprint.releases, *releases)),
            findings=[*self.findings, *(found for one in declared for found in one.findings())],
            partial=[release for release, one in zip(releases, declared, strict=True) if one.partial],
        )

    def with_node_list_note(self) -> "Reading":
        plan = self.blueprint
        sources = [*(release.source for release in plan.releases), *(found.source for found in plan.objects)]
        if plan.nodes or not sources:
            return self
        message = (
            "no nodes were given. A node list would add capacity, whether each workload fits, and the checks of "
            "cards, MIG profiles, taints, selectors, node OS, container runtime and Kubernetes version"
        )
        fix = "run `kubectl get nodes -o yaml > nodes.yaml` and add that file, or name a stack with -s"
        return self._replace(findings=[*self.findings, NO_NODE_LIST.finding(sources[0], message, fix)])

    def verdict(self) -> Verdict:
        verdict = judge(self.blueprint, self.findings)
        return self._hedged(verdict) if self.partial and verdict.failed else verdict

    def _hedged(self, verdict: Verdict) -> Verdict:
        """An error that rests on a default becomes a warning, since the unread values may replace that default."""
        unread = {release.source for release in self.partial}
        whole = tuple(release for release in self.blueprint.releases if release.source not in unread)
        certain = {(found.rule, found.at) for found in judge(replace(self.blueprint, releases=whole)).findings}
        written = {release.locate(path) for release in self.partial for path in paths_in(release.values)} - unread

        def hedge(found: Finding) -> Finding:
            if found.severity is not Severity.ERROR or found.at in written or (found.rule, found.at) in certain:
                return found
            message = f"{found.message} (unless the values that could not be read change this)"
            return found._replace(severity=Severity.WARNING, message=message)

        findings = sorted(map(hedge, verdict.findings), key=lambda found: found.severity is not Severity.ERROR)
        return verdict._replace(findings=findings)
