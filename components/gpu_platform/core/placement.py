"""Which nodes a pod may land on, as the scheduler decides it: selector, required affinity and taints."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gpu_platform.core.nodes import CONTROL_PLANE_ROLE, GPU_RESOURCE, Node, Taint
from gpu_platform.core.tree import Values, as_int, as_list, as_map, as_text, dig, text_map

CONTROL_PLANE_TOLERATION = Taint(CONTROL_PLANE_ROLE).toleration()
_NAME_FIELD = "metadata.name"
# Kubernetes sets and lifts these by itself, so they say nothing of how a node is meant to be used.
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.operator == "In" and len(self.values) == 1:
            return f"{self.key}={self.values[0]}"
        return f"{self.key} {self.operator} {', '.join(self.values)}".rstrip()

    def holds(self, found: str | None) -> bool:
        if self.operator in ("In", "NotIn"):
            return (found in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (found is not None) == (self.operator == "Exists")
        number, bound = as_int(found), as_int(self.values[0] if self.values else None)
        if number is None or bound is None:
            return False
        return number > bound if self.operator == "Gt" else self.operator == "Lt" and number < bound

    def met_by(self, node: Node) -> bool:
        return self.holds(node.name if self.key == _NAME_FIELD else node.labels.get(self.key))


class Toleration(NamedTuple):
    key: str = ""
    operator: str = ""
    value: str = ""
    effect: str = ""

    def covers(self, taint: Taint) -> bool:
        if self.effect not in ("", taint.effect):
            return False
        return self.key in ("", taint.key) if self.operator == "Exists" else (self.key, self.value) == taint[:2]


class Placement(NamedTuple):
    selector: tuple[Requirement, ...] = ()
    terms: tuple[tuple[Requirement, ...], ...] = ()  # Any one of them is enough.
    tolerations: tuple[Toleration, ...] = ()

    @classmethod
    def of(cls, pod: Any) -> "Placement":
        """From a pod spec, or chart values that use its keys."""
        required = dig(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
        return cls(
            selector=_equalities(dig(pod, "nodeSelector")),
            terms=tuple(
                _expressions(dig(term, "matchExpressions")) + _expressions(dig(term, "matchFields"))
                for term in as_list(dig(required, "nodeSelectorTerms"))
            ),
            tolerations=tuple(
                Toleration(*(as_text(dig(entry, key)) for key in Toleration._fields))
                for entry in as_list(dig(pod, "tolerations"))
            ),
        )

    @property
    def keys(self) -> set[str]:
        return {requirement.key for group in (self.selector, *self.terms) for requirement in group}

    def selects(self, node: Node) -> bool:
        return all(requirement.met_by(node) for requirement in self.selector) and (
            not self.terms or any(term and all(part.met_by(node) for part in term) for term in self.terms)
        )

    def untolerated(self, node: Node) -> list[Taint]:
        return [
            taint
            for taint in node.taints
            if taint.effect != "PreferNoSchedule"
            and not taint.key.startswith(_PASSING_TAINTS)
            and not any(toleration.covers(taint) for toleration in self.tolerations)
        ]

    def reaches(self, node: Node) -> bool:
        return self.selects(node) and not self.untolerated(node)


def view_of(node: Node, keys: Iterable[str]) -> tuple[Any, ...]:
    """All that placements on `keys` can see of a node, so that alike nodes are judged once."""
    return (node.taints, *(node.name if key == _NAME_FIELD else node.labels.get(key) for key in keys))


def matches_selector(selector: Any, labels: Mapping[str, str]) -> bool:
    """A Kubernetes label selector. An empty one matches everything."""
    wanted = _equalities(dig(selector, "matchLabels")) + _expressions(dig(selector, "matchExpressions"))
    return all(requirement.holds(labels.get(requirement.key)) for requirement in wanted)


def tolerations_for(taints: Iterable[Taint]) -> list[Values]:
    """Helm replaces lists whole, so the usual GPU taint is always repeated."""
    distinct = dict.fromkeys([Taint(GPU_RESOURCE), *sorted(taint._replace(value="") for taint in taints)])
    return [taint.toleration() for taint in distinct]


def affinity_for(label: str, values: Iterable[str]) -> Values:
    term = {"matchExpressions": [{"key": label, "operator": "In", "values": sorted(values)}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}


def _equalities(labels: Any) -> tuple[Requirement, ...]:
    # A null removes a chart's default key.
    kept = {key: value for key, value in as_map(labels).items() if value is not None}
    return tuple(Requirement(key, "In", (value,)) for key, value in text_map(kept).items())


def _expressions(entries: Any) -> tuple[Requirement, ...]:
    return tuple(
        Requirement(
            as_text(dig(entry, "key")),
            as_text(dig(entry, "operator")),
            tuple(map(as_text, as_list(dig(entry, "values")))),
        )
        for entry in as_list(entries)
    )
