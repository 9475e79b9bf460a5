"""A stack as plain files, which `check` reads back."""

from pathlib import Path

from gpu_platform.core.blueprint import Release
from gpu_platform.core.node_objects import node_to_objects
from gpu_platform.core.yaml_io import dump, dump_documents
from gpu_platform.desired import Stack
from gpu_platform.hosts.files import host_files
from gpu_platform_cli.readers.cluster_facts import dump_cluster_facts
from gpu_platform_cli.rendering.stages import label_script, stages_of

_NODES_HEADER = "# The nodes as `check` should see them. Do not apply this file: label the real nodes instead.\n"


def values_file_name(release: Release) -> str:
    return f"{release.chart}@{release.version}.values.yaml"


def plain_files(stack: Stack, folder: Path) -> dict[str, str]:
    plan = stack.blueprint
    stages = stages_of(plan)
    return {
        **{values_file_name(release): dump(release.values) for release in plan.releases},
        "manifests.yaml": dump_documents(found.body for found in (*stages.before, *stages.after)),
    }


def companion_files(stack: Stack) -> dict[str, str]:
    """What no deployment tool applies: nodes, cluster facts, and the files for hosts and for import."""
    monitoring = stack.features.monitoring
    nodes = [body for node in stack.blueprint.nodes for body in node_to_objects(node)]
    return {
        "nodes.yaml": _NODES_HEADER + dump({"apiVersion": "v1", "kind": "List", "items": nodes}),
        "cluster.yaml": dump_cluster_facts(stack.blueprint),
        "label-nodes.sh": label_script(stack),
        **{f"dashboards/{name}.json": text for name, text in (monitoring.dashboards if monitoring else {}).items()},
        **host_files(stack.features.hosts),
    }
