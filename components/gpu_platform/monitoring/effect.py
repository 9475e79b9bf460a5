"""The exporters that the standalone chart or a hand-written DaemonSet starts."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, Release, once_per_plan
from gpu_platform.core.daemons import Container, Daemon, Program, containers_running
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.placement import CONTROL_PLANE_TOLERATION, Placement
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import DCGM_EXPORTER, at_least, older

OPERATOR_EXPORTER = "nvidia-dcgm-exporter"  # Its DaemonSet, Service, ServiceAccount and `app` label.
OPERATOR_COUNTER_KEY = "dcgm-metrics.csv"
PORT = 9400
FIRST_WITH_DRA_V1 = "4.8.3"
CHART_CONFIG_MAP = "exporter-metrics-config-map"
CHART_COUNTER_KEY = "metrics"


class Exporter(NamedTuple):
    daemon: Daemon
    container: Container  # For a chart or the operator, the parts of one that its values decide.
    release: Release | None = None

    @property
    def by_hand(self) -> bool:
        return self.daemon.owner == "standalone" and self.release is None

    @property
    def version(self) -> str:
        """A tag is DCGM's version, then the exporter's own: `4.5.3-4.8.2-distroless` is 4.8.2."""
        own = self.daemon.version.text.partition("-")[2].partition("-")[0]
        return own if own[:1].isdigit() else ""

    def option(self, variable: str, *flags: str) -> Setting | None:
        """A flag beats its variable."""
        found = (self.container.flag(flag) for flag in flags)
        return next((flag for flag in found if flag), None) or self.daemon.env.get(variable) or None


@cache
def chart_defaults(version: str) -> Values:
    file = "dcp-metrics-included.csv" if older(version, "4") else "default-counters.csv"
    path, limited, recent = f"/etc/dcgm-exporter/{file}", at_least(version, "4.7"), at_least(version, "4.8")
    source = {"name": CHART_CONFIG_MAP, "items": [{"key": CHART_COUNTER_KEY, "path": file}]}
    return {
        "arguments": ["-f", path],
        "extraConfigMapVolumes": [{"name": "exporter-metrics-volume", "configMap": source}],
        "extraVolumeMounts": [{"name": "exporter-metrics-volume", "mountPath": path, "subPath": file}],
        "resources": {"limits": {"memory": "512Mi" if recent else "256Mi"}} if limited else {},
        "tolerations": [CONTROL_PLANE_TOLERATION] if limited else [],
        "service": {"enable": True, "port": 9400, "address": ":9400"},
        "serviceMonitor": {"enabled": True, "interval": "15s", **({"scrapeTimeout": "10s"} if recent else {})},
    }


def _container(settings: Setting, keys: Mapping[str, str]) -> Container:
    """`keys` gives the value that fills each field of the pod or its container."""
    fields = Setting(
        {field: settings[key].value for field, key in keys.items()},
        lambda path: (settings[keys[str(path[0])]].get(*path[1:]) if path and path[0] in keys else settings).at,
    )
    return Container(KubeObject({}, settings.at), fields, fields)


def _of_chart(release: Release) -> Exporter:
    values = release.settings(chart_defaults(release.version))
    switches = {"DCGM_EXPORTER_LISTEN": values["service.address"]}
    switches |= {"KUBERNETES_ENABLE_DRA": values["kubernetesDRA.enabled"]} if values["kubernetesDRA.enabled"] else {}
    daemon = Daemon(
        Program.EXPORTER,
        "standalone",
        f"chart {release.chart}",
        settings=values,
        # The chart has the version of the exporter that it ships.
        version=values["image.tag"] or Setting.fixed(f"-{release.version}", "image.tag", release.version_setting.at),
        placement=Placement.of(values.value),
        tolerations=values["tolerations"],
        namespace=values["namespaceOverride"].text or release.namespace,
        env=switches | values["extraEnv"].variables(),
        runtime_class=values["runtimeClassName"],
        off_switch=f"remove the {release.chart} release",
    )
    keys = {"args": "arguments", "volumes": "extraConfigMapVolumes", "volumeMounts": "extraVolumeMounts"}
    return Exporter(daemon, _container(values, keys), release)


def _standalone(plan: Blueprint) -> Iterator[Exporter]:
    yield from map(_of_chart, plan.releases_of(DCGM_EXPORTER))
    for container in containers_running(plan, "dcgm-exporter"):
        yield Exporter(container.daemon(Program.EXPORTER), container)


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    return (exporter.daemon for exporter in _standalone(plan))


@once_per_plan
def exporters(plan: Forecast) -> list[Exporter]:
    """NVIDIA's, whoever starts them."""
    operands = [daemon for daemon in plan.daemons_of(Program.EXPORTER) if daemon.owner == "operator"]
    return [*(Exporter(one, _container(one.settings, {"args": "args"})) for one in operands), *_standalone(plan)]
