"""Rules on the PromQL of alerts and dashboards: that it reads what the exporter serves, and reads it rightly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, once_per_plan
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.source import Source
from gpu_platform.core.versions import PROMETHEUS_STACK, at_least, older
from gpu_platform.monitoring.counter_file import counter_file, known_fields
from gpu_platform.monitoring.counters import DRIVER_LABEL, XID_COUNT
from gpu_platform.monitoring.effect import exporters
from gpu_platform.monitoring.scraping import GROUP, monitors, scrape_configs

_METRIC = re.compile(r"\b(?:DCGM_(?:FI|EXP)_|dcgm_)\w+(?![\w:])")
_PANEL_QUERY = re.compile(r'"expr"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)"')
_STRING = re.compile(r'"[^"]*"')
_LABEL_LISTS = re.compile(r"\{[^{}]*\}|\b(?:by|on|without|ignoring|group_left|group_right)\s*\([^()]*\)")
_LABEL_USE = re.compile(r"(?:DCGM|dcgm)_\w+\s*\{([^{}]*)\}|\bby\s*\(([^()]*)\)")
_OLD_LABELS = {"pod_name": "pod", "pod_namespace": "namespace", "container_name": "container", "uuid": "UUID"}
_LAST_XID = "DCGM_FI_DEV_XID_ERRORS"
_FIRST_WITH_LOWER_HOSTNAME = "4.8.3"


class Query(NamedTuple):
    """One rule's expression, or all of one dashboard's."""

    title: str
    text: str
    at: Source
    object: KubeObject | None = None
    alert: bool = False


@once_per_plan
def queries(plan: Blueprint) -> list[Query]:
    specs = [(one.get("spec"), one) for one in plan.objects_of("PrometheusRule", GROUP)]
    in_values = [
        (spec, None)
        for release in plan.releases_of(PROMETHEUS_STACK)
        for spec in [
            *dict(release.settings()["additionalPrometheusRulesMap"].entries()).values(),
            *release.settings()["additionalPrometheusRules"].elements(),
        ]
    ]
    found = []
    for spec, owner in [*specs, *in_values]:
        for entry in (entry for group in spec["groups"].elements() for entry in group["rules"].elements()):
            title = f"alert {entry['alert'].text}" if entry["alert"] else f"rule {entry['record'].text}"
            found.append(Query(title, entry["expr"].text, entry["expr"].at, owner, bool(entry["alert"])))
    for config_map in plan.objects_of("ConfigMap"):
        for key, entry in config_map.get("data").entries():
            text = "\n".join(_PANEL_QUERY.findall(entry.text)).replace('\\"', '"').replace("\\n", " ")
            found.append(Query(f"dashboard {key}", text, entry.at, config_map))
    return [query for query in found if "DCGM_" in query.text or "dcgm_" in query.text]


def _collected(plan: Forecast) -> frozenset[str] | None:
    """None unless we know the list of every exporter."""
    lists = [counter_file(plan, exporter).fields for exporter in exporters(plan)]
    if not lists or None in lists or len(lists) < len(plan.daemons_of(Program.EXPORTER)):
        return None
    return frozenset(name for fields in lists for name in fields or ())


def _unknown_metrics(query: Query, collected: frozenset[str] | None) -> list[str]:
    code = _LABEL_LISTS.sub(" ", _STRING.sub(" ", query.text))
    names = sorted(set(_METRIC.findall(code)) - {DRIVER_LABEL, *(collected or ())})
    # A lower-case name that DCGM never had is somebody's recording rule.
    return [name for name in names if (name in known_fields() if name.islower() else collected is not None)]


@rule("metric-not-collected", Severity.WARNING)
def queries_read_collected_metrics(plan: Forecast) -> Iterator[Problem]:
    """The exporter serves only the fields in its counter list. The default has no ECC, retired-page, violation or
    NVLink-error field, a custom list replaces the default, and the lower-case names ended with version 1. An alert on
    any other metric never fires.

    Fix: Add the field to the counter list, or correct the name.
    """
    collected = _collected(plan) if queries(plan) else None
    if collected is None and exporters(plan):
        return  # A list that we cannot see may have any name.
    for query in queries(plan):
        if names := _unknown_metrics(query, collected):
            old = names[0].islower()
            yield Problem(
                query.at,
                f"{query.title} reads {', '.join(names[:4])}{' and more' if names[4:] else ''}, which the exporter does"
                f" not collect, so it {'cannot fire on that' if query.alert else 'has no data for that'}",
                "use the DCGM_FI_ names"
                if old
                else "add the field to the exporter's counter list, or correct its name",
                object=query.object,
            )


def _absent_labels(plan: Forecast) -> dict[str, str]:
    """The labels that no exporter's series has, each with the one that it has instead."""
    found = exporters(plan)
    wrong: dict[str, str] = {}
    if not any(one.option("DCGM_EXPORTER_USE_OLD_NAMESPACE") or "-o" in one.container.words for one in found):
        wrong |= _OLD_LABELS
    if found and all(at_least(one.version, _FIRST_WITH_LOWER_HOSTNAME) for one in found):
        wrong["Hostname"] = "hostname"
    if found and all(older(one.version, _FIRST_WITH_LOWER_HOSTNAME) for one in found):
        wrong["hostname"] = "Hostname"
    endpoints = [endpoint for monitor in monitors(plan) for endpoint in monitor.endpoints]
    if endpoints and all(endpoint["honorLabels"] for endpoint in endpoints):
        wrong |= {f"exported_{name}": name for name in ("pod", "namespace", "container")}
    relabelling = str([setting.value for setting in [*endpoints, *scrape_configs(plan)]])
    return {label: right for label, right in wrong.items() if f"'{label}'" not in relabelling}


