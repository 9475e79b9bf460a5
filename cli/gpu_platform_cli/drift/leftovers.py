"""What stays in a cluster after `pulumi destroy`."""

from collections.abc import Iterator, Sequence

from gpu_platform.ack.effect import MODE_LABEL
from gpu_platform.core.blueprint import KubeObject, group_by
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Finding
from gpu_platform.core.tree import dig
from gpu_platform.core.versions import (
    AMD_PLUGIN,
    DEVICE_PLUGIN,
    DRA_DRIVER,
    GPU_OPERATOR,
    OLD_DRA_DRIVER,
    PROMETHEUS_STACK,
    VOLCANO,
)
from gpu_platform.review import drift
from gpu_platform_cli.drift.causes import Cause
from gpu_platform_cli.drift.comparison import Comparison

_CRD_GROUPS = {
    "nvidia.com": (GPU_OPERATOR, DRA_DRIVER, OLD_DRA_DRIVER),
    "nfd.k8s-sigs.io": (GPU_OPERATOR, DEVICE_PLUGIN, AMD_PLUGIN),
    "volcano.sh": (VOLCANO,),
    "monitoring.coreos.com": (PROMETHEUS_STACK,),
}
_LABEL_PREFIXES = ("nvidia.com/", "gpu-platform/", "feature.node.kubernetes.io/", "amd.com/")
_BUILT_IN_NAMESPACES = ("default", "kube-system")
_MOST_NAMES = 12


def is_absent(both: Comparison) -> bool:
    """A protected release may have outlived the destroy, so it counts only where nothing else can tell."""
    planned, charts = both.stack.blueprint, {install.chart for install in both.seen.known_installs}
    labelled = {live.name for live, _ in both.members if live.pool}
    signs = [node.name in labelled for node in planned.nodes if not node.autoscaled]
    signs += [release.chart in charts for release in planned.releases if not release.protected]
    signs = signs or [release.chart in charts for release in planned.releases]
    return bool(signs) and not any(signs)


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
    message = "the stack is not in the cluster: it was destroyed, or never applied"
    yield drift.NOT_DEPLOYED.finding(at, message, f"pulumi up -s {both.stack_name}")
    for cause in (*_releases(both), *_objects(both), *_definitions(both)):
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


def _releases(both: Comparison) -> Iterator[Cause]:
    for _, install in both.installed:
        fix = f"if the stack never had it: gpu-platform adopt -s {both.stack_name}. To remove it, lift its protection"
        yield Cause(f"the release {install.title} is still installed", fix)


def _objects(both: Comparison) -> Iterator[Cause]:
    planned = both.stack.blueprint
    in_use = {install.namespace for _, install in both.installed}
    kept = [
        live
        for one in planned.objects
        if (one.retained or one.kind == "Namespace") and one.name not in (*_BUILT_IN_NAMESPACES, *in_use)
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

    gone = {release.chart for release in both.stack.blueprint.releases}
    gone -= {install.chart for install in both.seen.known_installs}
    for group, alike in group_by(both.seen.of("CustomResourceDefinition"), family).items():
        if group and gone.intersection(chart.name for chart in _CRD_GROUPS[group]):
            names = [one.name for one in alike if not dig(one.body, "metadata", "deletionTimestamp")]
            fix = f"this also deletes every object of these kinds: kubectl delete crd {' '.join(names)}"
            yield from [Cause(f"Helm leaves the CRDs {_some(names)}", fix)] if names else []


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
