"""Helm releases: installed, removed, upgraded, or given other values."""

from collections.abc import Callable, Iterator, Sequence

from gpu_platform.core import versions
from gpu_platform.core.blueprint import Release
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.source import KeyPath, dotted
from gpu_platform.core.tree import Values, merge
from gpu_platform.core.versions import parse_version
from gpu_platform.dra.effect import is_before_renumbering
from gpu_platform.gpu_operator.defaults import BUNDLES, chart_defaults
from gpu_platform.review.impact import gpu_values, service_values
from gpu_platform.review.impact.effects import EVERY_PROGRAM, PODS_RESTART, Effect
from gpu_platform.review.impact.model import DATA_LOSS, EVICT, NONE, RESTART, Change, Move, unclassified
from gpu_platform.review.impact.sides import Sides, differing, known_to_differ

_OPERATOR, _DRA, _VOLCANO = versions.GPU_OPERATOR.name, versions.DRA_DRIVER.name, versions.VOLCANO.name
_OPERATOR_LINES = sorted({parse_version(version)[:2] for version in BUNDLES})
_EFFECTS = {
    _DRA: gpu_values.DRA_DRIVER,
    versions.DEVICE_PLUGIN.name: gpu_values.DEVICE_PLUGIN,
    versions.DCGM_EXPORTER.name: gpu_values.DCGM_EXPORTER,
    versions.AMD_PLUGIN.name: gpu_values.AMD_PLUGIN,
    _VOLCANO: service_values.VOLCANO,
    versions.PROMETHEUS_STACK.name: service_values.PROMETHEUS_STACK,
    versions.NFS_PROVISIONER.name: service_values.NFS_PROVISIONER,
}


def product_of(release: Release) -> str:
    """The DRA driver is one product under two chart names."""
    return _DRA if release.chart == versions.OLD_DRA_DRIVER.name else release.chart


def release_changes(sides: Sides) -> Iterator[Change]:
    before, after = ({product_of(one): one for one in plan.releases} for plan in (sides.old, sides.new))
    for product in sorted({*before, *after}):
        old, new = before.get(product), after.get(product)
        if old and new:
            yield from _edited(sides, old, new)
        elif old:
            yield removal(sides, old, f"{old.chart} is uninstalled")
        elif new and product in versions.CHARTS:
            yield Change("release-added", NONE, f"{new.chart} is installed", "It only adds pods.", at=new.source)
        elif new:
            yield unclassified(f"{new.chart} is installed", sides.kept, new.source)


def removal(sides: Sides, release: Release, summary: str) -> Change:
    """What uninstalling a release does, also when it is installed again afterwards."""
    product, own = product_of(release), _daemons_of(release)
    moves = tuple(move for move in sides.moves if move.old and any(map(own, sides.old.running[move.old.name])))
    programs = {daemon.program for daemon in sides.old.daemons if own(daemon)}
    if product == _VOLCANO:
        reason = "Its CRDs go with it, and so does every Queue and Volcano Job, with their pods."
        reason += " `up` refuses while the release is protected." if release.protected else ""
        return Change("volcano-removed", DATA_LOSS, summary, reason, tuple(move for move in sides.moves if move.old))
    if product == versions.NFS_PROVISIONER.name:
        return Change("storage-removed", DATA_LOSS, summary, service_values.CLASS_REMOVED)
    if product == versions.PROMETHEUS_STACK.name:
        return Change("release-removed", RESTART, summary, service_values.history_lost(release))
    if product not in versions.CHARTS:
        return unclassified(summary, sides.kept, None)
    if programs - {Program.EXPORTER, Program.NFD, Program.GFD}:
        return Change("release-removed", EVICT, summary, "The programs that provide the cards go with it.", moves)
    return Change("release-removed", RESTART, summary, "Its pods are deleted; GPU workloads keep running.", moves)


def _daemons_of(release: Release, programs: Sequence[Program] = EVERY_PROGRAM) -> Callable[[Daemon], bool]:
    product = product_of(release)
    origins = [f"chart {name}" for name in (product, *([versions.OLD_DRA_DRIVER.name] if product == _DRA else []))]
    return lambda daemon: (
        daemon.program in programs
        and (daemon.owner == "operator" if product == _OPERATOR else daemon.origin in origins)
    )


