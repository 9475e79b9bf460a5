"""The charts that have a stand-in: their versions, their custom kinds, and the defaults that follow the version."""

from collections.abc import Callable
from dataclasses import dataclass

from gpu_platform_sandbox.data import Obj, version_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Kind
from gpu_platform_sandbox.simulation.crds import definition, open_object
from gpu_platform_sandbox.simulation.programs.exporter import DEFAULT_COUNTERS


@dataclass(frozen=True)
class Chart:
    versions: tuple[str, ...]  # oldest first
    defaults: Callable[[str], Obj] = lambda version: {}
    crds: tuple[Obj, ...] = ()
    crds_are_templates: bool = False  # so that uninstalling deletes them, and every object of their kinds
    source: str = ""


# driver, toolkit, device plugin, exporter, MIG manager, driver manager, NFD
_OPERANDS = {
    "v24.9.2": "550.144.03 v1.17.4 v0.17.0 3.3.9-3.6.1-ubuntu22.04 v0.10.0 v0.7.0 v0.16.6",
    "v25.3.0": "570.124.06 v1.17.5 v0.17.1 4.1.1-4.0.4-ubuntu22.04 v0.12.1 v0.8.0 v0.17.2",
    "v25.3.1": "570.148.08 v1.17.8 v0.17.2 4.2.3-4.1.3-ubuntu22.04 v0.12.1 v0.8.0 v0.17.3",
    "v25.3.2": "570.148.08 v1.17.8 v0.17.3 4.2.3-4.1.3-ubuntu22.04 v0.12.2 v0.8.0 v0.17.3",
    "v25.3.3": "580.82.07 v1.17.8 v0.17.4 4.3.1-4.4.0-ubuntu22.04 v0.12.3 v0.8.1 v0.17.3",
    "v25.3.4": "580.82.07 v1.17.8 v0.17.4 4.3.1-4.4.0-ubuntu22.04 v0.12.3 v0.8.1 v0.17.3",
    "v25.10.0": "580.95.05 v1.18.0 v0.18.0 4.4.1-4.6.0-distroless v0.13.0 v0.9.0 v0.18.2",
    "v25.10.1": "580.105.08 v1.18.1 v0.18.1 4.4.2-4.7.0-distroless v0.13.1 v0.9.1 v0.18.2",
    "v26.3.0": "580.126.20 v1.19.0 v0.19.0 4.5.1-4.8.0-distroless v0.14.0 v0.10.0 v0.18.3",
    "v26.3.1": "580.126.20 v1.19.0 v0.19.0 4.5.1-4.8.0-distroless v0.14.0 v0.10.0 v0.18.3",
    "v26.3.2": "580.126.20 v1.19.1 v0.19.2 4.5.3-4.8.2-distroless v0.14.2 v0.11.0 v0.18.3",
    "v26.3.3": "580.126.20 v1.19.1 v0.19.3 4.5.3-4.8.2-distroless v0.14.2 v0.11.0 v0.18.3",
    "v26.7.0": "595.91.07 v1.20.0 v0.20.0 4.6.0-4.8.3-distroless v0.15.0 v0.12.0 v0.19.0",
}


def _operator_defaults(version: str) -> Obj:
    """A version that is not listed gets the operands of the last one before it."""
    rows = [row for known, row in _OPERANDS.items() if version_of(known) <= version_of(version)]
    driver, toolkit, plugin, exporter, mig, manager, nfd = (rows[-1] if rows else _OPERANDS["v24.9.2"]).split()
    return {
        "driver": {"version": driver, "manager": {"version": manager}},
        "toolkit": {"version": toolkit},
        "devicePlugin": {"version": plugin},
        "gfd": {"version": plugin},
        "dcgmExporter": {"version": exporter, "serviceMonitor": {"enabled": version_of(version) >= (26, 7)}},
        "migManager": {"version": mig},
        "cdi": {"enabled": version_of(version) >= (25, 10)},
        "node-feature-discovery": {"image": {"tag": nfd}},
    }


def _old_dra_defaults(version: str) -> Obj:
    return {"image": {"repository": "nvcr.io/nvidia/k8s-dra-driver-gpu"}, "kubeletPlugin": {"tolerations": []}}


def _exporter_defaults(version: str) -> Obj:
    dcgm = {"4.8.2": "4.5.3", "4.8.1": "4.5.2", "4.8.0": "4.5.1", "4.7.1": "4.4.2", "4.7.0": "4.4.2"}
    counters = "".join(f"{name}, {kind}, A default counter.\n" for name, kind in DEFAULT_COUNTERS.items())
    return {"image": {"tag": f"{dcgm.get(version, '4.4.1')}-{version}-distroless"}, "customMetrics": counters}


def _crds(api_version: str, names: str, scope: str = "Namespaced") -> tuple[Obj, ...]:
    endings = {"s": "es"}
    return tuple(
        definition(Kind(api_version, name, name.lower() + endings.get(name[-1], "s")), scope) for name in names.split()
    )


_MIG_STRATEGY = open_object(strategy={"type": "string", "enum": ["none", "single", "mixed"]})
_OPERATOR_CRDS = (
    definition(kinds.CLUSTER_POLICY, "Cluster", open_object(mig=_MIG_STRATEGY)),
    *_crds("nvidia.com/v1alpha1", "NVIDIADriver", "Cluster"),
)
_DRA_CRDS = _crds("resource.nvidia.com/v1beta1", "ComputeDomain")
_QUEUE_SPEC = open_object(weight={"type": "integer", "minimum": 1, "maximum": 65535, "default": 1})
_VOLCANO_CRDS = (
    definition(kinds.QUEUE, "Cluster", _QUEUE_SPEC, short=("q",)),
    definition(Kind("batch.volcano.sh/v1alpha1", "Job", "jobs"), short=("vcjob", "vj")),
    *_crds("scheduling.volcano.sh/v1beta1", "PodGroup"),
)
_MONITORING_CRDS = _crds(
    "monitoring.coreos.com/v1", "ServiceMonitor PodMonitor PrometheusRule Probe Prometheus Alertmanager"
)

CHARTS = {
    "gpu-operator": Chart(tuple(_OPERANDS), _operator_defaults, _OPERATOR_CRDS),
    "dra-driver-nvidia-gpu": Chart(("0.4.0", "0.4.1"), crds=_DRA_CRDS),
    "nvidia-dra-driver-gpu": Chart(
        ("25.8.0", "25.8.1", "25.12.0"), _old_dra_defaults, _DRA_CRDS, source="dra-driver-nvidia-gpu"
    ),
    "nvidia-device-plugin": Chart(("0.17.4", "0.18.2", "0.19.3", "0.20.0")),
    "dcgm-exporter": Chart(("4.7.1", "4.8.2"), _exporter_defaults),
    "volcano": Chart(
        ("1.12.4", "1.13.3", "1.14.4", "1.15.1"),
        lambda version: {"basic": {"image_tag_version": f"v{version}"}},
        _VOLCANO_CRDS,
        crds_are_templates=True,
    ),
    "kube-prometheus-stack": Chart(("88.5.3",), crds=_MONITORING_CRDS),
    "nfs-subdir-external-provisioner": Chart(("4.0.18",)),
    "amd-gpu": Chart(("0.21.0",)),
}
