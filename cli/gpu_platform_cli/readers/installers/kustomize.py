"""The charts that a kustomization inflates."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.settings import Setting
from gpu_platform_cli.readers.declared import Declared, ValuesLayer, inline_values, known_chart
from gpu_platform_cli.readers.installers.value_files import ValueFiles

GROUP = "kustomize.config.k8s.io"


def kustomizations(plan: Blueprint) -> list[KubeObject]:
    return [found for kind in ("Kustomization", "Component") for found in plan.objects_of(kind, GROUP)]


def declared(plan: Blueprint, files: ValueFiles) -> Iterator[Declared]:
    for found in kustomizations(plan):
        for entry in found.get("helmCharts").elements():
            if chart := known_chart(entry["name"].text):
                namespace = (found.get("namespace") or entry["namespace"]).text
                layers = _layers(entry, files)
                yield Declared(chart, entry["name"].at, entry["version"], layers, entry["releaseName"].text, namespace)


def _layers(entry: Setting, files: ValueFiles) -> list[ValuesLayer]:
    main, inline = entry["valuesFile"], inline_values(entry["valuesInline"])
    from_file = files.beside(main, main.text) if main else []
    orders: dict[str, list[ValuesLayer]] = {"merge": [*inline, *from_file], "replace": [*(inline or from_file)]}
    additional = [layer for one in entry["additionalValuesFiles"].elements() for layer in files.beside(one, one.text)]
    return [*orders.get(entry["valuesMerge"].text, [*from_file, *inline]), *additional]
