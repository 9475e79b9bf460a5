"""Small inputs of every sort that `check` reads."""

import json
import textwrap

import yaml

from tests.support import cli, node

SECRET = "s3cr3t-t0ken"
SLICING = {"version": "v1", "sharing": {"timeSlicing": {"resources": [{"name": "nvidia.com/gpu", "replicas": 4}]}}}
SLICED = {"devicePlugin": {"config": {"create": True, "name": "s", "default": "a", "data": {"a": yaml.dump(SLICING)}}}}
NODES = {"apiVersion": "v1", "kind": "List", "items": [node("gpu-1"), node("gpu-2", "NVIDIA-A10", 4)]}
SLICED_CAPACITY = {"gpu-1": {"nvidia.com/gpu": 8}, "gpu-2": {"nvidia.com/gpu": 16}}


def thing(api_version, kind, name, namespace=None, **body):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def deployment(name="train", gpus=1, **container):
    container = {"name": "main", "image": "app:1", "resources": {"limits": {"nvidia.com/gpu": gpus}}, **container}
    return thing("apps/v1", "Deployment", name, spec={"template": {"spec": {"containers": [container]}}})


def application(*more_sources, chart="gpu-operator", version="v26.7.0", **helm):
    source = {"repoURL": "https://example.com/charts", "chart": chart, "targetRevision": version, "helm": helm}
    sources = {"sources": [source, *more_sources]} if more_sources else {"source": source}
    return thing("argoproj.io/v1alpha1", "Application", "gpus", spec={**sources, "destination": {"namespace": "gpu"}})


def helm_release(version="v26.7.0", **spec):
    chart = {"spec": {"chart": "gpu-operator", "version": version}}
    return thing("helm.toolkit.fluxcd.io/v2", "HelmRelease", "gpus", "flux", spec={"chart": chart, **spec})


def text_of(content):
    if isinstance(content, str):
        return textwrap.dedent(content).lstrip("\n")
    return yaml.safe_dump_all(content if isinstance(content, list) else [content], sort_keys=False)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else text_of(content).encode())
    return folder


def check(*arguments, stdin=None):
    """The JSON report, with the exit status and the rule ids added."""
    result = cli("check", "--format", "json", *arguments, stdin=stdin)
    report = json.loads(result.stdout)
    return report | {"status": result.exit_code, "rules": [found["rule"] for found in report["findings"]]}
