"""Argo CD: one folder of Applications and objects, ordered by sync waves, for a parent Application to point at."""

from pathlib import Path

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.yaml_io import dump, dump_documents
from gpu_platform.desired import Stack
from gpu_platform_cli.rendering.stages import queue_depth, remote_repository, stages_of

_WAVE, _OPTIONS = "argocd.argoproj.io/sync-wave", "argocd.argoproj.io/sync-options"
_KEEP = ("Prune=false", "Delete=false")


def argocd_files(stack: Stack, folder: Path) -> dict[str, str]:
    stages = stages_of(stack.blueprint)
    last = 1 + max(map(stages.depth, stages.releases), default=0)
    return {
        "argocd/prerequisites.yaml": dump_documents(_in_wave(found, 0) for found in stages.before),
        **{
            f"argocd/{one.name}.application.yaml": dump(_application(one, stages.depth(one))) for one in stages.releases
        },
        "argocd/objects.yaml": dump_documents(
            _in_wave(found, last + queue_depth(stack.blueprint, found)) for found in stages.after
        ),
    }


def _in_wave(found: KubeObject, wave: int) -> Values:
    options = [
        "ServerSideApply=true",
        "SkipDryRunOnMissingResource=true",
        *(_KEEP if found.patch or found.retained else ()),
    ]
    return merge(found.body, {"metadata": {"annotations": {_WAVE: str(wave), _OPTIONS: ",".join(options)}}})


def _application(release: Release, wave: int) -> Values:
    # With the finalizer, removing the Application uninstalls the chart.
    removal = (
        {"annotations": {_OPTIONS: ",".join(_KEEP)}}
        if release.protected
        else {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}
    )
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": merge({"name": release.name, "namespace": "argocd", "annotations": {_WAVE: str(wave)}}, removal),
        "spec": {
            "project": "default",
            "source": {
                "repoURL": remote_repository(release, "Argo CD").removeprefix("oci://"),
                "chart": release.chart,
                "targetRevision": release.version,
                "helm": {"releaseName": release.name, "values": dump(release.values)},
            },
            "destination": {"server": "https://kubernetes.default.svc", "namespace": release.namespace},
            # Some CRDs are too large for client-side apply.
            "syncPolicy": {"automated": {"prune": not release.protected}, "syncOptions": ["ServerSideApply=true"]},
        },
    }
