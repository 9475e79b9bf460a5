"""The series of node-exporter and kube-state-metrics that GPU alerts and panels read."""

import re
from collections.abc import Iterator

from gpu_platform_sandbox.data import Obj, dig, labels_of, name_of, namespace_of
from gpu_platform_sandbox.metrics.samples import Sample, uptime
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.host import Process

_GIB = 2**30
_UNITS = {"cpu": "core", "memory": "byte", "ephemeral-storage": "byte"}


def sanitized(name: str) -> str:
    return re.sub(r"\W", "_", name)


def amount(quantity: str | int) -> float:
    from lightkube.utils.quantity import parse_quantity  # slow to import, and most sandboxes are never scraped

    return float(parse_quantity(str(quantity)) or 0)


def node_samples(process: Process) -> Iterator[Sample]:
    machine = process.machine
    yield Sample("node_uname_info", 1, {"nodename": machine.name, "sysname": "Linux"})
    for name, share in {"MemTotal": 1, "MemAvailable": 0.75, "MemFree": 0.5, "SwapTotal": 0, "SwapFree": 0}.items():
        yield Sample(f"node_memory_{name}_bytes", machine.memory_gib * _GIB * share)
    root = {"device": "/dev/nvme0n1p2", "fstype": "ext4", "mountpoint": "/"}
    disk = {"size_bytes": 2048 * _GIB, "avail_bytes": 1400 * _GIB, "free_bytes": 1500 * _GIB}
    for name, value in (disk | {"files": 10**8, "files_free": 9 * 10**7, "readonly": 0}).items():
        yield Sample(f"node_filesystem_{name}", value, root)
    for mode, share in {"idle": 0.9, "user": 0.1}.items():
        yield Sample("node_cpu_seconds_total", uptime() * share, {"cpu": "0", "mode": mode})


def state_samples(process: Process) -> Iterator[Sample]:
    allowed = re.search(r"--metric-labels-allowlist=.*?nodes=\[(.*?)\]", " ".join(process.container.get("args", ())))
    for node in process.cluster.all(kinds.NODE):
        yield from _node_state(node, allowed[1].split(",") if allowed else [])
    for pod in process.cluster.all(kinds.POD):
        yield from _pod_state(pod)


def _resources(name: str, resources: Obj, labels: dict[str, str]) -> Iterator[Sample]:
    for resource, quantity in resources.items():
        kind = {"resource": sanitized(resource), "unit": _UNITS.get(resource, "integer")}
        yield Sample(name, amount(quantity), labels | kind)


def _node_state(node: Obj, allowed: list[str]) -> Iterator[Sample]:
    own = {"node": name_of(node)}
    yield Sample("kube_node_info", 1, own)
    yield Sample("kube_node_spec_unschedulable", int(dig(node, "spec", "unschedulable", default=False)), own)
    if allowed:
        shown = {f"label_{sanitized(key)}": value for key, value in labels_of(node).items() if {key, "*"} & {*allowed}}
        yield Sample("kube_node_labels", 1, own | shown)
    for field in ("allocatable", "capacity"):
        yield from _resources(f"kube_node_status_{field}", dig(node, "status", field, default={}), own)
    for condition in dig(node, "status", "conditions", default=[]):
        for status in ("true", "false", "unknown"):
            labels = own | {"condition": condition["type"], "status": status}
            yield Sample("kube_node_status_condition", int(condition["status"].lower() == status), labels)


def _pod_state(pod: Obj) -> Iterator[Sample]:
    own = {"namespace": namespace_of(pod), "pod": name_of(pod), "uid": pod["metadata"]["uid"]}
    placed = own | {"node": pod["spec"].get("nodeName", "")}
    yield Sample("kube_pod_info", 1, placed)
    for phase in ("Pending", "Running", "Succeeded", "Failed", "Unknown"):
        yield Sample("kube_pod_status_phase", int(dig(pod, "status", "phase") == phase), own | {"phase": phase})
    for container in pod["spec"]["containers"]:
        for field in ("requests", "limits"):
            resources, labels = (
                dig(container, "resources", field, default={}),
                placed | {"container": container["name"]},
            )
            yield from _resources(f"kube_pod_container_resource_{field}", resources, labels)
