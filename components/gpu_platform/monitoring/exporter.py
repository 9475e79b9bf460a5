"""NVIDIA's exporter: the standalone release, or what the operator's needs from us."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, Origins, Release
from gpu_platform.core.nodes import GPU_PRESENT_LABEL
from gpu_platform.core.objects import hashed_config_map, kube_object, namespace
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, content_hash, dig
from gpu_platform.core.versions import DCGM_EXPORTER, GPU_OPERATOR, at_least, older
from gpu_platform.monitoring.effect import FIRST_WITH_DRA_V1, OPERATOR_COUNTER_KEY, OPERATOR_EXPORTER, PORT
from gpu_platform.monitoring.monitors import Pods


class ExporterNeeds(NamedTuple):
    """What monitoring asks of the exporter."""

    counters: str
    node_port: int | None


class ExporterPlan(NamedTuple):
    namespace: KubeObject
    counters: KubeObject | None = None
    slice_reader: KubeObject | None = None
    slice_reader_binding: KubeObject | None = None
    release: Release | None = None
    node_port: KubeObject | None = None
    operator_values: Values | None = None  # The operator's `dcgmExporter` section.


def runs_exporter(site: Site) -> bool:
    return site.owners.get("exporter") in ("operator", "standalone") and bool(site.nvidia_pools())


def exporter_service(site: Site) -> tuple[Pods, str]:
    """The labels of the exporter's pods and Service, and the name of the Service's port."""
    if site.owners["exporter"] == "operator":
        return Pods(site.namespace(GPU_OPERATOR), {"app": OPERATOR_EXPORTER}), "gpu-metrics"
    raw = site.spec.values.get(DCGM_EXPORTER.name)
    labels = {
        "app.kubernetes.io/name": dig(raw, "nameOverride") or DCGM_EXPORTER.name,
        "app.kubernetes.io/instance": site.release_name(DCGM_EXPORTER),
    }
    return Pods(dig(raw, "namespaceOverride") or site.namespace(DCGM_EXPORTER), labels), "metrics"


def plan_exporter(
    site: Site, needs: ExporterNeeds | None = None, *, runtime_class: str | None = "nvidia"
) -> ExporterPlan | None:
    """Without `needs` the exporter keeps its default counters. `runtime_class` is for the standalone release."""
    if not runs_exporter(site):
        return None
    if site.owners["exporter"] == "standalone":
        plan = _standalone(site, needs, runtime_class)
    elif needs:
        plan = _for_operator(site, needs)
    else:
        return None
    return plan._replace(node_port=_node_port(site, needs.node_port)) if needs and needs.node_port else plan


def _attribution(dra: bool) -> list[Values]:
    """The exporter maps a card either to all the pods that share it, or to DRA claims: the first turns off the second.

    Neither depends on which pools are shared, so that a change of sharing does not restart it.
    """
    renamed = {"name": "NVIDIA_RESOURCE_NAMES", "value": "nvidia.com/gpu.shared"}
    return [renamed] if dra else [renamed, {"name": "KUBERNETES_VIRTUAL_GPUS", "value": "true"}]


def _for_operator(site: Site, needs: ExporterNeeds) -> ExporterPlan:
    at, where = site.at("monitoring"), site.namespace(GPU_OPERATOR)
    counters = hashed_config_map(
        "gpu-counters", where, {OPERATOR_COUNTER_KEY: needs.counters}, at=site.at("monitoring", "extraCounters")
    )
    # The exporters of earlier operators watch only DRA's v1beta1.
    dra = bool(site.nvidia_pools("dra")) and at_least(site.version(GPU_OPERATOR), "26.7")
    values: Values = {"config": {"name": counters.name}, "env": _attribution(dra)}
    plan = ExporterPlan(namespace(where, at=at, privileged=True), counters, operator_values=values)
    if not dra:
        return plan
    # The operator mounts the API token only with pod metadata on, and its role does not cover ResourceSlices.
    values["enablePodUID"] = True
    values["env"].append({"name": "KUBERNETES_ENABLE_DRA", "value": "true"})
    api, name = "rbac.authorization.k8s.io", "gpu-platform-dcgm-exporter"
    read = {"apiGroups": ["resource.k8s.io"], "resources": ["resourceslices"], "verbs": ["get", "list", "watch"]}
    return plan._replace(
        slice_reader=kube_object(f"{api}/v1", "ClusterRole", name, at=at, rules=[read]),
        slice_reader_binding=kube_object(
            f"{api}/v1",
            "ClusterRoleBinding",
            name,
            at=at,
            roleRef={"apiGroup": api, "kind": "ClusterRole", "name": name},
            subjects=[{"kind": "ServiceAccount", "name": OPERATOR_EXPORTER, "namespace": where}],
        ),
    )


def _standalone(site: Site, needs: ExporterNeeds | None, runtime_class: str | None) -> ExporterPlan:
    at = site.at("exporter")
    reads_claims = at_least(site.version(DCGM_EXPORTER), FIRST_WITH_DRA_V1) or older(site.kubernetes, "1.33")
    dra = bool(site.nvidia_pools("dra")) and reads_claims
    values: Values = {
        # By default it also lands on nodes with no GPU, where it crashes, and tolerates no GPU taint.
        "nodeSelector": {GPU_PRESENT_LABEL: "true"},
        "tolerations": site.tolerations(site.nvidia_pools().values()),
        "resources": {"requests": {"memory": "512Mi"}, "limits": {"memory": "1Gi"}},
        # The chart's monitor fails the install when Prometheus's CRDs are not there yet.
        "serviceMonitor": {"enabled": False},
        "extraEnv": _attribution(dra),
    }
    if runtime_class:
        values["runtimeClassName"] = runtime_class
    if dra:
        values["kubernetesDRA"] = {"enabled": True}
    if needs:
        values["customMetrics"] = needs.counters
        # The list is mounted by subPath and read once, so only a new pod sees an edit.
        values["podAnnotations"] = {"gpu-platform/counters": content_hash(needs.counters)}
    if site.spec.mirror.registry:
        values["image"] = {"repository": site.image("nvcr.io/nvidia/k8s/dcgm-exporter")}
    if site.pull_secrets:
        values["imagePullSecrets"] = site.pull_secrets
    origins: Origins = {("customMetrics",): site.at("monitoring", "extraCounters")}
    return ExporterPlan(
        namespace(site.namespace(DCGM_EXPORTER), at=at, privileged=True),
        release=site.release(DCGM_EXPORTER, values, at=at, origins=origins),
    )


def _node_port(site: Site, port: int) -> KubeObject:
    """A Service of our own, since neither chart can choose the port."""
    pods, _ = exporter_service(site)
    return kube_object(
        "v1",
        "Service",
        "dcgm-exporter-node-port",
        at=site.at("monitoring", "nodePorts", "exporter"),
        namespace=pods.namespace,
        # The operator starts the pods only after this exists.
        annotations={"pulumi.com/skipAwait": "true"},
        spec={
            "type": "NodePort",
            "externalTrafficPolicy": "Local",  # Otherwise each request is answered by any node's exporter.
            "selector": dict(pods.labels),
            "ports": [{"name": "metrics", "port": PORT, "targetPort": PORT, "nodePort": port}],
        },
    )
