"""Every difference, then every rule on what really runs."""

from dataclasses import replace

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.node_objects import PRODUCT_LABEL
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Finding, Severity
from gpu_platform.preflight import version_mismatch
from gpu_platform.review.rulebook import UNUSED_WAIVER
from gpu_platform.review.verdict import judge
from gpu_platform_cli.drift.causes import Cause
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.drift.installs import install_differences, policy_state
from gpu_platform_cli.drift.leftovers import is_absent, leftovers
from gpu_platform_cli.drift.nodes import node_differences
from gpu_platform_cli.drift.pods import platform_pods, waiting_pods
from gpu_platform_cli.running.helm import helm_owner

_NOT_SETTINGS = ("Node", "Pod", "ResourceSlice", "ResourceClaim", "Secret")
_SHAPES_NODES = ("ClusterPolicy/", "ConfigMap/", "DaemonSet/", "Release/")


def findings_of(both: Comparison) -> list[Finding]:
    """Errors first. Waivers are not yet applied."""
    if is_absent(both):
        return list(leftovers(both))
    installs = list(install_differences(both))
    first = next((one for one in installs if (one.object or "").startswith(_SHAPES_NODES)), None)
    findings = [
        *version_mismatch(both.stack, both.seen.version or both.stack.site.kubernetes),
        *installs,
        *node_differences(both, first and Cause(first.message, first.fix)),
        *policy_state(both),
        *platform_pods(both),
        *waiting_pods(both),
        *_broken_rules(both),
    ]
    return sorted(findings, key=lambda found: list(Severity).index(found.severity))


def _broken_rules(both: Comparison) -> list[Finding]:
    planned, seen = both.stack.blueprint, both.seen
    releases = {install.title for install in seen.known_installs}

    def is_judged(found: KubeObject) -> bool:
        """A chart's objects are judged through its values, but for those that programs read while they run."""
        read_live = found.kind in ("ClusterPolicy", "ConfigMap", "Prometheus", "DeviceClass", "StorageClass")
        return found.kind not in _NOT_SETTINGS and (read_live or helm_owner(found) not in releases)

    live = seen.blueprint(planned.cluster._replace(kubernetes=seen.version), filter(is_judged, seen.objects))
    protected = {release.chart: release.protected for release in planned.releases}
    live = replace(
        live,
        releases=tuple(replace(one, protected=protected.get(one.chart)) for one in live.releases),
        nodes=tuple(_with_declared_cut(node, wanted) for node, wanted in both.members),
    )
    return [found for found in judge(live).findings if found.rule != UNUSED_WAIVER.id]


def _with_declared_cut(live: Node, planned: Node) -> Node:
    """No label says how a host cuts its cards, nor how many cards are behind a node's MIG instances."""
    gpus = planned.gpus if "-MIG-" in live.labels.get(PRODUCT_LABEL, "") else live.gpus or planned.gpus
    annotations = {**live.annotations, **planned.annotations}
    return replace(
        live,
        card=live.card or planned.card,
        gpus=gpus,
        annotations=annotations,
        host_reserve_gib=planned.host_reserve_gib,
    )
