"""Workloads that fitted before a change and no longer do."""

from collections.abc import Sequence
from dataclasses import replace

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.rules import Finding, RuleInfo, Severity
from gpu_platform.review.fit.verdicts import Fit, fits
from gpu_platform.review.forecast import predict

NO_LONGER_FITS = RuleInfo(
    "workload-no-longer-fits",
    Severity.ERROR,
    "`diff --workloads` found a workload that the old stack could run and the new one cannot.",
    "Change the workload together with the stack, or keep a pool that fits it.",
)


def gpu_workloads(plan: Blueprint, objects: Sequence[KubeObject]) -> dict[tuple[KubeObject, str], Fit]:
    """Those among `objects` that ask for GPUs, each judged on this platform."""
    forecast = predict(replace(plan, objects=(*plan.objects, *objects)))
    return {(fit.workload.owner, fit.workload.title): fit for fit in fits(forecast)}


def no_longer_fitting(old: Blueprint, new: Blueprint, objects: Sequence[KubeObject]) -> tuple[Finding, ...]:
    before, after = gpu_workloads(old, objects), gpu_workloads(new, objects)
    return tuple(_finding(fit) for key, fit in after.items() if fit.reason and key in before and not before[key].reason)


def _finding(fit: Fit) -> Finding:
    obstacle = next((obstacle for obstacle in fit.obstacles if obstacle.certain), None)
    at, fix = (obstacle.at, obstacle.fix) if obstacle else (fit.workload.owner.source, NO_LONGER_FITS.fix)
    return NO_LONGER_FITS.finding(at, fit.reason or "", fix, object=fit.workload.owner.title)
