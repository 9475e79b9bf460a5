"""Monitoring for one stack: Prometheus, the monitors, and alerts and dashboards for the cards that it has."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from gpu_platform.core.alerts import Alert
from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.objects import kube_object, namespace
from gpu_platform.core.site import Site
from gpu_platform.core.source import InputError, KeyPath, Mistake, dotted, suggest
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import PROMETHEUS_STACK
from gpu_platform.monitoring.alerts import build_alerts
from gpu_platform.monitoring.counters import DEFAULT_FIELDS, counter_list, reported_fields
from gpu_platform.monitoring.dashboards import build_dashboards
from gpu_platform.monitoring.exporter import ExporterNeeds, exporter_service, runs_exporter
from gpu_platform.monitoring.monitors import Pods, exporter_monitor, vgpu_monitor, volcano_monitor
from gpu_platform.monitoring.prometheus_stack import prometheus_stack
from gpu_platform.monitoring.series import ACK, NVIDIA, Series
from gpu_platform.monitoring.spec import MonitoringSpec

_API = "monitoring.coreos.com/v1"
_ARMS_DISCOVERY = {"arms.prometheus.io/discovery": "true"}


class MonitoringPlan(NamedTuple):
    namespace: KubeObject
    release: Release | None
    monitors: dict[str, KubeObject]
    rules: KubeObject | None  # None when the cloud evaluates `alerts`.
    dashboard_maps: dict[str, KubeObject]
    alerts: tuple[Alert, ...]
    dashboards: dict[str, str]  # JSON text by name.
    exporter: ExporterNeeds | None


def prometheus_owner(spec: MonitoringSpec, site: Site) -> str:
    """stack (we install it), existing, cloud or none. The cloud's exporter comes with the cloud's Prometheus."""
    with_cloud_exporter = site.owners.get("exporter") == "cloud"
    if not spec.enabled:
        return "cloud" if with_cloud_exporter else "none"
    return spec.prometheus.owner or ("cloud" if with_cloud_exporter or site.distribution == "ack" else "stack")


def plan_monitoring(
    spec: MonitoringSpec, site: Site, *, volcano_namespace: str | None = None, vgpu: Pods | None = None
) -> MonitoringPlan | None:
    """The keyword arguments say where Volcano and the vGPU monitor run, if they do."""
    if not spec.enabled:
        return None
    owner = prometheus_owner(spec, site)
    if mistakes := list(_mistakes(spec, site, owner)):
        raise InputError(*mistakes)
    series = _series(site)._replace(own_prometheus=owner == "stack", volcano=bool(volcano_namespace), vgpu=bool(vgpu))
    alerts, dashboards = build_alerts(spec, series), build_dashboards(series)
    texts = {name: dashboard.as_json() for name, dashboard in dashboards.items()}
    queries = [alert.expr for alert in alerts] + [query for one in dashboards.values() for query in one.queries]
    needs = ExporterNeeds(counter_list(queries, spec.extra_counters), spec.node_ports.exporter)
    place = _Place(spec, site, owner)
    in_cluster = owner != "cloud"
    return MonitoringPlan(
        # node-exporter reads the host.
        namespace=namespace(place.namespace, at=site.at("monitoring"), privileged=owner == "stack"),
        release=prometheus_stack(spec, site) if owner == "stack" else None,
        monitors=_monitors(place, volcano_namespace, vgpu),
        rules=place.selected("PrometheusRule", "alerts", _rule_groups(alerts)) if in_cluster and alerts else None,
        dashboard_maps={name: place.dashboard(name, text) for name, text in texts.items() if in_cluster},
        alerts=alerts,
        dashboards=texts,
        exporter=needs if runs_exporter(site) else None,
    )


def _series(site: Site) -> Series:
    pools = site.nvidia_pools().values()
    if site.owners.get("exporter") == "cloud":
        # ACK's exporter has a fixed list of counters, and does not see MIG instances.
        return Series(site.pools, reported_fields(pool for pool in pools if pool.mode != "mig") & DEFAULT_FIELDS, ACK)
    return Series(site.pools, reported_fields(pools if runs_exporter(site) else ()), NVIDIA)


class _Place(NamedTuple):
    """Where our objects go, and how their Prometheus finds them."""

    spec: MonitoringSpec
    site: Site
    owner: str

    @property
    def namespace(self) -> str:
        return self.spec.prometheus.namespace or self.site.namespace(PROMETHEUS_STACK)

    def selected(self, kind: str, name: str, body: Values) -> KubeObject:
        # With the release label they are still found if a raw value restores the chart's default selectors.
        release = {"release": self.site.release_name(PROMETHEUS_STACK)} if self.owner == "stack" else {}
        return self._object(
            _API,
            kind,
            f"gpu-platform-{name}",
            labels=release | dict(sorted((self.spec.prometheus.labels or {}).items())),
            annotations=_ARMS_DISCOVERY if self.owner == "cloud" else None,
            spec=body,
        )

    def dashboard(self, name: str, text: str) -> KubeObject:
        labels, data = {"grafana_dashboard": "1"}, {f"{name}.json": text}
        return self._object("v1", "ConfigMap", f"{name}-dashboard", labels=labels, data=data)

    def _object(self, api_version: str, kind: str, name: str, **fields: Any) -> KubeObject:
        return kube_object(api_version, kind, name, at=self.site.at("monitoring"), namespace=self.namespace, **fields)


def _monitors(place: _Place, volcano_namespace: str | None, vgpu: Pods | None) -> dict[str, KubeObject]:
    seconds, services = place.spec.scrape_interval_seconds, {}
    if runs_exporter(place.site):
        services["dcgm-exporter"] = exporter_monitor(*exporter_service(place.site), seconds)
    if volcano_namespace:
        for program in ("volcano-scheduler", "volcano-controller"):
            services[program] = volcano_monitor(volcano_namespace, program, seconds)
    monitors = {name: place.selected("ServiceMonitor", name, body) for name, body in services.items()}
    return monitors | ({"vgpu": place.selected("PodMonitor", "vgpu", vgpu_monitor(vgpu, seconds))} if vgpu else {})


def _rule_groups(alerts: Iterable[Alert]) -> Values:
    rules = [
        {
            "alert": alert.name,
            "expr": alert.expr,
            **({"for": f"{alert.duration}m"} if alert.duration else {}),
            "labels": {"severity": alert.severity},
            "annotations": {"summary": alert.summary, "runbook_url": alert.runbook},
        }
        for alert in alerts
    ]
    return {"groups": [{"name": "gpu-platform", "rules": rules}]}


def _mistakes(spec: MonitoringSpec, site: Site, owner: str) -> Iterator[Mistake]:
    """Keys that would do nothing, given who owns Prometheus and the exporter."""

    def mistake(path: KeyPath, reason: str, fix: str = "remove it") -> Mistake:
        return Mistake(site.at("monitoring", *path), f"{dotted(('monitoring', *path))} {reason}", fix)

    for_our_stack: dict[KeyPath, object] = {
        ("prometheus", "retention"): "retention" in spec.prometheus.model_fields_set,
        ("prometheus", "volume"): spec.prometheus.volume,
        ("grafana", "adminSecret"): spec.grafana.admin_secret,
        ("nodePorts", "prometheus"): spec.node_ports.prometheus,
        ("nodePorts", "grafana"): spec.node_ports.grafana,
    }
    for path in (path for path, given in for_our_stack.items() if given and owner != "stack"):
        yield mistake(path, f"configures kube-prometheus-stack, and the owner of Prometheus is `{owner}`")
    for_our_exporter: dict[KeyPath, object] = {
        ("extraCounters",): spec.extra_counters,
        ("nodePorts", "exporter"): spec.node_ports.exporter,
    }
    for path in (path for path, given in for_our_exporter.items() if given and not runs_exporter(site)):
        yield mistake(path, "configures NVIDIA's exporter, which this stack does not run")
    if owner == "stack" and spec.prometheus.namespace:
        fix = f"set releases.{PROMETHEUS_STACK.name}.namespace instead"
        yield mistake(("prometheus", "namespace"), "is for a Prometheus that this stack does not install", fix)
    for name, alert in spec.alerts.items():
        for pool in (pool for pool in alert.pools if pool not in site.pools):
            yield mistake(("alerts", name, "pools", pool), "names no pool", suggest(pool, site.pools))
