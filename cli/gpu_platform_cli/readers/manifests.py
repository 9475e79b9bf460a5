"""Kubernetes objects out of parsed documents."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gpu_platform.core.blueprint import Blueprint, KubeObject
from gpu_platform.core.node_objects import node_from_object
from gpu_platform.core.source import Source, unusable
from gpu_platform.core.tree import YamlMap, as_list, as_map, as_text, dig
from gpu_platform.core.yaml_io import unrendered_template
from gpu_platform_cli.readers.node_facts import infer_cluster
from gpu_platform_cli.readers.values import paths_in

_KINDS = {
    kind.lower(): kind
    for kind in (
        "List",
        "Node",
        "Pod",
        "Deployment",
        "StatefulSet",
        "DaemonSet",
        "Job",
        "CronJob",
        "ConfigMap",
        "Secret",
    )
}
# Some charts render their values, so a template is in order there.
_HOLDERS_OF_VALUES = ("ConfigMap", "Application", "ApplicationSet", "HelmRelease", "HelmChart", "HelmChartConfig")


def objects_in(documents: Iterable[Any], of_list: YamlMap | None = None) -> Iterator[KubeObject]:
    """Lists are opened, and what is not an object is left out."""
    for body in documents:
        if isinstance(body, list):
            yield from objects_in(body)
        if not isinstance(body, YamlMap):
            continue
        if of_list and "kind" not in body and of_list["kind"] != "List":
            # The API server leaves these two out of the items of a typed list.
            body.update(kind=of_list["kind"].removesuffix("List"), apiVersion=of_list.get("apiVersion"))
        kind = body.get("kind")
        if not isinstance(kind, str) or not ("apiVersion" in body or "metadata" in body or "items" in body):
            continue
        _refuse_unreadable(body, kind)
        if kind.endswith("List") and "items" in body:
            yield from objects_in(as_list(body["items"]), body)
        else:
            yield KubeObject(_without_secrets(body) if kind == "Secret" else body, Source(body.file, body.line))


def _refuse_unreadable(body: YamlMap, kind: str) -> None:
    """Passing these over would leave a workload unjudged, or a node uncounted, with no word of it."""
    at = Source(body.file, body.lines.get("kind", body.line))
    meant = _KINDS.get(unicodedata.normalize("NFKC", kind).strip(" .").lower(), kind)
    if meant != kind and "." not in as_text(body.get("apiVersion")):
        raise unusable(at, f"{kind!r} is not a kind that Kubernetes knows", f"write {meant}")
    if kind == "Node" and body.get("apiVersion") == "v1" and not as_text(dig(body, "metadata", "name")):
        raise unusable(at, "holds a Node with no name", "give it metadata.name")


def refuse_templates(objects: Iterable[KubeObject]) -> None:
    """A template whose actions are all inside strings is valid YAML, but is not what the cluster will get."""
    for found in (found for found in objects if found.kind not in _HOLDERS_OF_VALUES):
        for path in (path for path in paths_in(found.body) if "annotations" not in path):
            if re.search(r"\{\{-? *\$?\.(Values|Release|Chart)\.", as_text(dig(found.body, *path))):
                raise unrendered_template(found.locate(path))


def blueprint_of(objects: Sequence[KubeObject]) -> Blueprint:
    """Node objects become the nodes. One that is listed twice counts once."""
    listed = {found.name: found for found in objects if _is_node(found)}
    nodes = tuple(node_from_object(found.body, found.source) for found in listed.values())
    others = tuple(found for found in objects if not _is_node(found))
    return Blueprint(objects=others, nodes=nodes, cluster=infer_cluster(nodes))


def _is_node(found: KubeObject) -> bool:
    return found.kind == "Node" and not found.group


def _without_secrets(secret: YamlMap) -> YamlMap:
    """No rule can print what it was never given. An annotation may hold a copy of the whole Secret."""
    for key in ("data", "stringData"):
        if key in secret:
            secret[key] = dict.fromkeys(as_map(secret[key]), "")
    as_map(dig(secret, "metadata")).pop("annotations", None)
    return secret
