"""The kube-prometheus-stack release. Nothing in it follows from the pools, so editing them never upgrades it."""

from gpu_platform.core.blueprint import Origins, Release
from gpu_platform.core.nodes import POOL_LABEL, SHARING_LABEL
from gpu_platform.core.quantity import MIB, parse_quantity
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, merge, nested
from gpu_platform.core.versions import PROMETHEUS_STACK
from gpu_platform.monitoring.monitors import NODE_RELABELING
from gpu_platform.monitoring.spec import MonitoringSpec, VolumeSpec

_BUSYBOX = "1.37.0"  # The chart's default is `latest`.
_CONTROL_PLANE = ("kubeEtcd", "kubeScheduler", "kubeControllerManager", "kubeProxy")
_FULL_PERCENT = 85  # Compaction needs the rest.


def prometheus_stack(spec: MonitoringSpec, site: Site) -> Release:
    origins: Origins = {
        (name, "service"): site.at("monitoring", "nodePorts", name) for name in ("prometheus", "grafana")
    }
    values = merge(_fixed_values(), _chosen_values(spec), _site_values(site))
    return site.release(PROMETHEUS_STACK, values, at=site.at("monitoring"), origins=origins)


def _fixed_values() -> Values:
    selectors = {f"{kind}SelectorNilUsesHelmValues": False for kind in ("serviceMonitor", "podMonitor", "rule")}
    return {
        # Helm never upgrades a chart's CRDs, and the API server would drop the newer fields.
        "crds": {"upgradeJob": {"enabled": True, "image": {"busybox": {"tag": _BUSYBOX}}}},
        "prometheus": {"prometheusSpec": selectors},
        "kube-state-metrics": {"metricLabelsAllowlist": [f"nodes=[{POOL_LABEL},{SHARING_LABEL}]"]},
        "prometheus-node-exporter": {
            "tolerations": [{"operator": "Exists"}],
            "prometheus": {"monitor": {"relabelings": [NODE_RELABELING]}},
        },
    }


def _chosen_values(spec: MonitoringSpec) -> Values:
    layers = [nested("prometheus.prometheusSpec.retention", spec.prometheus.retention)]
    if spec.prometheus.volume:
        layers.append(nested("prometheus.prometheusSpec", _storage(spec.prometheus.volume)))
    if spec.grafana.admin_secret:
        layers.append(nested("grafana.admin.existingSecret", spec.grafana.admin_secret))
    if port := spec.node_ports.prometheus:
        # The Service's second port would open the config reloader on a random node port.
        layers.append(nested("prometheus.service", {"type": "NodePort", "nodePort": port, "reloaderWebPort": 0}))
    if port := spec.node_ports.grafana:
        layers.append(nested("grafana.service", {"type": "NodePort", "nodePort": port}))
    return merge(*layers)


def _storage(volume: VolumeSpec) -> Values:
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": volume.size}}}
    named = {"storageClassName": volume.storage_class} if volume.storage_class else {}
    mib = int(parse_quantity(volume.size) or 0) // MIB
    return {
        "retentionSize": f"{mib * _FULL_PERCENT // 100}MiB",
        "storageSpec": {"volumeClaimTemplate": {"spec": {**claim, **named}}},
    }


def _site_values(site: Site) -> Values:
    layers: list[Values] = []
    if site.distribution != "kubeadm":
        # These have no pods to scrape there, and their alerts would fire for ever.
        layers.append({program: {"enabled": False} for program in _CONTROL_PLANE})
    if site.spec.mirror.registry:
        layers.append(nested("global.imageRegistry", site.spec.mirror.registry))
    if site.pull_secrets:
        layers.append(nested("global.imagePullSecrets", site.pull_secrets))
    return merge(*layers)
