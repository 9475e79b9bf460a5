"""What is said of the cluster itself, and the waivers."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Cluster, group_by
from gpu_platform.core.source import KeyPath, dotted
from gpu_platform.review.impact.effects import Effect, harmless, restarts
from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, Change, Move, worst
from gpu_platform.review.impact.objects import deletion
from gpu_platform.review.impact.releases import removal
from gpu_platform.review.impact.sides import Sides, differing, known_to_differ

_DECLARED = "It describes the cluster. What follows from it is listed by itself."
_DESCRIPTION = harmless("", "cluster-facts", "what is declared of the cluster changes", _DECLARED)
# Settings that act outside the cluster's objects. The first that covers a key applies.
_FACTS = (
    harmless("wait", "wait", "the wait at the end of `up` changes", "It only watches."),
    harmless("hosts", "host-files", "the host files change", "`up` does not apply them: render and run them yourself."),
    harmless("ack.alertsHash ack.notificationPolicyId", "alerts", "the alert rules in ARMS change"),
    restarts("ack.addon ack.clusterId", "cloud-addon", "the ARMS Prometheus add-on changes"),
)


def cluster_changes(sides: Sides) -> Iterator[Change]:
    old, new = sides.old.cluster, sides.new.cluster
    if known_to_differ(old.context, new.context):
        yield _other_cluster(sides)
    for key in ("kubernetes", "distribution"):
        if known_to_differ(before := getattr(old, key), after := getattr(new, key)):
            summary = f"cluster.{key} changes from {before} to {after}"
            yield Change("cluster-facts", NONE, summary, _DECLARED, at=new.locate(("cluster", key)))
    if known_to_differ(old.driver_version, new.driver_version):
        summary = f"the hosts' driver changes from {old.driver_version} to {new.driver_version}"
        reason = "`up` does not install it, but whoever does must stop every GPU workload on the node."
        yield Change("driver", EVICT, summary, reason, _nvidia_nodes(sides), new.locate(("driver", "version")))
    yield from _owners(sides)
    if old.complete and new.complete and sides.old.nodes and sides.new.nodes:
        yield from _facts(old, new)
        waivers = [{waiver._replace(source=new.locate(())) for waiver in plan.waivers} for plan in sides[:2]]
        if rules := sorted({waiver.rule for waiver in waivers[0] ^ waivers[1]}):
            reason = "A waiver changes what is reported, not what is applied."
            yield Change("waivers", NONE, "waivers change", reason, at=new.locate(("waivers",)), keys=tuple(rules))


def _nvidia_nodes(sides: Sides) -> tuple[Move, ...]:
    return tuple(move for move in sides.kept if move.node.has_nvidia_gpu)


def _other_cluster(sides: Sides) -> Change:
    old, new = sides.old, sides.new
    teardown = [removal(sides, release, release.chart) for release in old.releases]
    teardown += [deletion(sides, found) for found in old.objects]
    level = worst([EVICT, *(change.disruption for change in teardown)])
    reason = "Pulumi replaces every resource: all is installed on the new cluster and deleted from the old one."
    lost = [change.summary for change in teardown if change.disruption is DATA_LOSS]
    summary = f"cluster.context changes from {old.cluster.context} to {new.cluster.context}"
    moves = tuple(move for move in sides.moves if move.old)
    at = new.cluster.locate(("cluster", "context"))
    return Change("cluster-context", level, summary, reason, moves, at, tuple(lost))


def _owners(sides: Sides) -> Iterator[Change]:
    """What a new owner does to a node shows as programs that start and stop."""
    old, new = sides.old.cluster, sides.new.cluster
    for layer, owner in new.owners.items():
        if known_to_differ(before := old.owners.get(layer), owner):
            summary = f"the owner of {layer} changes from {before} to {owner}"
            yield Change("owner", NONE, summary, _DECLARED, at=new.locate((layer,)))


def _facts(old: Cluster, new: Cluster) -> Iterator[Change]:
    paths = differing(dict(old.facts), dict(new.facts))
    for effect, covered in group_by(paths, _effect_of_fact).items():
        keys = tuple(map(dotted, covered))
        yield Change(effect.kind, effect.disruption, effect.summary, effect.reason, (), new.locate(covered[0]), keys)


def _effect_of_fact(path: KeyPath) -> Effect:
    return next((effect for effect in _FACTS if effect.covers(path)), _DESCRIPTION)
