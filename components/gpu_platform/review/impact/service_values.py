"""What each value reaches in the charts that run beside the GPUs: Volcano, monitoring and storage."""

import math
import re
from collections.abc import Iterator

from gpu_platform.core import versions
from gpu_platform.core.blueprint import Release
from gpu_platform.core.tree import Values, dig
from gpu_platform.review.impact.effects import POD, Effect, harmless, restarts, under
from gpu_platform.review.impact.model import DATA_LOSS, RESTART, Change
from gpu_platform.storage.effect import provisioner_of

CLASS_REMOVED = "The storage class is deleted, so its claims cannot be made again. Retained files stay on the server."
_PROMETHEUS = ("prometheus", "prometheusSpec")
_SELECTORS = " ".join(f"{kind}SelectorNilUsesHelmValues" for kind in ("serviceMonitor", "podMonitor", "rule"))
_UNITS = {"m": 1 / 60, "h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365, "M": 1, "G": 2**10, "T": 2**20}


def history_lost(release: Release) -> str:
    """Helm leaves a StatefulSet's claims, and history that is on no volume was never meant to last."""
    kept = dig(release.values, *_PROMETHEUS, "storageSpec")
    return f"Alerts stop. Prometheus's {'claim stays behind' if kept else 'history goes, since it has no volume'}."


def nfs_defaults(release: Release) -> Values:
    """Writing out what the chart chose by itself must not read as another storage class."""
    named = {"name": "nfs-client", "provisionerName": provisioner_of(release)}
    return {"storageClass": {**named, "defaultClass": False, "volumeBindingMode": "Immediate"}}


def rolled_by_any_upgrade(release: Release) -> str | None:
    """Why a pod can restart whichever value changes: these charts put something random in its template."""
    if release.chart == versions.VOLCANO.name:
        return "Any upgrade of Volcano's release restarts its admission pod."
    login = release.settings()["grafana"]
    if release.chart == versions.PROMETHEUS_STACK.name and not (
        login["admin.existingSecret"] or login["adminPassword"]
    ):
        return "With a generated password, the first upgrade after the install restarts Grafana."
    return None


def retention_cuts(old: Release, new: Release) -> Iterator[Change]:
    before, after = (release.settings().get(*_PROMETHEUS) for release in (old, new))
    for key in ("retention", "retentionSize") if before.get("storageSpec") and after.get("storageSpec") else ():
        if _extent(after.get(key).text) < _extent(before.get(key).text):
            summary, reason = f"Prometheus's {key} is cut", "It deletes the history beyond that from its volume."
            yield Change("metrics-history", DATA_LOSS, summary, reason, at=after.get(key).at)


def _extent(limit: str) -> float:
    """Of `15d` or `100MiB`. No limit is endless."""
    parts = re.findall(r"([0-9]{1,12})([a-zA-Z])", limit)
    return sum(int(number) * _UNITS.get(unit, 0) for number, unit in parts) or math.inf


VOLCANO = (
    Effect(
        under("custom", "scheduler_config_override scheduler_podLabels scheduler_feature_gates ignored_provisioners"),
        "scheduler",
        RESTART,
        "Volcano's scheduler is configured anew",
        "It restarts. Pending jobs wait for it, and running ones keep running.",
    ),
    restarts(
        under("basic", "image_registry image_tag_version image_pull_secret image_pull_policy")
        + " custom.default_tolerations custom.leader_elect_enable "
        + " ".join(
            f"custom.{part}_{key}"
            for part in ("scheduler", "controller", "admission")
            for key in ("resources", "replicas", "tolerations", "ns", "log_level")
        ),
        "volcano",
        "Volcano's own pods change",
    ),
)
PROMETHEUS_STACK = (
    Effect(
        "prometheus.prometheusSpec.storageSpec",
        "prometheus",
        RESTART,
        "Prometheus's volume changes",
        "Prometheus restarts. A claim that exists is neither resized, moved nor deleted, and no history is copied.",
    ),
    Effect(
        under("prometheus.prometheusSpec", "retention retentionSize resources tolerations nodeSelector affinity")
        + " global.imageRegistry global.imagePullSecrets",
        "prometheus",
        RESTART,
        "Prometheus's pod changes",
        "It restarts, and keeps its history only if it has a volume.",
    ),
    restarts(
        "kube-state-metrics.metricLabelsAllowlist prometheus-node-exporter.tolerations",
        "exporter",
        "the pods of kube-state-metrics or node-exporter change",
    ),
    harmless(
        under("prometheus.prometheusSpec", _SELECTORS) + " prometheus-node-exporter.prometheus.monitor",
        "scraping",
        "what Prometheus scrapes changes",
    ),
    harmless("crds.upgradeJob", "prometheus", "the hook that upgrades Prometheus's CRDs changes"),
    restarts(under("grafana", f"admin adminUser adminPassword {POD}"), "grafana", "Grafana's login or pod changes"),
    harmless(
        under("prometheus.service grafana.service", "type nodePort reloaderWebPort"),
        "service",
        "a port opens or closes",
    ),
    harmless(
        under("kubeEtcd kubeScheduler kubeControllerManager kubeProxy", "enabled"),
        "scraping",
        "the control plane is scraped differently",
    ),
)
NFS_PROVISIONER = (
    Effect(
        under("storageClass", "name provisionerName"),
        "storage-removed",
        DATA_LOSS,
        "the NFS storage class is replaced by another",
        CLASS_REMOVED,
    ),
    Effect(
        under("nfs", "server path mountOptions"),
        "storage",
        RESTART,
        "the NFS export changes",
        "The provisioner restarts. Volumes that exist keep the old export, so it must stay up.",
    ),
    restarts(f"image imagePullSecrets {POD}", "storage", "the NFS provisioner's pod changes"),
    harmless(under("storageClass", "defaultClass allowVolumeExpansion"), "storage", "the storage class is edited"),
)
