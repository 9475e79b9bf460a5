"""The resources of a Pulumi program, as the policy pack sees them, read into Blueprints."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, group_by
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Finding, Severity
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import InputError, Source
from gpu_platform.core.text_files import read_text
from gpu_platform.core.tree import Values, as_map, as_text, dig
from gpu_platform.core.versions import GPU_OPERATOR, VOLCANO
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform.desired import Stack
from gpu_platform.review.pulumi_rules import AUTO_NAMED
from gpu_platform.stack_file import stack_from_config
from gpu_platform.volcano.rules import webhook_has_a_certificate
from gpu_platform_cli.readers.assembly import assemble, with_stated_facts
from gpu_platform_cli.readers.contents import Contents, sort_files
from gpu_platform_cli.readers.declared import (
    Declared,
    Unread,
    ValuesLayer,
    known_chart,
    on_line,
    pruned,
    without_placeholders,
)
from gpu_platform_cli.readers.manifests import objects_in
from gpu_platform_cli.readers.node_facts import with_observed
from gpu_platform_cli.readers.paths import input_files
from gpu_platform_cli.readers.reading import Reading

UNKNOWN = object()  # A value that a preview does not have yet.
_PLATFORM = "gpu-platform:index:GpuPlatform"
_RELEASE = "kubernetes:helm.sh/v3:Release"
_CHART = "kubernetes:helm.sh/v4:Chart"


class Resource(NamedTuple):
    urn: str
    type: str
    inputs: Values  # Plain data, with UNKNOWN in places.
    protected: bool = False
    context: str | None = None  # These two are its provider's, and tell one cluster from another.
    kubeconfig: str | None = None

    @property
    def at(self) -> Source:
        return Source(self.urn)


def judge_program(resources: Sequence[Resource], project: Path, files: Sequence[str] = ()) -> list[Finding]:
    """A finding's file is the URN of its resource. `files` add what a program cannot show, such as a node list."""
    try:
        beside = sort_files(input_files(project / name for name in files), other_stacks=False)
        readings = [_read(group, project, beside) for group in _by_cluster(resources)]
    except InputError as error:
        return [Finding.of_mistake(mistake) for mistake in error.mistakes]
    return list(dict.fromkeys(_as_certain(found) for reading in readings for found in reading.verdict().findings))


def _by_cluster(resources: Sequence[Resource]) -> list[list[Resource]]:
    """Providers that do not visibly differ are taken to reach one cluster."""
    groups = [
        [
            one._replace(context=as_text(dig(one.inputs, "cluster", "context"))) if one.type == _PLATFORM else one
            for one in resources
            if one.type.startswith("kubernetes:") or one.type == _PLATFORM
        ]
    ]
    for identity in (attrgetter("context"), attrgetter("kubeconfig")):
        groups = [
            part
            for group in groups
            for part in (group_by(group, identity).values() if len({*map(identity, group)} - {None}) > 1 else [group])
        ]
    return groups


def _read(resources: Sequence[Resource], project: Path, beside: Contents) -> Reading:
    files = assemble(beside)[0]
    # Of two that clash, rules blame the later, which should be the one that was added by hand.
    resources = sorted(resources, key=lambda one: _PLATFORM not in one.urn)
    releases = [(one, declared) for one in resources if (declared := _declared(one, project))]
    objects = [found for one in resources for found in _objects(one)]
    plan = replace(files.blueprint, objects=(*files.blueprint.objects, *(o for o in objects if o.kind != "Node")))
    platform = next((one for one in resources if one.type == _PLATFORM and one.inputs), None)
    if platform:
        plan = with_stated_facts(_on_platform(plan, stack_from_config(_known(platform.inputs)), objects), beside)
    findings = [found for resource, declared in releases for found in _how_it_is_installed(resource, declared)]
    reading = Reading(plan, [*files.findings, *findings])
    return reading.with_declared([declared for _, declared in releases])


