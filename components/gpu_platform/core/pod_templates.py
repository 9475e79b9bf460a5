"""The pods that a Blueprint's objects describe, whatever the kind that holds them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.daemons import Container, image_name
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_list, as_map, as_text, dig, text_map

VOLCANO_JOBS = "batch.volcano.sh"
# Their kinds keep ordinary pod templates, each at a path of its own.
_TEMPLATE_GROUPS = (
    "apps",
    "batch",
    VOLCANO_JOBS,
    "apps.kruise.io",
    "jobset.x-k8s.io",
    "kubeflow.org",
    "leaderworkerset.x-k8s.io",
    "ray.io",
    "serving.knative.dev",
)
_TEMPLATE_KINDS = (("", "ReplicationController"), ("argoproj.io", "Rollout"))
_DEEPEST_TEMPLATE = 8


class PodTemplate(NamedTuple):
    owner: KubeObject
    template: Setting  # Holds the pod's metadata and spec.
    holder: Setting  # The section that the template sits in, which says how many pods there are.
    pod: Setting
    containers: list[Container]  # The init containers first.

    @property
    def labels(self) -> dict[str, str]:
        return text_map(self.template.get("metadata", "labels").value)


@once_per_plan
def pod_templates(plan: Blueprint) -> list[PodTemplate]:
    return [_pod_template(found, template, holder) for found in plan.objects for template, holder in _templates(found)]


def containers_of_image(plan: Blueprint, *images: str) -> Iterator[Container]:
    for template in pod_templates(plan):
        yield from (one for one in template.containers if image_name(as_text(dig(one.spec.value, "image"))) in images)


def job_spec(found: KubeObject) -> Setting:
    """The spec of the object, or of the jobs that a CronJob makes."""
    return found.get("spec", "jobTemplate", "spec") if found.kind == "CronJob" else found.get("spec")


def _pod_template(owner: KubeObject, template: Setting, holder: Setting) -> PodTemplate:
    pod = template.get("spec")
    containers = [
        Container(owner, pod, pod.get(key, position))
        for key in ("initContainers", "containers")
        for position in range(len(as_list(dig(pod.value, key))))
    ]
    return PodTemplate(owner, template, holder, pod, containers)


def _templates(found: KubeObject) -> Iterable[tuple[Setting, Setting]]:
    group, kind = found.group, found.kind
    if (group, kind) == ("", "Pod"):
        return [(found.get(), found.get())]
    return _search(found.get("spec")) if group in _TEMPLATE_GROUPS or (group, kind) in _TEMPLATE_KINDS else ()


def _search(holder: Setting) -> Iterator[tuple[Setting, Setting]]:
    if len(holder.path) > _DEEPEST_TEMPLATE:
        return
    for key, child in enumerate(holder.value) if isinstance(holder.value, list) else as_map(holder.value).items():
        if isinstance(child, dict | list) and key != "selector":
            if as_list(dig(child, "spec", "containers")):
                yield holder.get(key), holder
            else:
                yield from _search(holder.get(key))
