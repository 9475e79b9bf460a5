"""What stands in the way of taking a running install over, each with the steps that clear it."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import replace

from gpu_platform.core.blueprint import Blueprint, KubeObject, Release
from gpu_platform.core.daemons import ADVERTISERS
from gpu_platform.core.nodes import POOL_LABEL
from gpu_platform.core.source import Mistake
from gpu_platform.core.tree import as_map, as_text, dig, merge, nested
from gpu_platform.core.versions import GPU_OPERATOR, NFS_PROVISIONER, VOLCANO
from gpu_platform.desired import Stack
from gpu_platform.review.forecast import predict
from gpu_platform_cli.running.helm import MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE, Install, helm_owner
from gpu_platform_cli.running.membership import members_of
from gpu_platform_cli.running.observation import Observation
from gpu_platform_cli.takeover.state import Untracked

# Charts that people also install from rendered manifests, with the image that gives such an install away.
SIGNATURES = {VOLCANO.name: "vc-scheduler", GPU_OPERATOR.name: "gpu-operator"}
FIXED_CLASS_FIELDS = ("reclaimPolicy", "onDelete", "volumeBindingMode")
_NODE_TERMS = (
    "spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
)


def name_clashes(planned: Blueprint, seen: Observation, missing: Untracked) -> Iterator[Mistake]:
    """Things that have a name from the stack, and are somebody else's."""
    for release in planned.releases:
        install = seen.install_of(release)
        if install and install.chart != release.chart:
            message = f"the release {install.title} is of the chart {install.chart}, not {release.chart}"
            yield Mistake(release.source, message, f"choose another name under releases.{release.chart}")
        elif install and install.status == "uninstalled":
            fix = f"free its name: helm uninstall {install.name} -n {install.namespace}"
            yield Mistake(release.source, f"the release {install.title} was uninstalled with its history kept", fix)
    releases = {one.title for one in seen.installs}
    for found in (found for found in missing.objects if helm_owner(found) in releases):
        message = f"the stack would create {found.title}, which belongs to the Helm release {helm_owner(found)}"
        yield Mistake(found.source, message, "leave that part out of the stack, or uninstall that release first")


def obstacles(stack: Stack, stack_name: str, seen: Observation, missing: Untracked) -> Iterator[Mistake]:
    yield from name_clashes(stack.blueprint, seen, missing)
    for install in (one for one in missing.installs if one.interrupted):
        fix = f"let it finish, or if it was interrupted: gpu-platform recover -s {stack_name}"
        yield Mistake(install.source, f"the release is {install.status}", fix)
    for release in (one for one in stack.blueprint.releases if not seen.install_of(one)):
        yield from _installed_otherwise(release, seen)
    yield from _other_plugins(stack, seen)
    for release in stack.blueprint.releases_of(NFS_PROVISIONER):
        if found := seen.install_of(release):
            yield from _immutable_class(release, found)


def _immutable_class(release: Release, install: Install) -> Iterator[Mistake]:
    """Helm would fail the upgrade, and a preview does not look inside a release."""
    running, wanted = (
        as_map(merge(install.defaults, one).get("storageClass")) for one in (install.values, release.values)
    )
    fixed = {
        key: as_text(running.get(key))
        for key in FIXED_CLASS_FIELDS
        if as_text(running.get(key)) != as_text(wanted.get(key))
    }
    if fixed and running.get("name") == wanted.get("name"):
        yield Mistake(
            release.source,
            f"the stack would change {', '.join(fixed)} of the StorageClass, which Kubernetes does not allow",
            f"keep it as it is: values: {json.dumps({release.chart: {'storageClass': fixed}})}",
        )


def _installed_otherwise(release: Release, seen: Observation) -> Iterator[Mistake]:
    if other := next((one for one in seen.known_installs if one.chart == release.chart), None):
        yield Mistake(
            release.source,
            f"{release.chart} runs as the release {other.title}, and the stack would install a second copy",
            f"add to the stack: releases: {{{release.chart}: {{name: {other.name}, namespace: {other.namespace}}}}}",
        )
        return
    for workload in seen.running(SIGNATURES.get(release.chart, "")):
        if helm_owner(workload) != f"{release.namespace}/{release.name}":
            message = f"{release.chart} was installed without Helm, which refuses objects that it does not own"
            yield Mistake(workload.source, message, _handover(release, workload))


def _handover(release: Release, workload: KubeObject) -> str:
    home = workload.namespace
    steps = [
        f"kubectl label -n {home} -f MANIFEST --overwrite {MANAGED_BY}=Helm",
        f"kubectl annotate -n {home} -f MANIFEST --overwrite {RELEASE_NAME}={release.name} {RELEASE_NAMESPACE}={home}",
    ]
    if home != release.namespace:
        steps.insert(0, f"add to the stack: releases: {{{release.chart}: {{namespace: {home}}}}}")
    lines = "".join(f"\n    {step}" for step in steps)
    return f"hand it over in place, with the file that was applied as MANIFEST, and run adopt again:{lines}"


def _other_plugins(stack: Stack, seen: Observation) -> Iterator[Mistake]:
    """Plugins that the stack does not run, and that would share a node with one that it does."""
    planned, promised = stack.blueprint, predict(stack.blueprint)
    served = {node.name for node, daemon in promised.placed(*ADVERTISERS) if daemon.owner != "cloud"}
    after_up = [
        replace(live, labels={**live.labels, **wanted.labels})
        for live, wanted in members_of(stack, seen)
        if wanted.name in served
    ]
    ours = {f"{one.namespace}/{one.name}" for one in planned.releases}
    for found in seen.of("DaemonSet"):
        if helm_owner(found) in ours or planned.find("DaemonSet", found.name, found.namespace):
            continue
        alone = predict(Blueprint(objects=(found,), nodes=tuple(after_up)))
        if shared := next((node for node, daemon in alone.placed(*ADVERTISERS) if daemon.owner != "cloud"), None):
            message = f"this plugin and the stack's would both hand out the GPUs of node {shared.name}"
            yield Mistake(found.source, message, _retirement(found))


def _retirement(plugin: KubeObject) -> str:
    outside = {"key": POOL_LABEL, "operator": "DoesNotExist"}
    terms = [
        term | {"matchExpressions": [*term.get("matchExpressions", ()), outside]}
        for term in dig(plugin.body, *_NODE_TERMS.split(".")) or [{}]
    ]
    patch = nested(_NODE_TERMS, terms)
    command = ["kubectl", "patch", "daemonset", plugin.name, "-n", plugin.namespace or "", "-p", json.dumps(patch)]
    return (
        "make it leave each node as `up` puts that node in a pool, run adopt again, and delete it after `up`. "
        "Running pods keep their GPUs:"
        f"\n    {shlex.join(command)}"
    )
