"""What each value reaches in the charts that run beside the GPUs: Volcano, monitoring and storage."""

from gpu_platform.core.blueprint import Release
from gpu_platform.core.tree import dig
from gpu_platform.review.impact.effects import POD, Effect, harmless, restarts, under
from gpu_platform.review.impact.model import DATA_LOSS, RESTART

ADMISSION_ROLLS = "Any upgrade of Volcano's release restarts its admission pod."
CLASS_REMOVED = "The storage class is deleted, so its claims cannot be made again. Retained files stay on the server."


def history_lost(release: Release) -> str:
    if dig(release.values, "prometheus", "prometheusSpec", "storageSpec"):
        return "Prometheus's volume is left behind unused, and what was made by hand in Grafana is deleted."
    return "Prometheus has no volume, so its history is deleted, with what was made by hand in Grafana."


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
PROMETHEUS_STACK: tuple[Effect, ...] = ()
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
    harmless("storageClass.defaultClass", "storage", "the default storage class changes"),
)
