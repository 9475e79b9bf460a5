"""Values of a type that the chart, or the API server behind it, cannot use."""

from collections.abc import Iterator
from typing import Any

from gpu_platform.chart_index.index import Shape, names_under
from gpu_platform.chart_index.keys import Value, indexed_values
from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import KeyPath, dotted
from gpu_platform.core.tree import YamlFloat, as_list, as_map, dig

_MAPS = (Shape.SECTION, Shape.REQUIRED_SECTION, Shape.MAP, Shape.TEXT_MAP, Shape.USUALLY_MAP)
_LISTS = (Shape.LIST, Shape.ENV, Shape.USUALLY_LIST)
_NEST_THE_TEXT = "nest the text under the name of a file, such as `config.yaml: |`"
_BOOLEAN_WORDS = ("true", "false", "yes", "no", "on", "off")
# Where pod specs and the operator's own env lists are, so that a large object of another kind is not searched.
_POD_SPECS: dict[str, KeyPath] = {
    "Pod": ("spec",),
    "PodTemplate": ("template", "spec"),
    "CronJob": ("spec", "jobTemplate", "spec", "template", "spec"),
    **dict.fromkeys(
        ("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Job"),
        ("spec", "template", "spec"),
    ),
}
_SEARCHED_GROUPS = ("nvidia.com", "batch.volcano.sh", "kubeflow.org", "ray.io", "jobset.x-k8s.io")


def _type_name(value: Any) -> str:
    names = ((bool, "a boolean"), (int | float, "a number"), (str, "text"), (dict, "a map"), (list, "a list"))
    return next((name for kind, name in names if isinstance(value, kind)), "empty")


@rule("value-wrong-type", Severity.ERROR)
def values_have_the_type_that_the_chart_uses(plan: Forecast) -> Iterator[Problem]:
    """A template that gets text for a map, or a map for a list, fails or renders an object that the API server
    refuses. A quoted "false" counts as true, and an unquoted 570.10 becomes 570.1. It is a warning where the chart
    does not show the type for certain. A ConfigMap's data and a nodeSelector take only text, in manifests too.

    Fix: Write the value in the type that the finding names.
    """
    for value in indexed_values(plan):
        check = _collection if value.shape in _MAPS + _LISTS else _scalar
        for problem in check(value) if value.shape not in (None, Shape.ANY) else ():
            yield problem if value.exact else problem._replace(severity=Severity.WARNING)
    for found in plan.objects:
        yield from (problem._replace(object=found) for problem in _text_maps(found))


def _collection(value: Value) -> Iterator[Problem]:
    setting, given = value.setting, value.setting.value
    wanted = dict if value.shape in _MAPS else list
    if given is None and value.shape is Shape.REQUIRED_SECTION:
        message = f"{setting.key} is empty, which deletes the chart's defaults under it, and {value.chart} reads those"
        yield Problem(
            setting.at, message, f"remove the line, or write `{setting.path[-1]}: {{}}`", severity=Severity.WARNING
        )
    elif not isinstance(given, wanted) and (given or (given is False and value.shape is Shape.REQUIRED_SECTION)):
        unsure = value.shape in (Shape.USUALLY_MAP, Shape.USUALLY_LIST)
        message = f"{setting.key} is {_type_name(given)}, but {value.chart} needs {_type_name(wanted())}"
        yield Problem(setting.at, message, _collection_fix(value), severity=Severity.WARNING if unsure else None)
    elif value.shape is Shape.TEXT_MAP:
        yield from _not_text(setting)


def _not_text(texts: Setting) -> Iterator[Problem]:
    for name, given in as_map(texts.value).items():
        if not isinstance(given, str | None):
            entry = texts.get(name)
            fix = f"make it a block of text: `{name}: |`" if isinstance(given, dict | list) else _quote_it(entry)
            yield Problem(entry.at, f"{entry.key} is {_type_name(given)}, but Kubernetes needs text", fix)


def _quote_it(value: Setting) -> str:
    """The value may be a credential, so only a boolean is repeated."""
    return f'quote it: "{value.text}"' if isinstance(value.value, bool) else "put the value in quotes"


