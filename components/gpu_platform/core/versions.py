"""The one table of pinned versions."""

import re
from typing import NamedTuple

Version = tuple[int, ...]
_NUMBERS = re.compile(r"v?([0-9]{1,9}(?:\.[0-9]{1,9})*)")


def parse_version(text: str | None) -> Version:
    """The leading numbers of a tag: `v1.17.8-ubuntu20.04` is (1, 17, 8). Empty for `latest` or a digest."""
    match = _NUMBERS.match(text or "")
    return tuple(map(int, match[1].split("."))) if match else ()


def older(text: str | None, than: str) -> bool:
    """False when the version is unknown, so that a rule which lacks the fact stays silent."""
    version, floor = parse_version(text), parse_version(than)
    return bool(version) and version < floor[: len(version)]


def at_least(text: str | None, floor: str) -> bool:
    return bool(parse_version(text)) and not older(text, floor)


class Pin(NamedTuple):
    """A chart version, and the Kubernetes minors that it supports."""

    version: str
    oldest: str = "1.0"
    newest: str | None = None

    def suits(self, kubernetes: str) -> bool:
        minor = parse_version(kubernetes)[:2]
        return parse_version(self.oldest) <= minor and (not self.newest or minor <= parse_version(self.newest))


class Chart(NamedTuple):
    name: str
    repository: str
    namespace: str
    pins: tuple[Pin, ...]  # Newest first.

    def default_version(self, kubernetes: str | None = None) -> str:
        """The newest pin that suits the cluster, or else the nearest, which a rule then reports."""
        if kubernetes is None:
            return self.pins[0].version
        suiting = [pin for pin in self.pins if pin.suits(kubernetes)]
        nearest = self.pins[-1] if older(kubernetes, self.pins[-1].oldest) else self.pins[0]
        return (suiting[0] if suiting else nearest).version

    def pin_for(self, version: str) -> Pin | None:
        """The pin of the same release line, which shares its Kubernetes range."""
        line = parse_version(version)[:2]
        return next((pin for pin in self.pins if parse_version(pin.version)[:2] == line), None)

    def spell(self, version: str) -> str:
        """With or without the `v`, as this chart's repository has it."""
        return ("v" if self.pins[0].version.startswith("v") else "") + version.removeprefix("v")


_NGC = "https://helm.ngc.nvidia.com/nvidia"

GPU_OPERATOR = Chart(
    "gpu-operator",
    _NGC,
    "gpu-operator",
    (
        Pin("v26.7.0", "1.33", "1.36"),
        Pin("v26.3.3", "1.32", "1.36"),
        Pin("v25.10.1", "1.30", "1.35"),
        Pin("v25.3.4", "1.29", "1.33"),
    ),
)
DRA_DRIVER = Chart(
    "dra-driver-nvidia-gpu",
    "oci://registry.k8s.io/dra-driver-nvidia/charts",
    "dra-driver-nvidia-gpu",
    (Pin("0.4.0", "1.32"),),
)
# The same driver before it was renamed and renumbered: its 25.12.0 is older than 0.4.0.
OLD_DRA_DRIVER = Chart("nvidia-dra-driver-gpu", _NGC, "nvidia-dra-driver-gpu", (Pin("25.12.0", "1.32"),))
DEVICE_PLUGIN = Chart(
    "nvidia-device-plugin", "https://nvidia.github.io/k8s-device-plugin", "nvidia-device-plugin", (Pin("0.20.0"),)
)
DCGM_EXPORTER = Chart(
    "dcgm-exporter", "https://nvidia.github.io/dcgm-exporter/helm-charts", "dcgm-exporter", (Pin("4.8.2"),)
)
# From 1.14 the scheduler waits for resource.k8s.io/v1, whatever its README says of older clusters.
VOLCANO = Chart(
    "volcano",
    "https://volcano-sh.github.io/helm-charts",
    "volcano-system",
    (Pin("1.15.1", "1.34", "1.35"), Pin("1.13.3", "1.23", "1.33")),
)
PROMETHEUS_STACK = Chart(
    "kube-prometheus-stack",
    "https://prometheus-community.github.io/helm-charts",
    "monitoring",
    (Pin("88.5.3", "1.25"),),
)
NFS_PROVISIONER = Chart(
    "nfs-subdir-external-provisioner",
    "https://kubernetes-sigs.github.io/nfs-subdir-external-provisioner",
    "nfs-provisioner",
    (Pin("4.0.18"),),
)
AMD_PLUGIN = Chart("amd-gpu", "https://rocm.github.io/k8s-device-plugin", "amd-gpu", (Pin("0.21.0", "1.18"),))

CHARTS = {
    chart.name: chart
    for chart in (
        GPU_OPERATOR,
        DRA_DRIVER,
        OLD_DRA_DRIVER,
        DEVICE_PLUGIN,
        DCGM_EXPORTER,
        VOLCANO,
        PROMETHEUS_STACK,
        NFS_PROVISIONER,
        AMD_PLUGIN,
    )
}

# Drivers to fall back on when the operator's own default does not suit a card, newest first.
DRIVERS = ("595.91.07", "580.126.20")
VGPU_PLUGIN_VERSION = "v1.12.0"
DASHBOARD_VERSION = "v0.2.0"
CONTAINER_TOOLKIT_VERSION = "1.19.1"
