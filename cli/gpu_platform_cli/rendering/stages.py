"""The order that Pulumi keeps by dependencies, as stages that other tools can keep."""

import shlex
from typing import NamedTuple

from gpu_platform.core import versions
from gpu_platform.core.blueprint import Blueprint, KubeObject, Release
from gpu_platform.core.nodes import DRA_NODE_LABEL
from gpu_platform.core.source import unusable
from gpu_platform.desired import Stack
from gpu_platform.sharing.plugin_config import PLUGIN_CONFIG_LABEL

# What a release reads or runs in. Every other object may need a release's CRDs, webhook or runtime.
_PREREQUISITES = ("Namespace", "ConfigMap", "Secret", "RuntimeClass")
_MODE_LABELS = (PLUGIN_CONFIG_LABEL, DRA_NODE_LABEL)  # Left from an earlier mode, they would still act.
_RUNTIME_FROM = {
    versions.DEVICE_PLUGIN.name: (versions.GPU_OPERATOR,),
    **dict.fromkeys(
        (versions.DRA_DRIVER.name, versions.OLD_DRA_DRIVER.name, versions.DCGM_EXPORTER.name),
        (versions.GPU_OPERATOR, versions.DEVICE_PLUGIN),
    ),
}


class Stages(NamedTuple):
    before: list[KubeObject]
    releases: dict[Release, list[Release]]  # Each, with those that it waits for.
    after: list[KubeObject]

    def depth(self, release: Release) -> int:
        return 1 + max(map(self.depth, self.releases[release]), default=0)


def stages_of(plan: Blueprint) -> Stages:
    objects = sorted(plan.objects, key=lambda found: (found.kind != "Namespace", queue_depth(plan, found)))
    return Stages(
        before=[found for found in objects if found.kind in _PREREQUISITES],
        releases={release: plan.releases_of(*_RUNTIME_FROM.get(release.chart, ())) for release in plan.releases},
        after=[found for found in objects if found.kind not in _PREREQUISITES],
    )


def queue_depth(plan: Blueprint, found: KubeObject) -> int:
    """Volcano refuses a queue before its parent."""
    above: list[KubeObject] = []
    while (
        found.kind == "Queue"
        and (parent := plan.find("Queue", found.get("spec", "parent").text))
        and parent not in above
    ):
        above.append(found := parent)
    return len(above)


def remote_repository(release: Release, tool: str) -> str:
    address = release.repository or ""
    if "://" not in address:
        message = f"mirror.charts is the folder {address}, and {tool} takes charts from a repository"
        raise unusable(
            release.source, message, "push the charts to a repository, and give its https:// or oci:// address"
        )
    return address.rstrip("/")


def label_script(stack: Stack) -> str:
    """A GitOps tool must not own Node objects: it would create a misspelt one, and prune a real one."""
    lines = ["#!/bin/sh", "# Run this before the first sync, and after a change to the pools.", "set -eu"]
    for name, pool in stack.pools.items():
        labels = [f"{key}={value}" for key, value in {**pool.labels, **pool.kept_labels}.items()]
        if pool.spec.nodes:
            stale = [f"{key}-" for key in _MODE_LABELS if key not in pool.labels]
            kubectl = ["kubectl", f"--context={stack.spec.cluster.context}", "label", "--overwrite", "nodes"]
            lines.append(shlex.join([*kubectl, *sorted(pool.spec.nodes), *labels, *stale]))
        else:
            lines.append(f"# Give the node group of pool {name} these labels: {' '.join(labels)}")
    return "\n".join(lines) + "\n"
