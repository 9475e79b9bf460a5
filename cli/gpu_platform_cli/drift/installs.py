"""Releases and objects against what the stack, and each release's own manifest, say they should be."""

from collections.abc import Iterator
from typing import Any

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.rules import Finding
from gpu_platform.core.source import KeyPath, Source, dotted
from gpu_platform.core.tree import Values, as_text, dig, leaves, merge
from gpu_platform.readiness import policy_fault
from gpu_platform.review import drift
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.running.fields import applied_fields, differing
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.secrets import without_secrets

_WATCHED_KINDS = ("ClusterPolicy", "DaemonSet", "Deployment", "ConfigMap", "DeviceClass", "StorageClass")
_MOST_FIELDS = 5
_LONGEST_VALUE = 60


def install_differences(both: Comparison) -> Iterator[Finding]:
    installed = dict(both.installed)
    for release in both.stack.blueprint.releases:
        if release in installed:
            yield from _release(both, release, installed[release])
            yield from _rendered(both, release, installed[release])
        else:
            yield _missing(both, release)
    for planned in both.stack.blueprint.objects:
        live = both.seen.counterpart(planned)
        if live is None:
            yield _gone(planned, planned.source, both.up)
        elif fields := _edited_fields(planned, live):
            yield _edited(
                planned, fields, planned.source, f"write the change into the stack file, or undo it: {both.up}"
            )


def policy_state(both: Comparison) -> Iterator[Finding]:
    for policy in both.seen.of("ClusterPolicy")[:1]:
        if fault := policy_fault(both.promised, policy.body):
            fix = f"mend any failing pod first, then see: kubectl describe clusterpolicy {policy.name}"
            yield drift.POLICY_NOT_READY.finding(policy.source, fault, fix, object=policy.title)


def _missing(both: Comparison, release: Release) -> Finding:
    message, fix = f"the release {release.namespace}/{release.name} is not installed", both.up
    if other := next((one for one in both.seen.known_installs if one.chart == release.chart), None):
        message, fix = f"{message}, but {other.title} is", f"gpu-platform adopt -s {both.stack_name}"
    return drift.RELEASE_MISSING.finding(release.source, message, fix, object=f"Release/{release.name}")


def _release(both: Comparison, release: Release, install: Install) -> Iterator[Finding]:
    subject = f"Release/{release.name}"
    if install.status != "deployed":
        message = f"revision {install.revision} of the release {install.title} is {install.status}"
        fix = (
            f"unless an update is running: gpu-platform recover -s {both.stack_name}"
            if install.interrupted
            else both.up
        )
        yield drift.RELEASE_UNFINISHED.finding(release.source, message, fix, object=subject)
    fix = f"write the change into the stack file, or apply the stack: {both.up}"
    if (install.chart, install.version.removeprefix("v")) != (release.chart, release.version.removeprefix("v")):
        message = f"the release {install.title} runs {install.chart} {install.version}, not {release.version}"
        yield drift.RELEASE_DIFFERS.finding(release.version_setting.at, message, fix, object=subject)
    if paths := _changed_values(release.values, install):
        shown, wanted = merge(install.defaults, install.values), merge(install.defaults, _shown(release.values))
        hidden = {path[:size] for path in install.withheld for size in range(1, len(path) + 1)}
        fields = [
            dotted(path) if path in hidden else _change(path, dig(wanted, *path), dig(shown, *path)) for path in paths
        ]
        if any(dig(release.values, *path) is None for path in paths):
            # The provider's diff overlooks a value that it never set.
            fix += f". That keeps a value that was added by hand: helm rollback {install.name} -n {install.namespace}"
        message = f"the release {install.title} has other values than the stack: {_some(fields)}"
        yield drift.RELEASE_DIFFERS.finding(release.locate(paths[0]), message, fix, object=subject)


def _changed_values(wanted: Values, install: Install) -> list[KeyPath]:
    """A value that only repeats the chart's default is no change, nor is an empty one that the provider drops."""
    ours, theirs = (dict(leaves(merge(install.defaults, values))) for values in (wanted, install.raw_values))
    return [
        path
        for path in {**ours, **theirs}
        if _without_empties(ours.get(path)) != _without_empties(theirs.get(path))
        and not (path in ours and ours[path] in (None, []) and dig(install.raw_values, *path) is None)
    ]


