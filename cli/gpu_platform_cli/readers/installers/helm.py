"""A helmfile's releases, and the dependencies of a parent chart."""

from collections.abc import Iterator

from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import dig, merge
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


def in_helmfile(helmfile: Setting, files: ValueFiles) -> Iterator[Declared]:
    for release in helmfile["releases"].elements():
        chart = known_chart(release["chart"].text)
        if not chart or release["installed"].value is False:
            continue
        layers: list[ValuesLayer] = []
        for entry in release["values"].elements():
            layers += files.beside(entry, entry.text) if entry.text else inline_values(entry)
        if release["secrets"]:
            layers.append(Unread(release["secrets"].at, "its secrets", "keep only secrets there: they are never read"))
        layers += [Assignment(one["name"], typed_as_by_set(one["value"].text)) for one in release["set"].elements()]
        unread = Unread(release.at, "its templated values", "check the output of `helmfile template`")
        layers = without_placeholders(layers, lambda value: isinstance(value, str) and "{{ ." in value, unread)
        name, namespace = release["name"].text, release["namespace"].text
        yield Declared(chart, release["chart"].at, release["version"], layers, name, namespace)


def in_parent_chart(parent: Setting, files: ValueFiles) -> Iterator[Declared]:
    """A dependency's values are under its name in the parent's values.yaml."""
    for dependency in parent["dependencies"].elements():
        if chart := known_chart(dependency["name"].text):
            documents = [layer for layer in files.beside(dependency, "values.yaml") if isinstance(layer, dict)]
            condition = dependency["condition"].text.partition(",")[0].split(".")
            if dig(merge(*documents), *condition) is False:
                continue
            key = dependency["alias"].text or chart
            layers = [document[key] for document in documents if isinstance(document.get(key), dict)]
            for layer in layers if condition[:-1] == [key] else ():
                layer.pop(condition[-1], None)  # The switch is the parent's, not a value of the chart.
            yield Declared(chart, dependency["name"].at, dependency["version"], layers)
