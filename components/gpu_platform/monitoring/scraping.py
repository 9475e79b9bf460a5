"""What the Prometheus operator does with a Blueprint: which monitors a Prometheus takes, and what each one reaches."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, Release, once_per_plan
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.placement import matches_selector
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_list, as_map, dig, text_map
from gpu_platform.core.versions import PROMETHEUS_STACK
from gpu_platform.monitoring.effect import OPERATOR_EXPORTER, PORT, Exporter, exporters

GROUP = "monitoring.coreos.com"
_SELECTOR_OF = {"ServiceMonitor": "serviceMonitor", "PodMonitor": "podMonitor", "PrometheusRule": "rule"}
_ENDPOINTS_OF = {"ServiceMonitor": "endpoints", "PodMonitor": "podMetricsEndpoints"}
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31536000}
Labels = Mapping[str, str | None]  # None is a value that we do not know.


def seconds(duration: Setting) -> float | None:
    parts = re.findall(r"([0-9]{1,9})(ms|[smhdwy])", duration.text)
    whole = parts and "".join(map("".join, parts)) == duration.text
    return sum(int(number) * _SECONDS[unit] for number, unit in parts) if whole else None


def may_match(selector: Any, labels: Labels) -> bool:
    """A value that is not known, on either side, is taken to fit."""
    wanted = text_map(dig(selector, "matchLabels"))
    known = {key: value for key, value in labels.items() if value is not None}
    known |= {key: value for key, value in wanted.items() if key in labels and (key not in known or "{{" in value)}
    expressions = [one for one in as_list(dig(selector, "matchExpressions")) if _is_known(dig(one, "key"), labels)]
    return matches_selector({"matchLabels": wanted, "matchExpressions": expressions}, known)


def _is_known(key: Any, labels: Labels) -> bool:
    return not isinstance(key, str) or labels.get(key, "") is not None


class Selected(NamedTuple):
    """A monitor or a PrometheusRule, written out or made by a chart or the operator."""

    kind: str
    title: str
    namespace: str | None
    labels: Labels
    label_key: Setting  # Where a label would be added.
    spec: Setting
    endpoints: tuple[Setting, ...]
    object: KubeObject | None = None
    exporter: Exporter | None = None  # The one that it is made for.


class Prometheus(NamedTuple):
    spec: Setting
    title: str
    namespace: str | None
    release: Release | None = None

    def objection(self, plan: Blueprint, found: Selected) -> tuple[str, str] | None:
        """Why it ignores this object, and the fix."""
        return self._by_labels(found) or self._by_namespace(plan, found)

    def _by_labels(self, found: Selected) -> tuple[str, str] | None:
        selector = self.spec[f"{_SELECTOR_OF[found.kind]}Selector"]
        fallback = self.spec[f"{_SELECTOR_OF[found.kind]}SelectorNilUsesHelmValues"]
        if self.release and not selector:
            name = self.release.name
            if fallback.value is False or ("release" in found.labels and name in (None, found.labels["release"])):
                return None
            label = f"release: {name or '<its release name>'}"
            fix = f"set {fallback.key}: false, or add {label} to {found.label_key.key}"
            return f"by default it takes only those with its own release label ({label})", fix
        if selector.value is None:
            return f"it has no {selector.key}, which selects nothing", f"set {selector.key}: {{}}"
        if may_match(selector.value, found.labels):
            return None
        wanted = ", ".join(f"{key}: {value}" for key, value in text_map(selector["matchLabels"].value).items())
        fix = f"add {wanted or 'the labels that it selects'} to {found.label_key.key}, or widen {selector.key}"
        return f"its {selector.key} does not match the labels", fix

    def _by_namespace(self, plan: Blueprint, found: Selected) -> tuple[str, str] | None:
        selector = self.spec[f"{_SELECTOR_OF[found.kind]}NamespaceSelector"]
        if not found.namespace:
            return None
        if selector.value is None and not self.release:
            elsewhere = self.namespace not in (None, found.namespace)
            reason = f"with no {selector.key} it looks only in {self.namespace}"
            return (reason, f"set {selector.key}: {{}}") if elsewhere else None
        written = plan.find("Namespace", found.namespace)
        keys = [
            *as_map(selector["matchLabels"].value),
            *(one["key"].text for one in selector["matchExpressions"].elements()),
        ]
        labels: Labels = written.labels if written and not written.patch else dict.fromkeys(keys)
        if may_match(selector.value, {**labels, "kubernetes.io/metadata.name": found.namespace}):
            return None
        return f"its {selector.key} leaves out {found.namespace}", f"widen {selector.key}, or label the namespace"


@once_per_plan
def prometheuses(plan: Blueprint) -> list[Prometheus]:
    found = [
        Prometheus(one.settings()["prometheus.prometheusSpec"], one.chart, one.namespace, one)
        for one in plan.releases_of(PROMETHEUS_STACK)
        if one.settings()["prometheus.enabled"].value is not False
    ]
    written = [one for kind in ("Prometheus", "PrometheusAgent") for one in plan.objects_of(kind, GROUP)]
    return found + [Prometheus(one.get("spec"), one.title, one.namespace) for one in written]


def of_object(found: KubeObject) -> Selected:
    spec, labels = found.get("spec"), found.get("metadata", "labels")
    endpoints = tuple(spec[_ENDPOINTS_OF[found.kind]].elements()) if found.kind in _ENDPOINTS_OF else ()
    return Selected(found.kind, found.title, found.namespace, found.labels, labels, spec, endpoints, found)


@once_per_plan
def monitors(plan: Forecast) -> list[Selected]:
    found = [of_object(one) for kind in _ENDPOINTS_OF for one in plan.objects_of(kind, GROUP)]
    for exporter in exporters(plan):
        own = exporter.daemon.settings["serviceMonitor"]
        if own["enabled"]:
            extra, title = own["additionalLabels"], f"the ServiceMonitor of {exporter.daemon.title}"
            labels = {**pod_labels(exporter), **text_map(extra.value)}
            where = exporter.daemon.namespace
            found.append(Selected("ServiceMonitor", title, where, labels, extra, own, (own,), exporter=exporter))
    for release in plan.releases_of(PROMETHEUS_STACK):
        for kind, key in _ENDPOINTS_OF.items():
            for own in release.settings()[f"prometheus.additional{kind}s"].elements():
                extra, title = own["additionalLabels"], f"{kind}/{own['name'].text}"
                labels = {"release": release.name, **text_map(extra.value)}
                found.append(Selected(kind, title, release.namespace, labels, extra, own, tuple(own[key].elements())))
    return found


@once_per_plan
def scrape_configs(plan: Blueprint) -> list[Setting]:
    """Jobs in Prometheus's own format: in the chart's values, or in a prometheus.yml."""
    lists = [one.spec["additionalScrapeConfigs"] for one in prometheuses(plan) if one.release]
    lists = [parsed for one in lists if isinstance(parsed := one.parsed() if one.text else one, Setting)]
    for found in plan.objects_of("ConfigMap"):
        for _, entry in found.get("data").entries():
            if "scrape_configs:" in entry.text and isinstance(parsed := entry.parsed(), Setting):
                lists.append(parsed["scrape_configs"])
    return [job for jobs in lists for job in jobs.elements()]


class Door(NamedTuple):
    """A Service in front of an exporter, or its pods."""

    title: str
    labels: Labels
    ports: tuple[str, ...]  # The names that lead to the exporter.


def pod_labels(exporter: Exporter) -> Labels:
    if exporter.release:
        name = exporter.daemon.settings["nameOverride"].text or exporter.release.chart
        chosen = {"name": name, "component": name, "instance": exporter.release.name, "version": None}
        return {f"app.kubernetes.io/{key}": value for key, value in chosen.items()}
    if exporter.by_hand:
        return text_map(exporter.container.owner.get("spec", "template", "metadata", "labels").value)
    return {"app": OPERATOR_EXPORTER}


def listening_port(exporter: Exporter) -> str:
    address = exporter.option("DCGM_EXPORTER_LISTEN", "a", "address")
    return address.text.rpartition(":")[2] if address else str(PORT)


def doors(plan: Blueprint, exporter: Exporter, kind: str) -> Iterator[Door]:
    number, daemon = listening_port(exporter), exporter.daemon
    declared = exporter.container.spec["ports"].elements()
    names = [one["name"].text for one in declared if one["containerPort"].text == number]
    names = names if exporter.by_hand else ["metrics"]
    labels = {**pod_labels(exporter), **text_map(daemon.settings["podLabels"].value)}
    if kind == "PodMonitor":
        yield Door("the exporter's pods", labels, tuple(names))
        return
    if not exporter.by_hand and daemon.settings["service.enable"].value is not False:
        yield Door("the exporter's Service", pod_labels(exporter), ("metrics" if exporter.release else "gpu-metrics",))
    for service in plan.objects_of("Service"):
        selector = service.get("spec", "selector")
        together = None in (service.namespace, daemon.namespace) or service.namespace == daemon.namespace
        if selector and together and may_match({"matchLabels": selector.value}, labels):
            ports = service.get("spec", "ports").elements()
            leading = (one["name"].text for one in ports if (one["targetPort"] or one["port"]).text in (number, *names))
            yield Door(service.title, service.labels, tuple(leading))


def miss(plan: Blueprint, monitor: Selected, exporter: Exporter) -> tuple[Setting, str, str] | None:
    """Where, why and the fix, when this monitor does not reach this exporter."""
    if monitor.exporter:
        service = exporter.daemon.settings["service.enable"]
        return (service, "the exporter has no Service", f"remove {service.key}") if service.value is False else None
    selector, found = monitor.spec["selector"], list(doors(plan, exporter, monitor.kind))
    if not found:
        if not any(may_match(selector.value, one.labels) for one in plan.objects_of("Service")):
            return None  # Its Service is in a file that we were not given.
        return selector, "its Service does not select the exporter's pods", "correct the Service's selector"
    chosen = [door for door in found if may_match(selector.value, door.labels)]
    if not chosen:
        labels = ", ".join(f"{key}: {value}" for key, value in found[0].labels.items() if value) or "no labels"
        return selector, f"its selector does not match the labels of {found[0].title}", f"select on them ({labels})"
    return _wrong_namespace(monitor, exporter.daemon.namespace) or _wrong_endpoint(monitor, chosen)


def service_miss(plan: Blueprint, monitor: Selected) -> tuple[Setting, str, str] | None:
    """As `miss`, where the Blueprint has the Service that the monitor selects but not the exporter behind it."""
    chosen = [
        Door(one.title, one.labels, tuple(port["name"].text for port in one.get("spec", "ports").elements()))
        for one in plan.objects_of("Service")
        if monitor.kind == "ServiceMonitor" and may_match(monitor.spec["selector"].value, one.labels)
    ]
    return _wrong_endpoint(monitor, chosen) if chosen else None


def _wrong_namespace(monitor: Selected, namespace: str | None) -> tuple[Setting, str, str] | None:
    selector = monitor.spec["namespaceSelector"]
    searched = [name.text for name in selector["matchNames"].elements()] or [monitor.namespace or ""]
    if selector["any"] or not namespace or "" in searched or namespace in searched:
        return None
    reason = f"it looks only in {', '.join(searched)}, and the exporter is in {namespace}"
    return selector, reason, f"add {namespace} to {selector['matchNames'].key}"


def _wrong_endpoint(monitor: Selected, chosen: list[Door]) -> tuple[Setting, str, str] | None:
    ports = [name for door in chosen for name in door.ports]
    right = [one for one in monitor.endpoints if not one["port"] or one["port"].text in ports]
    if monitor.endpoints and not right:
        port = monitor.endpoints[0]["port"]
        fix = f"set {port.key} to {ports[0]}" if any(ports) else f"name a port that leads to the exporter's {PORT}"
        return port, f"no port named {port.text!r} of {chosen[0].title} leads to the exporter", fix
    if right and all(one["path"].text not in ("", "/metrics") for one in right):
        path = right[0]["path"]
        return path, f"it asks for {path.text}, and the exporter serves /metrics", f"remove {path.key}"
    return None
