"""What stays in a cluster after `pulumi destroy`."""

from collections.abc import Iterator, Sequence

from gpu_platform.ack.effect import MODE_LABEL
from gpu_platform.core.blueprint import KubeObject, group_by
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Finding
from gpu_platform.core.tree import dig
from gpu_platform.core.versions import PROMETHEUS_STACK
from gpu_platform.review import drift
from gpu_platform_cli.drift.causes import Cause
from gpu_platform_cli.drift.comparison import Comparison

_CRD_GROUPS = ("nvidia.com", "nfd.k8s-sigs.io", "volcano.sh", "monitoring.coreos.com")
_LABEL_PREFIXES = ("nvidia.com/", "gpu-platform/", "feature.node.kubernetes.io/", "amd.com/")
_BUILT_IN_NAMESPACES = ("default", "kube-system")
_MOST_NAMES = 12


def is_absent(both: Comparison) -> bool:
    labelled = any(live.pool for live, planned in both.members if not planned.autoscaled)
    owned = (one for one in both.stack.blueprint.objects if not one.patch and not one.retained)
    promised = both.stack.blueprint.releases or any(not node.autoscaled for node in both.stack.blueprint.nodes)
    return bool(promised) and not (both.installed or labelled or any(map(both.seen.counterpart, owned)))


def kept_mode(node: Node) -> Cause | None:
    mode = node.labels.get(MODE_LABEL, "default")
    if mode == "default":
        return None
    return Cause(
        f"It keeps {MODE_LABEL}={mode}, since a node without that label gets no plugin from ACK",
        f"kubectl label node {node.name} {MODE_LABEL}=default --overwrite",
    )


def leftovers(both: Comparison) -> Iterator[Finding]:
    at = both.stack.site.at("cluster", "context")
    message = "the cluster has none of the stack's releases or node labels: it was destroyed, or never applied"
    yield drift.NOT_DEPLOYED.finding(at, message, f"pulumi up -s {both.stack_name}")
    for cause in (*_objects(both), *_definitions(both)):
        yield drift.LEFT_BEHIND.finding(at, cause.why, cause.next_step)
    for live in both.seen.nodes.values():
        if kept := kept_mode(live):
            yield drift.LEFT_BEHIND.finding(at, f"node {live.name}: {kept.why}", kept.next_step, node=live.name)
    marked = [live.name for live, _ in both.members if any(key.startswith(_LABEL_PREFIXES) for key in live.labels)]
    if marked:
        message = f"labels of feature discovery, the operator or a node group remain on {_some(marked)}"
        yield drift.LEFT_BEHIND.finding(at, message, "they do no harm; `kubectl label node NODE KEY-` removes one")
    for live in (live for live, _ in both.members if live.labels.get("nvidia.com/mig.config.state")):
        if "-MIG-" in live.labels.get("nvidia.com/gpu.product", "") or any("/mig-" in key for key in live.allocatable):
            message = f"the cards of node {live.name} may still be cut into MIG instances"
            yield drift.LEFT_BEHIND.finding(at, message, "on the node: nvidia-smi -mig 0", node=live.name)


def _objects(both: Comparison) -> Iterator[Cause]:
    planned = both.stack.blueprint
    kept = [
        live
        for one in planned.objects
        if (one.retained or one.kind == "Namespace") and one.name not in _BUILT_IN_NAMESPACES
        if (live := both.seen.counterpart(one))
    ]
    homes = {release.namespace for release in planned.releases}
    volumes = [one for one in both.seen.of("PersistentVolumeClaim") if one.namespace in homes and one not in kept]
    for (kind, home), alike in group_by([*kept, *volumes], lambda one: (one.kind, one.namespace)).items():
        names = sorted({one.name for one in alike})
        command = f"kubectl delete {kind.lower()} {' '.join(names)}{f' -n {home}' if home else ''}"
        yield Cause(
            f"{kind} {_some(names)} remains, with whatever it holds", f"once nothing in it is needed: {command}"
        )


def _definitions(both: Comparison) -> Iterator[Cause]:
    def family(definition: KubeObject) -> str | None:
        return next((group for group in _CRD_GROUPS if definition.name.endswith(f".{group}")), None)

    installs_prometheus = both.stack.blueprint.releases_of(PROMETHEUS_STACK)
    for group, alike in group_by(both.seen.of("CustomResourceDefinition"), family).items():
        if group and (group != "monitoring.coreos.com" or installs_prometheus):
            names = [one.name for one in alike if not dig(one.body, "metadata", "deletionTimestamp")]
            fix = f"this also deletes every object of these kinds: kubectl delete crd {' '.join(names)}"
            yield from [Cause(f"Helm leaves the CRDs {_some(names)}", fix)] if names else []


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
