"""Helmfile: the releases with `needs`, between two local charts that hold the plain objects."""

import os
from pathlib import Path

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.chart_source import chart_in_folder
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.yaml_io import dump, dump_documents
from gpu_platform.desired import Stack
from gpu_platform_cli.rendering.plain import values_file_name
from gpu_platform_cli.rendering.stages import stages_of

_HOME = "kube-system"
_KEEP = {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}


def helmfile_files(stack: Stack, folder: Path) -> dict[str, str]:
    stages, context = stages_of(stack.blueprint), stack.spec.cluster.context
    first = _local_release("prerequisites", context, needs=[], patches=any(one.patch for one in stages.before))
    charts = [_release(one, [first, *map(_identity, needs)], folder) for one, needs in stages.releases.items()]
    last = _local_release("objects", context, needs=[first, *charts], patches=any(one.patch for one in stages.after))
    helmfile = {
        "helmDefaults": {"kubeContext": context, "wait": True, "timeout": 600},
        "repositories": [_repository(one) for one in stages.releases if "://" in (one.repository or "")],
        "releases": [first, *charts, last],
    }
    return {
        "helmfile.yaml": dump(helmfile),
        **{values_file_name(one): dump(one.values) for one in stages.releases},
        **_local_chart("prerequisites", stages.before),
        **_local_chart("objects", stages.after),
    }


def _identity(release: Release) -> Values:
    return {"name": release.name, "namespace": release.namespace}


def _needs(entries: list[Values]) -> list[str]:
    return [f"{entry['namespace']}/{entry['name']}" for entry in entries]


def _repository(release: Release) -> Values:
    address = release.repository or ""
    oci = {"oci": True} if address.startswith("oci://") else {}
    return {"name": release.chart, "url": address.removeprefix("oci://"), **oci}


def _release(release: Release, needs: list[Values], folder: Path) -> Values:
    address, chart = release.repository or "", f"{release.chart}/{release.chart}"
    if "://" not in address:
        chart = f"./{os.path.relpath(chart_in_folder(Path(address), release), folder)}"
    entry = {"chart": chart, "version": release.version, "values": [values_file_name(release)], "needs": _needs(needs)}
    return _identity(release) | entry


def _local_release(name: str, context: str, needs: list[Values], *, patches: bool) -> Values:
    # Helm cannot own an object that exists already, such as a namespace, so kubectl patches those.
    # Helmfile runs a hook's arguments through Go templates.
    arguments = [f"--context={context}".replace("{{", '{{"{{"}}'), "apply", "--server-side", "--force-conflicts"]
    hook = {"events": ["presync"], "command": "kubectl", "args": [*arguments, "-f", f"{name}/patches.yaml"]}
    entry = {"name": f"gpu-platform-{name}", "namespace": _HOME, "chart": f"./{name}", "needs": _needs(needs)}
    return entry | ({"hooks": [hook]} if patches else {})


def _local_chart(name: str, objects: list[KubeObject]) -> dict[str, str]:
    owned = (merge(found.body, _KEEP) if found.retained else found.body for found in objects if not found.patch)
    return {
        f"{name}/Chart.yaml": dump({"apiVersion": "v2", "name": f"gpu-platform-{name}", "version": "1.0.0"}),
        f"{name}/manifests.yaml": dump_documents(owned),
        f"{name}/patches.yaml": dump_documents(found.body for found in objects if found.patch),
        # Included as a file, so that the braces in alerts and dashboards stay text.
        f"{name}/templates/manifests.tpl": '{{ .Files.Get "manifests.yaml" }}\n',
    }
