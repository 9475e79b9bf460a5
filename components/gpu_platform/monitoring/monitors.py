"""The monitors that get the exporter, Volcano and the vGPU monitor scraped, with the labels that our queries read."""

from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.core.tree import Values
from gpu_platform.monitoring.series import EXPORTER_JOB


class Pods(NamedTuple):
    """Pods with a port named `metrics`, or their Service."""

    namespace: str
    labels: Mapping[str, str]


def _copy(source: str, target: str) -> Values:
    """An absent source removes the target."""
    return {"action": "replace", "sourceLabels": [source], "targetLabel": target}


NODE_RELABELING = _copy("__meta_kubernetes_pod_node_name", "node")


def _endpoint(port: str, job: str, seconds: int, *relabelings: Values, **metric_labels: str) -> Values:
    renames = [_copy(source, target) for target, source in metric_labels.items()]
    return {
        "port": port,
        "interval": f"{seconds}s",
        "scrapeTimeout": f"{min(seconds, 10)}s",
        "relabelings": [{"action": "replace", "targetLabel": "job", "replacement": job}, *relabelings],
        **({"metricRelabelings": renames} if renames else {}),
    }


def _selecting(pods: Pods) -> Values:
    return {"namespaceSelector": {"matchNames": [pods.namespace]}, "selector": {"matchLabels": dict(pods.labels)}}


def exporter_monitor(service: Pods, port: str, seconds: int) -> Values:
    """`pod` names the workload, or is absent. With honorLabels an idle card would name the exporter's own pod."""
    workload = {name: f"exported_{name}" for name in ("namespace", "pod", "container")}
    return _selecting(service) | {"endpoints": [_endpoint(port, EXPORTER_JOB, seconds, NODE_RELABELING, **workload)]}


def volcano_monitor(namespace: str, program: str, seconds: int) -> Values:
    endpoint = _endpoint("metrics", f"gpu-platform/{program}", seconds)
    return _selecting(Pods(namespace, {"app": program})) | {"endpoints": [endpoint]}


def vgpu_monitor(pods: Pods, seconds: int) -> Values:
    names = {"namespace": "podnamespace", "pod": "podname", "container": "ctrname", "UUID": "deviceuuid"}
    endpoint = _endpoint("metrics", "gpu-platform/vgpu-monitor", seconds, NODE_RELABELING, **names)
    return _selecting(pods) | {"podMetricsEndpoints": [endpoint]}
