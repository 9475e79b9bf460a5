"""Readings of a cluster, written out as the API server gives them."""

import base64
import gzip
import json

import yaml

from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.observation import Observation, live_object
from tests.support import node


def install(chart, version="1.0.0", values=None, *, name=None, namespace=None, status="deployed", revision=1, **more):
    name, namespace = name or chart, namespace or chart
    record = {
        "name": name,
        "version": revision,
        "info": {"status": status},
        "chart": {"metadata": {"name": chart, "version": version}, "values": more.get("defaults", {})},
        "config": values,
        "manifest": yaml.safe_dump_all(more.get("manifest", ())),
    }
    packed = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(record).encode()))).decode()
    labels = {"owner": "helm", "name": name, "status": status, "version": str(revision)}
    metadata = {"name": f"sh.helm.release.v1.{name}.v{revision}", "namespace": namespace, "labels": labels}
    return Install.of({"metadata": metadata, "data": {"release": packed}})


def installed(release, **changes):
    given = {"version": release.version, "values": release.values, "name": release.name, "namespace": release.namespace}
    return install(release.chart, **given | changes)


def ready_node(*arguments, ready="True", **keywords):
    body = node(*arguments, **keywords)
    body["status"]["conditions"] = [{"type": "Ready", "status": ready}]
    return body


def workload(kind, name, namespace, image, *, release=None, **pod):
    metadata = {"name": name, "namespace": namespace}
    if release:
        metadata["labels"] = {"app.kubernetes.io/managed-by": "Helm"}
        metadata["annotations"] = {"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace}
    template = {"spec": {"containers": [{"name": "main", "image": image}], **pod}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}


def observation(objects=(), installs=(), logs=None):
    return Observation("1.34.3", tuple(map(live_object, objects)), tuple(installs), logs or {})
