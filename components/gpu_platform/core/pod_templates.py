"""The pods that a Blueprint's objects describe, whatever the kind that holds them."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.daemons import Container, image_name
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import text_map

VOLCANO_JOBS = "batch.volcano.sh"
_WITH_TEMPLATE = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job")


class PodTemplate(NamedTuple):
    owner: KubeObject
    template: Setting

    @property
    def pod(self) -> Setting:
        return self.template.get("spec")

    @property
    def labels(self) -> dict[str, str]:
        return text_map(self.template.get("metadata", "labels").value)

    @property
    def containers(self) -> list[Container]:
        specs = (spec for key in ("containers", "initContainers") for spec in self.pod.get(key).elements())
        return [Container(self.owner, self.pod, spec) for spec in specs]


@once_per_plan
def pod_templates(plan: Blueprint) -> list[PodTemplate]:
    return [PodTemplate(found, template) for found in plan.objects for template in _templates(found)]


def containers_of_image(plan: Blueprint, *images: str) -> Iterator[Container]:
    for template in pod_templates(plan):
        yield from (one for one in template.containers if image_name(one.spec.get("image").text) in images)


def job_spec(found: KubeObject) -> Setting:
    """The spec of the object, or of the jobs that a CronJob makes."""
    return found.get("spec", "jobTemplate", "spec") if found.kind == "CronJob" else found.get("spec")


def _templates(found: KubeObject) -> list[Setting]:
    if found.kind == "Pod":
        return [found.get()]
    if found.group == VOLCANO_JOBS:
        return [task.get("template") for task in job_spec(found).get("tasks").elements()]
    return [job_spec(found).get("template")] if found.kind in (*_WITH_TEMPLATE, "CronJob") else []
