"""What the files hold, put together as Blueprints."""

from dataclasses import replace
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.rules import Finding
from gpu_platform.core.source import InputError, Mistake
from gpu_platform_cli.readers.contents import Contents
from gpu_platform_cli.readers.node_facts import infer_cluster, with_observed
from gpu_platform_cli.readers.paths import InputFile
from gpu_platform_cli.readers.values import layered


class Reading(NamedTuple):
    blueprint: Blueprint
    findings: list[Finding]  # About the files themselves.
    stack_file: str | None = None


def assemble(contents: Contents) -> list[Reading]:
    listed = [found for found in contents.objects if found.kind == "Node" and not found.group]
    nodes = tuple({found.name: node_from_object(found.body, found.source) for found in listed}.values())
    files = Blueprint(
        releases=(*contents.releases, *([contents.chosen] if contents.chosen else [])),
        objects=tuple(found for found in contents.objects if found.kind != "Node" or found.group),
        nodes=nodes,
        cluster=infer_cluster(nodes),
    )
    if not contents.stacks:
        return [Reading(_with_stated_facts(files, contents), contents.findings)]
    readings, mistakes = [], list[Mistake]()
    for stack in contents.stacks:
        try:
            plan = _with_stated_facts(_stack_with(stack, files), contents)
            readings.append(Reading(plan, contents.findings, stack.name))
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
    return readings


def _stack_with(file: InputFile, files: Blueprint) -> Blueprint:
    from gpu_platform.stack_file import parse_stack  # It brings pydantic, which other files do not need.

    stack = parse_stack(file.text, file.name)
    plan = stack.blueprint
    selectors = {name: dict(pool.selector) for name, pool in stack.spec.pools.items()}
    ours = {release.chart for release in plan.releases}
    return replace(
        plan,
        releases=(
            *(_overridden(release, files) for release in plan.releases),
            *(release for release in files.releases if release.name or release.chart not in ours),
        ),
        objects=(*plan.objects, *files.objects),
        nodes=tuple(with_observed(plan.nodes, files.nodes, selectors)) if files.nodes else plan.nodes,
    )


def _overridden(release: Release, files: Blueprint) -> Release:
    """A values file for a chart that the stack installs is one more layer of that release."""
    layers = [given.values for given in files.releases if given.chart == release.chart and not given.name]
    return layered(release, layers) if layers else release


def _with_stated_facts(plan: Blueprint, contents: Contents) -> Blueprint:
    for written in contents.cluster_files:
        from gpu_platform_cli.readers.cluster_facts import with_cluster_facts  # It brings pydantic too.

        plan = with_cluster_facts(plan, written)
    return plan
