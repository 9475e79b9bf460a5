"""The pod templates that are judged, with what their owners say of them."""

from gpu_platform.core.blueprint import Blueprint, KubeObject, group_by, once_per_plan
from gpu_platform.core.pod_templates import VOLCANO_JOBS, PodTemplate, job_spec, pod_templates
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_int, as_list, as_map, as_text, dig


class Workload:
    """One pod template. An object with several, such as a Volcano Job, gives one for each."""

    def __init__(self, found: PodTemplate, part: str = "") -> None:
        self.owner, self.template, self.holder, self.pod = found.owner, found.template, found.holder, found.pod
        self.part = part
        self.spec = as_map(self.pod.value)  # Plain data is quicker to read where no line is wanted.
        self.containers = [container.spec for container in found.containers]

    @property
    def title(self) -> str:
        return f"{self.owner.title} ({self.part})" if self.part else self.owner.title

    @property
    def key(self) -> tuple[str | None, str]:
        """The same for one workload in two Blueprints."""
        return self.owner.namespace, self.title

    @property
    def replicas(self) -> int:
        count = as_int(dig(self.holder.value, "replicas"))
        return 1 if count is None else count

    @property
    def volcano_job(self) -> Setting | None:
        return job_spec(self.owner) if self.owner.group == VOLCANO_JOBS else None

    @property
    def annotated(self) -> bool:
        return any(dig(part, "metadata", "annotations") for part in (self.template.value, self.owner.body))

    def annotation(self, key: str) -> Setting:
        return self.template.get("metadata", "annotations", key) or self.owner.get("metadata", "annotations", key)


@once_per_plan
def workloads_of(plan: Blueprint) -> list[Workload]:
    return [
        Workload(one, _part_name(one.template, one.holder) if len(templates) > 1 else "")
        for owner, templates in group_by(pod_templates(plan), lambda one: one.owner).items()
        if _speaks_for_itself(plan, owner)
        for one in templates
    ]


def _part_name(template: Setting, holder: Setting) -> str:
    return holder.get("name").text or holder.get("groupName").text or template.key.removeprefix("spec.")


def _speaks_for_itself(plan: Blueprint, found: KubeObject) -> bool:
    """False for what a cluster lists beside the workloads: finished pods, and the copies that controllers make."""
    if dig(found.body, "status", "phase") in ("Succeeded", "Failed"):
        return False
    owners = as_list(dig(found.body, "metadata", "ownerReferences"))
    return not any(plan.find(as_text(dig(one, "kind")), as_text(dig(one, "name")), found.namespace) for one in owners)
