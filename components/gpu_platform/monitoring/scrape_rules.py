"""Rules on Prometheus: that it takes the GPU monitors and rules, and that they reach the exporter."""

import re
from collections.abc import Iterator

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.objects import ABOUT_GPUS, OUR_LABELS
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import PROMETHEUS_STACK, VOLCANO
from gpu_platform.monitoring.effect import Exporter, exporters
from gpu_platform.monitoring.scraping import (
    GROUP,
    Selected,
    miss,
    monitors,
    of_object,
    prometheuses,
    scrape_configs,
    seconds,
    service_miss,
)

_ABOUT_EXPORTER = re.compile(r"dcgm|gpu-metrics|gpu-exporter", re.IGNORECASE)
_DEFAULT_INTERVAL, _DEFAULT_TIMEOUT = 30, 10
_CHART_NODE_PORTS = {"prometheus": "30090", "alertmanager": "30903", "grafana": ""}
_VOLCANO_NODE_PORTS = ("30003", "30004")  # Of the Prometheus and Grafana that its chart can bring.


def _too_long(timeout: Setting, interval: Setting, title: str, usual: float | None = None) -> Iterator[Problem]:
    waits, every = seconds(timeout), seconds(interval) or usual
    if waits and every and waits > every:
        yield Problem(
            (timeout if timeout.given else interval).at,
            f"the scrape timeout of {title} ({timeout.text}{'' if timeout.given else ' by default'}) is above its"
            f" interval ({every:g}s), so Prometheus rejects it",
            f"set {timeout.key} to {every:g}s or less",
        )


@rule("scrape-timeout-above-interval", Severity.ERROR)
def timeout_fits_interval(plan: Forecast) -> Iterator[Problem]:
    """A monitor or job whose scrape timeout is above its interval is rejected, and nothing of it is scraped. NVIDIA's
    recent charts set a timeout of 10s, which a shorter interval does not change.

    Fix: Set scrapeTimeout to the interval or less.
    """
    servers = prometheuses(plan)
    usual = max((seconds(one.spec["scrapeInterval"]) or _DEFAULT_INTERVAL for one in servers), default=None)
    for server in servers:
        yield from _too_long(
            server.spec["scrapeTimeout"], server.spec["scrapeInterval"], server.title, _DEFAULT_INTERVAL
        )
    for job in scrape_configs(plan):
        yield from _too_long(job["scrape_timeout"], job["scrape_interval"], f"job {job['job_name'].text}")
    for monitor in monitors(plan):
        for endpoint in monitor.endpoints:
            timeout, interval = endpoint["scrapeTimeout"], endpoint["interval"]
            for problem in _too_long(timeout, interval, monitor.title, usual):
                yield problem._replace(object=monitor.object)
            by_operator = monitor.exporter and monitor.exporter.daemon.owner == "operator"
            if by_operator and not timeout and 0 < (seconds(interval) or 0) < _DEFAULT_TIMEOUT:
                yield Problem(
                    interval.at,
                    f"{interval.key} ({interval.text}) is below the default scrape timeout of 10s, and users have had"
                    " such a monitor rejected",
                    f"use 10s or more, or set {timeout.key}, which needs operator v26.7",
                    severity=Severity.WARNING,
                )


def _is_taken(plan: Forecast, found: Selected) -> bool:
    servers = prometheuses(plan)
    return not servers or any(server.objection(plan, found) is None for server in servers)


def _names_an_exporter(monitor: Selected) -> bool:
    return bool(_ABOUT_EXPORTER.search(f"{monitor.title} {monitor.spec.value}"))


def _aimed_at(plan: Forecast, exporter: Exporter) -> list[Selected]:
    return [
        monitor
        for monitor in monitors(plan)
        if monitor.exporter is exporter or (not monitor.exporter and _names_an_exporter(monitor))
    ]


def _is_scraped(plan: Forecast, exporter: Exporter) -> bool:
    """Also when it may be, by a job whose discovery we do not follow."""
    jobs = [str(job.value) for job in scrape_configs(plan)]
    jobs += [f"{one.name} {one.body.get('spec')}" for one in plan.objects_of("ScrapeConfig", GROUP)]
    in_secret = any(
        one.spec["additionalScrapeConfigsSecret.enabled" if one.release else "additionalScrapeConfigs"]
        for one in prometheuses(plan)
    )
    if in_secret or any(ABOUT_GPUS.search(job) or "prometheus_io_scrape" in job for job in jobs):
        return True
    return any(_is_taken(plan, one) and not miss(plan, one, exporter) for one in _aimed_at(plan, exporter))


