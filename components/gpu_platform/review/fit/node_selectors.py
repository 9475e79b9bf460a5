"""Node selectors, where some of the labels that they name may not be known yet."""

from gpu_platform.core.catalogue import bare_product
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.node_objects import COUNT_LABEL, MEMORY_LABEL, PRODUCT_LABEL
from gpu_platform.core.nodes import HOSTNAME_LABEL
from gpu_platform.core.placement import Placement, Requirement
from gpu_platform.core.source import closest
from gpu_platform.review.fit.node_index import NAME_FIELD, NodeSet
from gpu_platform.review.fit.obstacles import Cause, Refusal, listed
from gpu_platform.review.fit.supply import index_of

_ALWAYS = Requirement(NAME_FIELD, "NotIn")
_DISCOVERY = {"nvidia.com/": Program.GFD, "feature.node.kubernetes.io/": Program.NFD}
_PREDICTED = (PRODUCT_LABEL, COUNT_LABEL, MEMORY_LABEL)
_WRITTEN_BY_THE_CLUSTER = ("kubernetes.io", "k8s.io", "nvidia.com", "aliyun.accelerator", "alibabacloud.com", "amd.com")


def settle(plan: Forecast, placement: Placement) -> tuple[Placement, tuple[Requirement, ...]]:
    """The placement without its requirements on labels that we cannot see, and those requirements."""
    assumed: list[Requirement] = []

    def settled(requirement: Requirement) -> Requirement:
        requirement = _by_name(plan, requirement)
        if requirement.holds(None) or not _may_appear(plan, requirement):
            return requirement
        assumed.append(requirement)
        return _ALWAYS

    terms = tuple(tuple(map(settled, term)) for term in placement.terms)
    if any(term and _ALWAYS not in term and index_of(plan).meeting_all(term) for term in terms):
        assumed.clear()
    selector = tuple(map(settled, placement.selector))
    return placement._replace(selector=selector, terms=terms), tuple(dict.fromkeys(assumed))


def _by_name(plan: Forecast, requirement: Requirement) -> Requirement:
    unlabelled = requirement.key == HOSTNAME_LABEL and HOSTNAME_LABEL not in index_of(plan).label_keys
    return requirement._replace(key=NAME_FIELD) if unlabelled else requirement


def _may_appear(plan: Forecast, requirement: Requirement) -> bool:
    index, key = index_of(plan), requirement.key
    if key == NAME_FIELD:
        return not index.meeting(requirement) and bool(index.autoscaled)
    if index.by_label(key).get(None) != index.all or key.startswith("gpu-platform/"):
        return False
    if key in _PREDICTED and PRODUCT_LABEL in index.label_keys:
        return False
    discovery = next((program for prefix, program in _DISCOVERY.items() if key.startswith(prefix)), None)
    return bool(index.planned or (discovery and plan.daemons_of(discovery)))


def unconfirmed(plan: Forecast, assumed: tuple[Requirement, ...]) -> Refusal | None:
    """A label that somebody has to set by hand, or whose writer is not installed."""
    for requirement in assumed:
        undiscovered = requirement.key in _PREDICTED and plan.cluster.complete and not plan.daemons_of(Program.GFD)
        if undiscovered or not requirement.key.partition("/")[0].endswith((*_WRITTEN_BY_THE_CLUSTER, NAME_FIELD)):
            text = f"selects {requirement}, which no node is known to carry"
            fix = "make sure that the nodes have the label, or select on gpu-platform/pool"
            return Refusal(Cause.SELECTOR, "nodeSelector", text, fix, certain=False)
    return None


def selector_refusal(plan: Forecast, placement: Placement, refused: NodeSet) -> Refusal:
    """Its text reads on from the name of the nodes."""
    index = index_of(plan)
    requirements = [*placement.selector, *(one for term in placement.terms for one in term)]
    unmet = min(requirements, key=lambda one: (index.meeting(one) & refused).bit_count(), default=None)
    about = "nodeSelector" if unmet in placement.selector else "affinity"
    if unmet is None or not refused & ~index.meeting(unmet):
        return Refusal(Cause.SELECTOR, about, "does not meet its node affinity", "give every term an expression")
    if unmet.key == NAME_FIELD:
        return Refusal(Cause.SELECTOR, about, f"is not named {listed(unmet.values)}", "correct the node's name")
    samples = [node.labels.get(unmet.key) for node in index.samples(refused & ~index.meeting(unmet))]
    values = sorted({value for value in samples if value is not None})
    has = f"has {unmet.key}={listed(values)}" if values else f"has no label {unmet.key}"
    return Refusal(Cause.SELECTOR, about, f"{has}, and the pod selects {unmet}", _selector_fix(unmet, values))


def _selector_fix(unmet: Requirement, values: list[str]) -> str:
    if unmet.key == PRODUCT_LABEL and unmet.operator == "In":
        wanted = set(map(bare_product, unmet.values))
        if same_card := next((value for value in values if bare_product(value) in wanted), None):
            return f"select {same_card}: the label ends in -SHARED or -MIG-<profile> only while cards are shared or cut"
    near = closest(unmet.values[0], values) if unmet.operator == "In" and unmet.values else None
    return f"did you mean {near!r}?" if near else "correct the selector, or label the nodes"
