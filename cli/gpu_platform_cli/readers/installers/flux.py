"""Flux's HelmReleases."""

from collections.abc import Iterator
from pathlib import PurePath

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.settings import Setting
from gpu_platform_cli.readers.declared import (
    Assignment,
    Declared,
    Unread,
    ValuesLayer,
    inline_values,
    known_chart,
    typed_as_by_set,
    without_placeholders,
)
from gpu_platform_cli.readers.installers.kustomize import kustomizations
from gpu_platform_cli.readers.installers.value_files import ValueFiles


def declared(plan: Blueprint, files: ValueFiles) -> Iterator[Declared]:
    for release in plan.objects_of("HelmRelease", "helm.toolkit.fluxcd.io"):
        spec = release.get("spec")
        named, version = _chart(plan, release)
        if chart := known_chart(named.text):
            layers = [
                layer for one in spec["valuesFrom"].elements() for layer in _referenced(plan, release, one, files)
            ]
            layers += inline_values(spec["values"])
            # A reference with a targetPath wins even over the inline values.
            layers.sort(key=lambda layer: isinstance(layer, Assignment))
            unread = Unread(spec.at, "its ${...} variables", "check the output of `flux build kustomization`")
            target = spec["targetNamespace"].text
            yield Declared(
                chart,
                (spec["chartRef"] or named).at,
                version,
                without_placeholders(layers, lambda value: isinstance(value, str) and "${" in value, unread),
                name=spec["releaseName"].text or (f"{target}-{release.name}" if target else release.name),
                namespace=target or release.namespace,
            )


def _chart(plan: Blueprint, release: KubeObject) -> tuple[Setting, Setting]:
    """Where the chart and its version are written."""
    reference = release.get("spec", "chartRef")
    if not reference:
        return release.get("spec", "chart", "spec", "chart"), release.get("spec", "chart", "spec", "version")
    source = plan.find(reference["kind"].text, reference["name"].text, reference["namespace"].text or release.namespace)
    if source is None:
        return reference["name"], reference["version"]
    spec = source.get("spec")
    return spec["url"] or spec["chart"], spec["ref.semver"] or spec["ref.tag"] or spec["version"]


def _referenced(plan: Blueprint, release: KubeObject, reference: Setting, files: ValueFiles) -> list[ValuesLayer]:
    kind, name, key = reference["kind"].text, reference["name"].text, reference["valuesKey"].text or "values.yaml"
    if kind != "ConfigMap":
        return [Unread(reference.at, f"the values in {kind} {name}", "keep only secrets there: Secrets are never read")]
    config_map = plan.find(kind, name, release.namespace)
    if config_map and (entry := config_map.get("data", key)).value is not None:
        if reference["targetPath"]:
            return [Assignment(reference["targetPath"], typed_as_by_set(entry.text))]
        return list(inline_values(entry))
    if not reference["targetPath"] and (file := _generated_from(plan, release, name, key)):
        return files.beside(file, file.text.rpartition("=")[2])
    return [Unread(reference.at, f"{key} of ConfigMap {name}", "add the file that holds this ConfigMap")]


def _generated_from(plan: Blueprint, release: KubeObject, name: str, key: str) -> Setting | None:
    """The file from which kustomize makes this ConfigMap entry, in the nearest kustomization."""
    entries = [
        file
        for kustomization in kustomizations(plan)
        for generator in kustomization.get("configMapGenerator").elements()
        if generator["name"].text == name
        for file in generator["files"].elements()
        if file.text.partition("=")[0].rpartition("/")[2] == key
    ]
    folders = set(PurePath(release.source.file).parents)
    return max(entries, key=lambda file: len(folders & set(PurePath(file.at.file).parents)), default=None)