def _without_empties(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _without_empties(item)) is not None} or None
    return [_without_empties(item) for item in value] or None if isinstance(value, list) else value


def _rendered(both: Comparison, release: Release, install: Install) -> Iterator[Finding]:
    """Pulumi sees only Helm's record, so neither `up` nor `refresh` notices these."""
    if install.status != "deployed":
        return
    home = install.namespace
    fix = f"restore it: helm get manifest {install.name} -n {home} | kubectl apply -n {home} -f -"
    for applied in install.rendered(*_WATCHED_KINDS):
        namespace = applied.namespace or home
        if applied.kind == "ConfigMap" and namespace != home:
            continue  # Only the platform's own namespaces were read.
        live = both.seen.find(applied.kind, applied.name, namespace)
        if live is None:
            yield _gone(applied, release.source, fix)
        elif fields := _edited_fields(applied, live, install):
            yield _edited(applied, fields, release.source, f"write the change under values.{release.chart}, or {fix}")


def _edited_fields(applied: KubeObject, live: KubeObject, install: Install | None = None) -> list[str]:
    wanted = {"metadata": {"labels": applied.labels}} if install is None else {}
    found = list(differing(wanted | applied_fields(applied.body), live.body))
    if install:
        found = [one for one in found if one[2] is not None or _was_stored(applied, one[0], one[1], install)]
    if applied.kind == "ClusterPolicy":
        found += _added_by_hand(applied, live)
    # Any text may be a secret in these, and an `env` entry's value does not show what it is.
    quiet = applied.kind in ("Secret", "ConfigMap")
    return [
        dotted(path) if quiet or "value" in path or "args" in path else _change(path, ours, theirs)
        for path, ours, theirs in found
    ]


def _was_stored(applied: KubeObject, path: KeyPath, value: Any, install: Install) -> bool:
    """The API server drops a field that a CRD lacks, or whose feature gate is off, so its absence may be no edit."""
    if applied.kind == "ClusterPolicy":
        return dig(install.raw_values, *path[1:]) is not None
    return applied.kind == "ConfigMap" or "nodeSelector" in path or isinstance(value, list)


def _added_by_hand(applied: KubeObject, live: KubeObject) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Fields that the manifest lacks may be the CRD's defaults. Those that kubectl owns are not."""
    for entry in live.get("metadata", "managedFields").elements():
        if entry["manager"].text.startswith("kubectl"):
            for path, _ in leaves(entry.get("fieldsV1", "f:spec").value or {}):
                field = ("spec", *(str(part).removeprefix("f:") for part in path))
                value = dig(live.body, *field)
                if dig(applied.body, *field) in (None, "") and value not in (None, "") and not isinstance(value, dict):
                    yield field, None, value


def _shown(values: Values) -> Values:
    return without_secrets(values, lambda _: False)[0]


def _change(path: KeyPath, wanted: Any, actual: Any) -> str:
    name = next((part for part in reversed(path) if isinstance(part, str)), "")
    words = ["unset" if value is None else as_text(_shown({name: value}).get(name)) for value in (actual, wanted)]
    readable = all(word and len(word) <= _LONGEST_VALUE for word in words)
    return f"{dotted(path)} is {words[0]}, not {words[1]}" if readable else dotted(path)


def _some(fields: list[str]) -> str:
    more = len(fields) - _MOST_FIELDS
    return "; ".join(fields[:_MOST_FIELDS]) + (f"; and {more} more" if more > 0 else "")


def _title(found: KubeObject) -> str:
    return found.title + (f" in {found.namespace}" if found.namespace else "")


def _gone(wanted: KubeObject, at: Source, fix: str) -> Finding:
    return drift.OBJECT_MISSING.finding(at, f"{_title(wanted)} is not in the cluster", fix, object=wanted.title)


def _edited(wanted: KubeObject, fields: list[str], at: Source, fix: str) -> Finding:
    return drift.OBJECT_DIFFERS.finding(at, f"{_title(wanted)} differs: {_some(fields)}", fix, object=wanted.title)