def _on_platform(plan: Blueprint, stack: Stack, objects: Sequence[KubeObject]) -> Blueprint:
    """The spec gives the hardware, the facts and the waivers. All else is judged as it is finally sent."""
    patches = group_by((found for found in objects if found.kind == "Node"), lambda found: found.name)

    def labelled(node: Node) -> Node:
        pool = stack.pools[node.pool or ""]
        labels = {key: value for key, value in node.labels.items() if key not in {**pool.labels, **pool.kept_labels}}
        for patch in patches[node.name]:
            labels |= patch.labels
        return replace(node, labels=labels)

    planned = [labelled(node) if node.name in patches else node for node in stack.blueprint.nodes]
    nodes = with_observed(planned, plan.nodes, stack.spec.pools)
    return replace(plan, nodes=tuple(nodes), cluster=stack.blueprint.cluster, waivers=stack.blueprint.waivers)


def _is_unknown(value: Any) -> bool:
    return value is UNKNOWN


def _known(inputs: Values) -> Values:
    return as_map(pruned(inputs, _is_unknown))


def _objects(resource: Resource) -> Iterator[KubeObject]:
    """A chart or a YAML file is a component here, and the objects that it renders are resources of their own."""
    if match := re.fullmatch(r"kubernetes:(?:core/)?(?!helm\.sh/|yaml)([^:]+):(\w+?)(Patch)?", resource.type):
        body = on_line({"apiVersion": match[1], "kind": match[2], **_known(resource.inputs)}, resource.at)
        yield from (replace(found, patch=bool(match[3])) for found in objects_in([body]))


def _declared(resource: Resource, project: Path) -> Declared | None:
    """By now the provider has merged any value files into `values`, and has put a local chart's own version."""
    inputs = resource.inputs
    chart = _chart_name(as_text(inputs.get("chart")), project) if resource.type == _RELEASE else None
    if chart is None:
        return None
    unread = Unread(resource.at, "the values that are not known until the update", "pass plain values, not Outputs")
    values = inputs.get("values")
    layers: list[ValuesLayer] = [unread] if values is UNKNOWN else [on_line(as_map(values), resource.at)]
    return Declared(
        chart,
        resource.at,
        Setting.fixed(as_text(inputs.get("version")), "version", resource.at),
        without_placeholders(layers, _is_unknown, unread),
        as_text(inputs.get("name")) or resource.urn.rpartition("::")[2],
        as_text(inputs.get("namespace")),
        resource.protected,
    )


def _chart_name(reference: str, project: Path) -> str | None:
    """Of `repo/chart`, an OCI address, an archive, or a folder of any name."""
    if reference and "://" not in reference and (about := project / reference / "Chart.yaml").is_file():
        return known_chart(as_text(dig(parse_documents(read_text(about), str(about)), 0, "name")))
    return known_chart(re.sub(r"(-v?[0-9][^/]*)?\.tgz$|[:@][^/]*$", "", reference))


def _how_it_is_installed(resource: Resource, release: Declared) -> Iterator[Finding]:
    logical = resource.urn.rpartition("::")[2]
    auto_named = "name" not in resource.inputs or re.fullmatch(
        rf"{re.escape(logical)}-[0-9a-f]{{8}}", release.name or ""
    )
    if auto_named and release.chart in (GPU_OPERATOR.name, VOLCANO.name):
        message = f"the {release.chart} release {logical} gets a random name, so it cannot be replaced safely"
        yield AUTO_NAMED.finding(resource.at, message, f'pass name="{release.chart}" before the first update')


def _as_certain(found: Finding) -> Finding:
    """In files the hook may only be missing from what was given. Under helm.v4.Chart it is known not to run."""
    dropped = found.rule == webhook_has_a_certificate.id and f"{_CHART}$" in found.at.file
    return found._replace(severity=Severity.ERROR) if dropped else found