@rule("metric-label-absent", Severity.WARNING)
def queries_use_real_labels(plan: Forecast) -> Iterator[Problem]:
    """The exporter's label Hostname became hostname in 4.8.3. pod_name, pod_namespace, container_name and uuid ended
    with version 1, and exported_pod exists only without honorLabels. A filter on a label that is absent matches
    nothing.

    Fix: Use the current label, or relabel a `node` of your own from __meta_kubernetes_pod_node_name.
    """
    for label, right in _absent_labels(plan).items() if queries(plan) else ():
        for query in (one for one in queries(plan) if label in one.text and f'"{label}"' not in one.text):
            lines = "\n".join(line for line in query.text.split("\n") if query.alert or _METRIC.search(line))
            lists = " ".join(map("".join, _LABEL_USE.findall(_STRING.sub("", lines))))
            if label in re.findall(r"\w+", lists):
                message = f"{query.title} uses the label {label}, which the exporter's series do not have"
                yield Problem(query.at, message, f"use {right}", object=query.object)


@rule("xid-alert-misreads-gauge", Severity.WARNING)
def xid_alerts_clear(plan: Forecast) -> Iterator[Problem]:
    """DCGM_FI_DEV_XID_ERRORS is not a count. It holds the last code, keeps it after the fault ends, and starts a new
    series for each code. A comparison never clears, and rate, increase and changes miss errors.

    Fix: Collect DCGM_EXP_XID_ERRORS_COUNT, which counts over a window, and alert on that.
    """
    for query in queries(plan):
        if query.alert and _LAST_XID in query.text and "offset" not in query.text:
            message = f"{query.title} reads {_LAST_XID}, the last code, so it never clears or it misses errors"
            yield Problem(query.at, message, f"collect {XID_COUNT} and alert on that", object=query.object)


@rule("gpu-total-double-counts", Severity.NOTE)
def totals_reduce_by_card(plan: Forecast) -> Iterator[Problem]:
    """A card has one series for each pod that shares it, and two while its exporter is replaced, so a plain sum or
    count of a DCGM metric can be too high.

    Fix: Reduce first: sum(max by (UUID, GPU_I_ID) (...)).
    """
    for query in queries(plan):
        if found := re.search(r"\b(sum|count)\s*(?:by\s*\([^()]*\)\s*)?\(\s*(DCGM_FI_\w+)", query.text):
            message = f"{query.title} takes a plain {found[1]} of {found[2]}, which counts a shared card more than once"
            fix = f"write {found[1]}(max by (UUID, GPU_I_ID) ({found[2]}))"
            yield Problem(query.at, message, fix, object=query.object)


RULES = (queries_read_collected_metrics, queries_use_real_labels, xid_alerts_clear, totals_reduce_by_card)