@rule("monitor-ignored", Severity.ERROR)
def prometheus_takes_gpu_objects(plan: Forecast) -> Iterator[Problem]:
    """Prometheus uses only the monitors and rules that its selectors match, and says nothing of the others. By default
    kube-prometheus-stack matches only those with its own release label.

    Fix: Add the label, or set the chart's serviceMonitor, podMonitor and rule SelectorNilUsesHelmValues to false.
    """
    rules = [of_object(one) for one in plan.objects_of("PrometheusRule", GROUP)]
    for found in (one for one in [*monitors(plan), *rules] if not _is_taken(plan, one)):
        ours = OUR_LABELS.items() <= found.labels.items()
        if not (ours or ABOUT_GPUS.search(f"{found.title} {found.spec.value}")):
            continue
        server = prometheuses(plan)[0]
        if not (found.exporter and _is_scraped(plan, found.exporter)) and (why := server.objection(plan, found)):
            yield Problem(
                found.label_key.at,
                f"{server.title} ignores {found.title}: {why[0]}",
                why[1],
                object=found.object,
                # Files may leave out another Prometheus that takes it.
                severity=None if plan.cluster.complete and ours else Severity.WARNING,
            )


@rule("gpu-metrics-not-scraped", Severity.WARNING)
def exporter_is_scraped(plan: Forecast) -> Iterator[Problem]:
    """Prometheus finds the exporter only through a monitor whose selector, namespace, port name and path all fit. The
    operator makes none by default before v26.7, and kube-prometheus-stack does not read prometheus.io annotations.

    Fix: Turn on the exporter's serviceMonitor, or correct your own. The operator's port is named gpu-metrics.
    """
    found = exporters(plan)
    for exporter in (one for one in found if not _is_scraped(plan, one)):
        aimed, daemon = _aimed_at(plan, exporter), exporter.daemon
        for monitor in aimed:
            if why := miss(plan, monitor, exporter):
                message = f"{monitor.title} does not scrape {daemon.title}: {why[1]}"
                yield Problem(why[0].at, message, why[2], object=monitor.object)
        if not aimed and prometheuses(plan):
            switch = daemon.settings["serviceMonitor.enabled"]
            fix = "add a PodMonitor or ServiceMonitor for it" if exporter.by_hand else f"set {switch.key}: true"
            yield Problem(switch.at, f"no ServiceMonitor or scrape job points Prometheus at {daemon.title}", fix)
    for monitor in () if found else monitors(plan):
        if _names_an_exporter(monitor) and (why := service_miss(plan, monitor)):
            yield Problem(why[0].at, f"{monitor.title} scrapes nothing: {why[1]}", why[2], object=monitor.object)
    paths = [job["metrics_path"] for job in scrape_configs(plan)]
    paths += [] if found else [endpoint["path"] for monitor in monitors(plan) for endpoint in monitor.endpoints]
    for path in (path for path in paths if path.text == "/gpu/metrics"):
        yield Problem(path.at, "/gpu/metrics on port 9401 belonged to a retired exporter", "scrape 9400 at /metrics")


@rule("monitor-crd-missing", Severity.WARNING)
def monitor_crd_comes_first(plan: Forecast) -> Iterator[Problem]:
    """Without the ServiceMonitor CRD the exporter's chart fails to install, and operators before v26.7 never become
    ready. A stack installs them at the same time as Prometheus.

    Fix: Leave the chart's serviceMonitor off. `monitoring` makes its own, after the CRDs.
    """
    for monitor in monitors(plan) if plan.cluster.owners.get("prometheus") in ("none", "stack") else ():
        if monitor.exporter:
            switch = monitor.spec["enabled"]
            message = f"{switch.key} needs the ServiceMonitor CRD, which nothing installs before it"
            yield Problem(switch.at, message, f"set {switch.key}: false, and monitoring.enabled: true")


