"""The pod templates in a Blueprint, whatever kind of object holds them."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_int, as_list, as_map, as_text, dig

VOLCANO_BATCH = "batch.volcano.sh"
# Their kinds keep ordinary pod templates, each at a path of its own.
_TEMPLATE_GROUPS = (
    "apps",
    "batch",
    VOLCANO_BATCH,
    "apps.kruise.io",
    "jobset.x-k8s.io",
    "kubeflow.org",
    "leaderworkerset.x-k8s.io",
    "ray.io",
    "serving.knative.dev",
)
_TEMPLATE_KINDS = (("", "ReplicationController"), ("argoproj.io", "Rollout"))
_DEEPEST_TEMPLATE = 8


class Workload:
    """One pod template. An object with several, such as a Volcano Job, gives one for each."""

    def __init__(self, owner: KubeObject, template: Setting, holder: Setting, part: str = "") -> None:
        self.owner = owner
        self.template = template  # Holds the pod's metadata and spec.
        self.holder = holder  # The section that the template sits in, which says how many pods there are.
        self.part = part
        self.pod = template.get("spec")
        self.spec = as_map(self.pod.value)  # Plain data is quicker to read where no line is wanted.
        self.containers = [
            self.pod.get(key, position)
            for key in ("initContainers", "containers")
            for position in range(len(as_list(self.spec.get(key))))
        ]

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
        if self.owner.group != VOLCANO_BATCH:
            return None
        return self.owner.get("spec", "jobTemplate", "spec") or self.owner.get("spec")

    @property
    def annotated(self) -> bool:
        return any(dig(part, "metadata", "annotations") for part in (self.template.value, self.owner.body))

    def annotation(self, key: str) -> Setting:
        return self.template.get("metadata", "annotations", key) or self.owner.get("metadata", "annotations", key)


@once_per_plan
def workloads_of(plan: Blueprint) -> list[Workload]:
    return [workload for found in plan.objects for workload in _templates_of(found) if _speaks_for_itself(plan, found)]


def _templates_of(found: KubeObject) -> list[Workload]:
    if (found.group, found.kind) == ("", "Pod"):
        return [Workload(found, found.get(), found.get())]
    if found.group not in _TEMPLATE_GROUPS and (found.group, found.kind) not in _TEMPLATE_KINDS:
        return []
    templates = list(_search(found.get("spec")))
    return [
        Workload(found, template, holder, _part_name(template, holder) if len(templates) > 1 else "")
        for template, holder in templates
    ]


def _search(holder: Setting) -> Iterator[tuple[Setting, Setting]]:
    if len(holder.path) > _DEEPEST_TEMPLATE:
        return
    for key, child in enumerate(holder.value) if isinstance(holder.value, list) else as_map(holder.value).items():
        if isinstance(child, dict | list) and key != "selector":
            if as_list(dig(child, "spec", "containers")):
                yield holder.get(key), holder
            else:
                yield from _search(holder.get(key))


def _part_name(template: Setting, holder: Setting) -> str:
    return holder.get("name").text or holder.get("groupName").text or template.key.removeprefix("spec.")


def _speaks_for_itself(plan: Blueprint, found: KubeObject) -> bool:
    """False for what a cluster lists beside the workloads: finished pods, and the copies that controllers make."""
    if dig(found.body, "status", "phase") in ("Succeeded", "Failed"):
        return False
    owners = as_list(dig(found.body, "metadata", "ownerReferences"))
    return not any(plan.find(as_text(dig(one, "kind")), as_text(dig(one, "name")), found.namespace) for one in owners)
