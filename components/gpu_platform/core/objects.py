"""Builders for the Kubernetes objects that several features make."""

import re
from collections.abc import Mapping
from typing import Any

from gpu_platform.core.blueprint import KubeObject, Origins
from gpu_platform.core.source import Source
from gpu_platform.core.tree import content_hash

POD_SECURITY_LABEL = "pod-security.kubernetes.io/enforce"
ABOUT_GPUS = re.compile(r"dcgm|gpu|nvidia|volcano", re.IGNORECASE)  # Tells our concern from the rest of a cluster.
OUR_LABELS = {"app.kubernetes.io/part-of": "gpu-platform"}


def kube_object(
    api_version: str,
    kind: str,
    name: str,
    *,
    at: Source,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    origins: Origins | None = None,
    retained: bool = False,
    **fields: Any,
) -> KubeObject:
    metadata = {
        "name": name,
        **({"namespace": namespace} if namespace else {}),
        "labels": {**OUR_LABELS, **(labels or {})},
        **({"annotations": dict(annotations)} if annotations else {}),
    }
    body = {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}
    return KubeObject(body, at, origins or {}, retained=retained)


def namespace(name: str, *, at: Source, privileged: bool = False) -> KubeObject:
    """Applied as a patch: it may exist already and hold the user's Secrets and claims, so we never delete it."""
    labels = {"labels": {POD_SECURITY_LABEL: "privileged"}} if privileged else {}
    return KubeObject({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, **labels}}, at, patch=True)


def hashed_config_map(
    stem: str, namespace: str, data: Mapping[str, str], *, at: Source, origins: Origins | None = None
) -> KubeObject:
    """Named by its content, for programs that read their config once: the new name rolls exactly their pods."""
    name = f"{stem}-{content_hash(data)}"
    return kube_object("v1", "ConfigMap", name, at=at, namespace=namespace, origins=origins, data=dict(data))
