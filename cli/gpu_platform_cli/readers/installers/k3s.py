"""The HelmChart objects of k3s and RKE2."""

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
)


def declared(plan: Blueprint) -> Iterator[Declared]:
    for found in plan.objects_of("HelmChart", "helm.cattle.io"):
        spec = found.get("spec")
        if not (chart := known_chart(spec["chart"].text)):
            continue
        layers: list[ValuesLayer] = []
        for part in filter(None, (found, plan.find("HelmChartConfig", found.name, found.namespace))):
            layers += [*inline_values(part.get("spec", "valuesContent")), *inline_values(part.get("spec", "values"))]
            if secrets := part.get("spec", "valuesSecrets"):
                layers.append(Unread(secrets.at, "its valuesSecrets", "keep only secrets there: they are never read"))
        for key, value in spec["set"].entries():
            layers.append(Assignment(Setting.fixed(key, value.key, value.at), typed_as_by_set(value.text)))
        namespace = spec["targetNamespace"].text or found.namespace
        yield Declared(chart, spec["chart"].at, spec["version"], layers, found.name, namespace)
