"""What the next `up` would do to a running cluster."""

from collections.abc import Iterator
from dataclasses import replace

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.source import dotted
from gpu_platform.core.tree import Values, as_map, dig, leaves, merge
from gpu_platform.desired import Stack
from gpu_platform.review.impact.compare import compare
from gpu_platform.review.impact.model import Impact
from gpu_platform_cli.running.fields import trimmed
from gpu_platform_cli.running.membership import members_of
from gpu_platform_cli.running.observation import Observation


def next_up(stack: Stack, seen: Observation) -> Impact:
    planned = stack.blueprint
    releases = [
        replace(
            install.as_release(),
            values=merge(_restated_defaults(release.values, install.defaults), install.values),
            repository=release.repository,
            protected=release.protected,
        )
        for release in planned.releases
        if (install := seen.install_of(release))
    ]
    objects = [
        replace(one, body=trimmed(live.body, one.body), source=live.source)
        for one in planned.objects
        if (live := seen.counterpart(one))
    ]
    mentioned = {
        (one.namespace, value) for one in releases for _, value in leaves(one.values) if isinstance(value, str)
    }
    objects += [
        # The user's own ConfigMap stays in the cluster when no release names it any more.
        KubeObject(one.body, one.source, retained=True)
        for one in seen.of("ConfigMap")
        if (one.namespace, one.name) in mentioned and not planned.find("ConfigMap", one.name, one.namespace)
    ]
    nodes = tuple(live for live, _ in members_of(stack, seen))
    before = Blueprint(
        tuple(releases), tuple(objects), nodes, planned.cluster._replace(complete=False), planned.waivers
    )
    return compare(before, planned)


def _restated_defaults(wanted: Values, defaults: Values) -> Values:
    """Those of the stack's values that only say what the chart does anyway, and so change nothing."""
    same = {key: value for key, value in wanted.items() if _is_default(value, defaults.get(key))}
    sections = {
        key: _restated_defaults(value, as_map(defaults.get(key)))
        for key, value in wanted.items()
        if isinstance(value, dict)
    }
    return {key: value for key, value in sections.items() if value} | same


def _is_default(value: object, default: object) -> bool:
    return value in ([], "") if default is None else value == default


def dropped_secrets(stack: Stack, seen: Observation) -> Iterator[str]:
    for release in stack.blueprint.releases:
        if install := seen.install_of(release):
            dropped = [dotted(path) for path in install.withheld if dig(release.values, *path) is None]
            if dropped:
                yield (
                    f"The release {install.title} has secret values that the next `up` removes: {', '.join(dropped)}. "
                    "Put each in a Kubernetes Secret, and name that in the stack."
                )