def _edited(sides: Sides, old: Release, new: Release) -> Iterator[Change]:
    changes = [*_upgrade(sides, old, new), *_values(sides, old, new), *service_values.retention_cuts(old, new)]
    if known_to_differ(old.repository, new.repository):
        summary = f"the {new.chart} chart comes from another repository"
        changes.append(Change("mirror", NONE, summary, "It is taken to hold the same chart.", at=new.source))
    yield from changes
    if {change.disruption for change in changes} == {NONE} and (reason := service_values.rolled_by_any_upgrade(new)):
        yield Change("upgrade", RESTART, f"Helm upgrades the release of {new.chart}", reason, at=new.source)
    if known_to_differ(old.protected, new.protected):
        summary = f"{new.chart} is {'now' if new.protected else 'no longer'} protected from being uninstalled"
        yield Change("protection", NONE, summary, "Only Pulumi's state changes.", at=new.locate(("protect",)))
    if known_to_differ(old.name, new.name) or known_to_differ(old.namespace, new.namespace):
        summary = f"{new.chart} is uninstalled, to come back as {new.namespace}/{new.name}"
        yield removal(sides, old, summary)._replace(at=new.source)


def _upgrade(sides: Sides, old: Release, new: Release) -> Iterator[Change]:
    if (old.chart, old.version.removeprefix("v")) == (new.chart, new.version.removeprefix("v")):
        return
    summary, at = f"{new.chart} goes from {old.version} to {new.version}", new.version_setting.at
    moves = sides.running(_daemons_of(new)) or ()
    if product_of(new) not in versions.CHARTS:
        yield unclassified(summary, sides.kept, at)
    elif product_of(new) == _DRA and is_before_renumbering(old.version) != is_before_renumbering(new.version):
        reason = (
            "That crosses the renumbering: its CRDs are applied by hand, claims are lost, and there is no way back."
        )
        yield Change("dra-renumbering", EVICT, summary, reason, moves, at)
    elif new.chart == _OPERATOR and (reason := _unsupported_step(old.version, new.version)):
        yield Change("operator-line", EVICT, summary, reason, moves, at)
    else:
        yield Change("upgrade", RESTART, summary, PODS_RESTART, moves, at, restarts=EVERY_PROGRAM if moves else ())
    if new.chart == _OPERATOR and (drivers := sides.running(_daemons_of(new, [Program.DRIVER]))):
        was, now = (plan.daemons_of(Program.DRIVER)[0].version.text for plan in (sides.old, sides.new))
        moved = f"moves the driver from {was} to {now}" if was != now else "changes the driver's manager container"
        summary = f"the operator's upgrade {moved}"
        yield Change("driver", EVICT, summary, gpu_values.DRIVER_RELOAD, drivers, at)


def _unsupported_step(old: str, new: str) -> str:
    start, end = parse_version(old)[:2], parse_version(new)[:2]
    if end < start:
        return "NVIDIA supports no downgrade to an earlier line, so nothing says that workloads survive it."
    skipped = ", ".join(".".join(map(str, line)) for line in _OPERATOR_LINES if start < line < end)
    return skipped and f"That skips {skipped}. NVIDIA supports only the next line, so upgrade one line at a time."


def _values(sides: Sides, old: Release, new: Release) -> Iterator[Change]:
    paths = differing(_in_effect(old, new.version), _in_effect(new, new.version))
    effects = gpu_values.operator_effects(new.version) if new.chart == _OPERATOR else _EFFECTS.get(product_of(new), ())
    for effect in effects:
        if covered := list(filter(effect.covers, paths)):
            yield from _apply(sides, effect, new, covered)
    if unknown := [path for path in paths if not any(effect.covers(path) for effect in effects)]:
        keys = [dotted(path) for path in unknown]
        yield unclassified(f"values of {new.chart} change", sides.kept, new.locate(unknown[0]), keys)


def _in_effect(release: Release, version: str) -> Values:
    """Over the defaults of one version for both sides: a default that moves with the chart is part of the upgrade."""
    if release.chart == versions.NFS_PROVISIONER.name:
        return merge(service_values.nfs_defaults(release), release.values)
    return merge(chart_defaults(version) if release.chart == _OPERATOR else {}, release.values)


def _apply(sides: Sides, effect: Effect, release: Release, paths: list[KeyPath]) -> Iterator[Change]:
    moves: tuple[Move, ...] | None = sides.running(_daemons_of(release, effect.programs)) if effect.programs else ()
    at, keys = release.locate(paths[0]), tuple(map(dotted, paths))
    if moves is not None:
        yield Change(effect.kind, effect.disruption, effect.summary, effect.reason, moves, at, keys, effect.programs)
    elif not effect.disruption > RESTART and not any(map(_daemons_of(release), sides.new.daemons)):
        # Its programs are not modelled in this form, so all that is known is that some pod changes.
        yield Change(effect.kind, effect.disruption, effect.summary, effect.reason, (), at, keys)
