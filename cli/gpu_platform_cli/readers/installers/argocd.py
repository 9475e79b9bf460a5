"""Argo CD's Applications and ApplicationSets."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Blueprint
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
from gpu_platform_cli.readers.installers.value_files import ValueFiles

_GROUP = "argoproj.io"


def declared(plan: Blueprint, files: ValueFiles) -> Iterator[Declared]:
    for application in plan.objects_of("Application", _GROUP):
        yield from _sources(application.get(), files)
    for generator in plan.objects_of("ApplicationSet", _GROUP):
        template = generator.get("spec", "template")
        unread = Unread(template.at, "the values that generators fill in", "check the generated Applications")
        for one in _sources(template, files):
            yield one._replace(
                layers=without_placeholders(one.layers, _is_generated, unread),
                name=None if _is_generated(one.name) else one.name,
                namespace=None if _is_generated(one.namespace) else one.namespace,
            )


def _is_generated(value: object) -> bool:
    return isinstance(value, str) and "{{" in value


def _sources(application: Setting, files: ValueFiles) -> Iterator[Declared]:
    # Argo CD ignores `source` when there are `sources`.
    for source in list(application["spec.sources"].elements()) or [application["spec.source"]]:
        named = source["chart"] or source["repoURL"]
        chart = known_chart(named.text) if source["chart"] or named.text.startswith("oci://") else None
        if chart:
            yield Declared(
                chart,
                named.at,
                source["targetRevision"],
                list(_layers(source["helm"], files)),
                name=source["helm.releaseName"].text or application["metadata.name"].text,
                namespace=source["helm.namespace"].text or application["spec.destination.namespace"].text,
            )


def _layers(helm: Setting, files: ValueFiles) -> Iterator[ValuesLayer]:
    for file in helm["valueFiles"].elements():
        if file.text.startswith("$"):
            yield from files.in_repository(file, file.text.partition("/")[2])
        elif file.text != "values.yaml":  # That one is the chart's own defaults.
            yield Unread(file.at, f"the values file {file.text}", "give its values in valuesObject, or through a $ref")
    # With a valuesObject, Argo CD ignores `values`.
    yield from inline_values(helm["values"] if helm["valuesObject"].value is None else helm["valuesObject"])
    for parameter in helm["parameters"].elements():
        text = parameter["value"].text
        yield Assignment(parameter["name"], text if parameter["forceString"] else typed_as_by_set(text))
    for parameter in helm["fileParameters"].elements():
        yield Unread(parameter.at, f"the file parameter {parameter['name'].text}", "give it in valuesObject")
