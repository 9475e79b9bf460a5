"""`check`: how fast it starts, and how it scales."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import GPU_PLATFORM, NotMeasuredError, Row, medians, run, scratch_project
from gpu_platform.core.yaml_io import dump, dump_documents

# `import pydantic` alone loads next to nothing, so the baseline defines one model.
_BARE_START = "import yaml, pydantic\nclass Spec(pydantic.BaseModel):\n    name: str"
_PRODUCTS = ("NVIDIA-A10", "NVIDIA-L4", "NVIDIA-H100-80GB-HBM3", "NVIDIA-A100-SXM4-80GB")


def start() -> Iterator[Row]:
    with scratch_project() as project:
        bare, *checks = medians(
            partial(run, sys.executable, "-c", _BARE_START, cwd=project),
            *(
                partial(run, GPU_PLATFORM, "check", "-s", stack, cwd=project)
                for stack in ("generic-nvidia", "dgx-spark-dra")
            ),
            rounds=21,
        )
    against = "Python starting with pydantic (one model) and PyYAML"
    yield Row("`check -s generic-nvidia`, the largest stack", against, checks[0], bare, 2)
    yield Row("`check -s dgx-spark-dra`, the smallest", "the same", checks[1], bare, 2)


def scale() -> Iterator[Row]:
    with scratch_project() as project:
        large, small = (
            partial(run, GPU_PLATFORM, "check", _cluster_files(project, nodes, workloads), cwd=project)
            for nodes, workloads in ((5000, 2000), (500, 200))
        )
        seconds, baseline = medians(large, small, rounds=3)
        what = "`check` on 5,000 nodes and 2,000 workloads"
        yield Row(what, "a tenth of the size", seconds, baseline, 10, f", peak {large()} MB of 500")


def linter() -> Iterator[Row]:
    if not (peer := shutil.which("kube-linter")):
        raise NotMeasuredError("kube-linter is not on the PATH")
    with scratch_project() as project:
        (project / "workloads.yaml").write_text(dump_documents(map(_workload, range(2000))))
        seconds, baseline = medians(
            partial(run, GPU_PLATFORM, "check", "workloads.yaml", cwd=project),
            partial(run, peer, "lint", "workloads.yaml", cwd=project),
            rounds=9,
        )
    yield Row("`check` on 2,000 workloads", "kube-linter on the same file", seconds, baseline, 1.5)


def _cluster_files(project: Path, nodes: int, workloads: int) -> str:
    folder = project / f"cluster-{nodes}"
    folder.mkdir()
    (folder / "gpu-operator.values.yaml").write_text("driver: {enabled: true}\n")
    (folder / "nodes.yaml").write_text(dump({"apiVersion": "v1", "kind": "List", "items": [*map(_node, range(nodes))]}))
    (folder / "workloads.yaml").write_text(dump_documents(map(_workload, range(workloads))))
    return folder.name


def _node(number: int) -> dict[str, Any]:
    cards = str(2 ** (number % 4))
    labels = {
        "kubernetes.io/hostname": f"gpu-{number}",
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "topology.kubernetes.io/zone": f"zone-{number % 3}",
        "feature.node.kubernetes.io/pci-10de.present": "true",
        "nvidia.com/gpu.present": "true",
        "nvidia.com/gpu.product": _PRODUCTS[number % 4],
        "nvidia.com/gpu.count": cards,
    }
    resources = {"cpu": "64", "memory": "512Gi", "pods": "110", "nvidia.com/gpu": cards}
    info = {
        "kubeletVersion": "v1.34.2",
        "containerRuntimeVersion": "containerd://2.1.5",
        "osImage": "Ubuntu 24.04.3 LTS",
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"gpu-{number}", "labels": labels},
        "status": {"capacity": resources, "allocatable": resources, "nodeInfo": info},
    }


def _workload(number: int) -> dict[str, Any]:
    labels = {"app": f"model-{number}"}
    container = {
        "name": "main",
        "image": f"registry.example.com/model-{number}:1.0",
        "resources": {"limits": {"nvidia.com/gpu": 1 + number % 2, "memory": f"{4 + number % 5}Gi"}},
    }
    pod = {"nodeSelector": {"nvidia.com/gpu.product": _PRODUCTS[number % 4]}, "containers": [container]}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": f"model-{number}", "namespace": f"team-{number % 20}"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
    }