def _text_maps(found: KubeObject) -> Iterator[Problem]:
    """A ConfigMap's data and a pod's nodeSelector, as a chart would have rendered them from such values."""
    if found.kind == "ConfigMap":
        path: KeyPath = ("data",)
    elif found.kind in _POD_SPECS:
        path = (*_POD_SPECS[found.kind], "nodeSelector")
    else:
        return
    given = dig(found.body, *path)
    if isinstance(given, dict):
        yield from _not_text(found.get(*path))
    elif given:
        message = f"{dotted(path)} of {found.title} is {_type_name(given)}, but Kubernetes needs a map"
        fix = _NEST_THE_TEXT if found.kind == "ConfigMap" else "write a map of `label: value` lines"
        yield Problem(found.locate(path), message, fix)


def _collection_fix(value: Value) -> str:
    setting = value.setting
    if value.shape in _LISTS:
        entry = "`- name: ...` with its `value:`" if value.shape is Shape.ENV else "`- `"
        return f"write a list, starting each entry with {entry}"
    if isinstance(setting.value, bool) and f"{setting.key}.enabled" in value.keys:
        return f"set {setting.key}.enabled to {setting.text}"
    if "\n" in setting.text and setting.path[-1] in ("data", "map"):
        return _NEST_THE_TEXT
    fields = names_under(value.release.chart, value.indexed, setting.key)
    return f"write a map of `key: value` lines{f', such as {setting.key}.{fields[0]}' if fields else ''}"


def _scalar(value: Value) -> Iterator[Problem]:
    setting, given = value.setting, value.setting.value
    boolean = value.shape in (Shape.SWITCH, Shape.BOOLEAN)
    if given and isinstance(given, dict | list):
        wanted = "true or false" if boolean else "a number" if value.shape is Shape.NUMBER else "text"
        fix = f"make it a block of text: `{setting.path[-1]}: |`" if wanted == "text" else f"write {wanted}"
        message = f"{setting.key} is {_type_name(given)}, but {value.chart} needs {wanted}"
        yield Problem(setting.at, message, fix, severity=Severity.WARNING if value.shape is Shape.SWITCH else None)
    elif boolean and given and isinstance(given, str) and given.lower() != "true":
        if value.shape is Shape.SWITCH or given.lower() not in _BOOLEAN_WORDS:
            effect = "which counts as true" if value.shape is Shape.SWITCH else "not a boolean"
            message = f"{setting.key} is text, {effect}"
            yield Problem(setting.at, message, "write true or false, without quotes", severity=Severity.WARNING)
    elif isinstance(given, YamlFloat) and str(setting.path[-1]).lower().endswith(("version", "tag")):
        printed = str(float(given)).removesuffix(".0")
        if printed != given.text:
            message = f"{setting.key} is a number, so the chart gets {printed} and not {given.text}"
            yield Problem(setting.at, message, f'quote it: "{given.text}"', severity=Severity.WARNING)


@rule("env-value-not-string", Severity.ERROR)
def env_values_are_text(plan: Forecast) -> Iterator[Problem]:
    """The value of an environment variable must be a string. YAML reads an unquoted true or 1 as a boolean or a
    number, and the API server then refuses the pod template or the ClusterPolicy.

    Fix: Quote the value.
    """
    for value in indexed_values(plan):
        if value.shape is Shape.ENV:
            yield from _unquoted(value.setting)
    for found in plan.objects:
        for path in _env_lists(found):
            yield from (problem._replace(object=found) for problem in _unquoted(found.get(*path)))


def _unquoted(env: Setting) -> Iterator[Problem]:
    for index, entry in enumerate(as_list(env.value)):
        if not isinstance(dig(entry, "value"), str | None):
            name, value = env.get(index, "name").text, env.get(index, "value")
            message = f"{name} in {env.key} is {_type_name(value.value)}, but must be a string"
            yield Problem(value.at, message, _quote_it(value))


def _env_lists(found: KubeObject) -> Iterator[KeyPath]:
    if found.group in _SEARCHED_GROUPS:
        yield from _search(found.body.get("spec"), ("spec",))
    elif pod := _POD_SPECS.get(found.kind):
        for section in ("initContainers", "containers"):
            for index, container in enumerate(as_list(dig(found.body, *pod, section))):
                if dig(container, "env"):
                    yield (*pod, section, index, "env")


def _search(data: Any, path: KeyPath) -> Iterator[KeyPath]:
    for key, child in enumerate(data) if isinstance(data, list) else as_map(data).items():
        if key == "env":
            yield (*path, key)
        else:
            yield from _search(child, (*path, key))
