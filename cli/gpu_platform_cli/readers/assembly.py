"""What the files hold, put together as Blueprints."""

from dataclasses import replace

from gpu_platform.core.blueprint import Blueprint, KubeObject, Release
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import InputError, Mistake, Source
from gpu_platform.core.tree import YamlMap
from gpu_platform.review.input_rules import NOT_CHECKED
from gpu_platform_cli.readers.contents import Contents
from gpu_platform_cli.readers.installers import argocd, flux, helm, k3s, kustomize
from gpu_platform_cli.readers.installers.value_files import ValueFiles
from gpu_platform_cli.readers.manifests import blueprint_of
from gpu_platform_cli.readers.node_facts import with_observed
from gpu_platform_cli.readers.paths import InputFile
from gpu_platform_cli.readers.reading import Reading
from gpu_platform_cli.readers.values import layered


def assemble(contents: Contents) -> list[Reading]:
    files = _without_stack(contents)
    if not contents.stacks:
        return [files._replace(blueprint=with_stated_facts(files.blueprint, contents))]
    readings, mistakes = [], list[Mistake]()
    for stack in contents.stacks:
        try:
            plan = with_stated_facts(_stack_with(stack, files.blueprint), contents)
            readings.append(files._replace(blueprint=plan, stack_file=stack.name))
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
    return readings


def _without_stack(contents: Contents) -> Reading:
    plan, value_files = blueprint_of(contents.objects), ValueFiles(contents.unsorted)
    declared = [
        *argocd.declared(plan, value_files),
        *flux.declared(plan, value_files),
        *k3s.declared(plan),
        *kustomize.declared(plan, value_files),
        *(one for file in contents.helmfiles for one in helm.in_helmfile(_whole(file), value_files)),
        *(one for file in contents.parent_charts for one in helm.in_parent_chart(_whole(file), value_files)),
    ]
    # A values file that a declared release names is part of that release, and not one of its own.
    own = [one for one in (*contents.releases, contents.chosen) if one and one.source.file not in value_files.used]
    findings = [
        found for found in contents.findings if found.rule != NOT_CHECKED.id or found.at.file not in value_files.used
    ]
    return Reading(replace(plan, releases=tuple(own)), findings).with_declared(declared)


def _whole(document: YamlMap) -> Setting:
    return KubeObject(document, Source(document.file, document.line)).get()


def _stack_with(file: InputFile, files: Blueprint) -> Blueprint:
    from gpu_platform.stack_file import parse_stack  # It brings pydantic, which other files do not need.

    stack = parse_stack(file.text, file.name)
    plan = stack.blueprint
    ours = {release.chart for release in plan.releases}
    return replace(
        plan,
        releases=(
            *(_overridden(release, files) for release in plan.releases),
            *(release for release in files.releases if release.name or release.chart not in ours),
        ),
        objects=(*plan.objects, *files.objects),
        nodes=tuple(with_observed(plan.nodes, files.nodes, stack.spec.pools)) if files.nodes else plan.nodes,
    )


def _overridden(release: Release, files: Blueprint) -> Release:
    """A values file for a chart that the stack installs is one more layer of that release."""
    layers = [given.values for given in files.releases if given.chart == release.chart and not given.name]
    return layered(release, layers) if layers else release


def with_stated_facts(plan: Blueprint, contents: Contents) -> Blueprint:
    for written in contents.cluster_files:
        from gpu_platform_cli.readers.cluster_facts import with_cluster_facts  # It brings pydantic too.

        plan = with_cluster_facts(plan, written)
    return plan
