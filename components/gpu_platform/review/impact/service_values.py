"""What each value reaches in the charts that run beside the GPUs: Volcano, monitoring and storage."""

from gpu_platform.core.blueprint import Release
from gpu_platform.core.tree import dig
from gpu_platform.review.impact.effects import Effect

ADMISSION_ROLLS = "Any upgrade of Volcano's release restarts its admission pod."
CLASS_REMOVED = "The storage class is deleted, so its claims cannot be made again. Retained files stay on the server."


def history_lost(release: Release) -> str:
    if dig(release.values, "prometheus", "prometheusSpec", "storageSpec"):
        return "Prometheus's volume is left behind unused, and what was made by hand in Grafana is deleted."
    return "Prometheus has no volume, so its history is deleted, with what was made by hand in Grafana."


VOLCANO: tuple[Effect, ...] = ()
PROMETHEUS_STACK: tuple[Effect, ...] = ()
NFS_PROVISIONER: tuple[Effect, ...] = ()
