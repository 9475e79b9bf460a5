"""Flux: a Kustomization per stage, each waiting for the one before."""

from pathlib import Path

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.yaml_io import dump, dump_documents
from gpu_platform.desired import Stack
from gpu_platform_cli.rendering.stages import remote_repository, stages_of

_HOME = "flux-system"
_KEEP = {"metadata": {"annotations": {"kustomize.toolkit.fluxcd.io/prune": "disabled"}}}


def flux_files(stack: Stack, folder: Path) -> dict[str, str]:
    stages = stages_of(stack.blueprint)
    content = {
        "prerequisites": [_object(found) for found in stages.before],
        "releases": [body for one, needs in stages.releases.items() for body in (_source(one), _release(one, needs))],
        "objects": [_object(found) for found in stages.after],
    }
    names = [name for name, bodies in content.items() if bodies]
    root = _path_in_repository(folder)
    entry = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": ["stages.yaml"]}
    return {
        # This file also keeps Flux from applying the folder's other files, such as nodes.yaml.
        "kustomization.yaml": dump(entry),
        "stages.yaml": dump_documents(_stage(name, root, names[:index][-1:]) for index, name in enumerate(names)),
        **{f"{name}/{name}.yaml": dump_documents(content[name]) for name in names},
    }


def _path_in_repository(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.relative_to(
        next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder.parent)
    )


def _flux(api_version: str, kind: str, name: str | None, **spec: object) -> Values:
    metadata = {"name": name, "namespace": _HOME}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {"interval": "30m", **spec}}


def _stage(name: str, root: Path, earlier: list[str]) -> Values:
    return _flux(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        f"gpu-platform-{name}",
        sourceRef={"kind": "GitRepository", "name": _HOME},
        path=f"./{(root / name).as_posix()}",
        dependsOn=[{"name": f"gpu-platform-{other}"} for other in earlier],
        prune=True,
        wait=True,
        retryInterval="1m",
    )


def _object(found: KubeObject) -> Values:
    return merge(found.body, _KEEP) if found.patch or found.retained else found.body


def _source(release: Release) -> Values:
    url = remote_repository(release, "Flux")
    kind = {"type": "oci"} if url.startswith("oci://") else {}
    return _flux("source.toolkit.fluxcd.io/v1", "HelmRepository", release.name, url=url, **kind)


def _release(release: Release, needs: list[Release]) -> Values:
    source = {"kind": "HelmRepository", "name": release.name}
    body = _flux(
        "helm.toolkit.fluxcd.io/v2",
        "HelmRelease",
        release.name,
        releaseName=release.name,
        targetNamespace=release.namespace,
        storageNamespace=release.namespace,
        chart={"spec": {"chart": release.chart, "version": release.version, "sourceRef": source}},
        dependsOn=[{"name": other.name} for other in needs],
        timeout="10m",
        values=release.values,
    )
    return merge(body, _KEEP) if release.protected else body
