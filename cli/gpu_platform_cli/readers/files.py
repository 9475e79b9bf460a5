"""Files into one Blueprint: a stack file, values files, manifests and node lists."""

import re
from collections.abc import Mapping

from gpu_platform.core.blueprint import Blueprint, Cluster, KubeObject, Release
from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.source import Source
from gpu_platform.core.tree import as_list, as_map
from gpu_platform.core.versions import CHARTS, parse_version
from gpu_platform.core.yaml_io import parse_documents


def read_texts(files: Mapping[str, str]) -> Blueprint:
    """`files` maps each file's name to its text."""
    releases, objects, nodes = [], [], []
    for name, text in files.items():
        documents = parse_documents(text, name)
        if match := re.fullmatch(r"(?:.*/)?([^@/]+?)(?:@(.+))?\.values\.yaml", name):
            values = as_map(documents[0]) if documents else {}
            version = match[2] or CHARTS[match[1]].default_version()
            releases.append(Release(match[1], version, values, Source(name, 1), written=values))
            continue
        for document in documents:
            for body in as_list(document.get("items")) or [document]:
                if body.get("kind") == "Node":
                    nodes.append(node_from_object(body, Source(name, body.line)))
                else:
                    objects.append(KubeObject(body, Source(name, body.line)))
    kubelet = next((node.kubelet for node in nodes if node.kubelet), "")
    cluster = Cluster(
        kubernetes=".".join(map(str, parse_version(kubelet))) or None,
        distribution=next((name for name in ("k3s", "rke2") if f"+{name}" in kubelet), None),
    )
    return Blueprint(tuple(releases), tuple(objects), tuple(nodes), cluster)