@rule("prometheus-beside-arms", Severity.ERROR)
def one_prometheus_on_ack(plan: Forecast) -> Iterator[Problem]:
    """ARMS brings its own node-exporter on host port 9100, and the monitor CRDs. kube-prometheus-stack contests both,
    and has no monitor for ACK's GPU exporter.

    Fix: Keep one Prometheus, or set nodeExporter.enabled and crds.enabled to false.
    """
    if any(daemon.owner == "cloud" for daemon in plan.daemons_of(Program.EXPORTER)):
        for release in plan.releases_of(PROMETHEUS_STACK):
            if any(release.settings()[f"{part}.enabled"].value is not False for part in ("nodeExporter", "crds")):
                message = f"{release.chart} and ACK's ARMS both want host port 9100 and the monitor CRDs"
                fix = "keep one, or set nodeExporter.enabled and crds.enabled to false"
                yield Problem(
                    release.source, message, fix, severity=None if plan.cluster.complete else Severity.WARNING
                )


@rule("prometheus-crds-not-upgraded", Severity.NOTE)
def crds_follow_the_chart(plan: Forecast) -> Iterator[Problem]:
    """Helm installs kube-prometheus-stack's CRDs once and never upgrades them, so the API server drops newer fields.

    Fix: Set crds.upgradeJob.enabled: true, or apply the CRDs server-side before each upgrade.
    """
    for release in plan.releases_of(PROMETHEUS_STACK):
        crds = release.settings()["crds"]
        if crds["enabled"].value is not False and not crds["upgradeJob.enabled"]:
            message = f"a Helm upgrade of {release.chart} leaves its CRDs at the version first installed"
            yield Problem(crds.at, message, "set crds.upgradeJob.enabled: true, unless something else applies them")


def _node_ports(plan: Forecast) -> Iterator[tuple[str, str, Setting]]:
    for release in plan.releases_of(PROMETHEUS_STACK):
        for name, usual in _CHART_NODE_PORTS.items():
            values = release.settings()[name]
            port = values["service.nodePort"]
            if values["enabled"].value is not False and values["service.type"].text == "NodePort":
                yield port.text or usual, name.capitalize(), port
    for release in plan.releases_of(VOLCANO):
        if switch := release.settings()["custom.metrics_enable"]:
            yield from ((number, "Volcano's own monitoring", switch) for number in _VOLCANO_NODE_PORTS)
    for service in plan.objects_of("Service"):
        for entry in service.get("spec", "ports").elements():
            yield entry["nodePort"].text, service.title, entry["nodePort"]


@rule("node-port-clash", Severity.ERROR)
def node_ports_differ(plan: Forecast) -> Iterator[Problem]:
    """A node port belongs to one Service. The API server refuses the second, in the middle of an update.

    Fix: Give each Service a port of its own.
    """
    for number, users in group_by(_node_ports(plan), lambda use: use[0]).items():
        names = list(dict.fromkeys(name for _, name, _ in users))
        if number not in ("", "0") and len(names) > 1:
            yield Problem(users[-1][2].at, f"{' and '.join(names)} both ask for node port {number}", "change one")


@rule("metrics-without-login", Severity.WARNING)
def metrics_stay_inside(plan: Forecast) -> Iterator[Problem]:
    """Prometheus, Alertmanager and the exporter have no login. On a node port, anyone who reaches a node can read the
    names of your workloads, or silence alerts.

    Fix: Use `kubectl port-forward` or an Ingress with a login. On a trusted network, waive this rule.
    """
    types = [
        (name.capitalize(), release.settings()[f"{name}.service.type"])
        for release in plan.releases_of(PROMETHEUS_STACK)
        for name in ("prometheus", "alertmanager")
    ]
    types += [("the GPU exporter", one.daemon.settings["service.type"]) for one in exporters(plan)]
    types += [
        ("the GPU exporter", service.get("spec", "type"))
        for service in plan.objects_of("Service")
        if "dcgm" in f"{service.name} {service.get('spec', 'selector').value}"
    ]
    for name, kind in types:
        if kind.text in ("NodePort", "LoadBalancer"):
            message = f"a {kind.text} Service opens {name}, which has no login"
            yield Problem(kind.at, message, "use `kubectl port-forward`, or waive this rule on a trusted network")


RULES = (
    timeout_fits_interval,
    prometheus_takes_gpu_objects,
    exporter_is_scraped,
    monitor_crd_comes_first,
    one_prometheus_on_ack,
    crds_follow_the_chart,
    node_ports_differ,
    metrics_stay_inside,
)
