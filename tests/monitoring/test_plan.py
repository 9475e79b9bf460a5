import json
import re

import promql_parser
import pytest

from gpu_platform.core.source import InputError
from gpu_platform.monitoring.counter_file import known_fields
from gpu_platform.monitoring.spec import ALERTS
from tests.monitoring.test_alerts import ACK, ON, POOLS, promtool, steady, story  # noqa: F401
from tests.support import ROOT, stack

SPARK = "profile: dgx-spark\npools: {spark: {gpu: GB10, nodes: [s]}}"
MIG = "pools: {small: {gpu: A100-80GB, nodes: [a], sharing: {mode: mig, profiles: {1g.10gb: 7}}}}"
AMD = "pools: {amd: {gpu: MI300X, nodes: [a]}}"
STANDALONE = "operator: {enabled: false}\npools: {main: {gpu: T4, nodes: [a], taints: ['team=ml:NoSchedule']}}"


def plan(spec="", **monitoring):
    return stack(spec, monitoring=ON | monitoring).features.monitoring


def panels(monitoring):
    return [panel for text in monitoring.dashboards.values() for panel in json.loads(text)["panels"]]


def queries(monitoring):
    drawn = [target["expr"] for panel in panels(monitoring) for target in panel.get("targets", ())]
    return drawn + [alert.expr for alert in monitoring.alerts]


def fields(monitoring):
    return set(re.findall(r"DCGM_\w+", " ".join(queries(monitoring))))


def values(planned, chart):
    return next(release.values for release in planned.blueprint.releases if release.chart == chart)


@pytest.mark.parametrize("spec", [POOLS, SPARK, MIG, AMD, ACK], ids=["mixed", "spark", "mig", "amd", "ack"])
def test_every_query_is_promql(spec):
    assert all(promql_parser.parse(query) for query in queries(plan(spec)))


def test_the_counter_list_is_what_the_queries_read_and_the_extras():
    monitoring = plan(
        POOLS, extraCounters=["DCGM_FI_DEV_FAN_SPEED", {"field": "DCGM_FI_DEV_GPU_TEMP", "type": "label"}]
    )
    rows = dict(line.split(", ")[:2] for line in monitoring.exporter.counters.splitlines())
    assert set(rows) == fields(monitoring) | {"DCGM_FI_DEV_FAN_SPEED"}
    assert set(rows) <= known_fields()
    assert rows["DCGM_FI_DEV_GPU_TEMP"] == "gauge"


def test_no_query_reads_what_the_cards_lack():
    assert not re.search("_FB_|_PROF_|_ECC_|COPY", " ".join(fields(plan(SPARK))))
    assert any("node_memory_MemAvailable_bytes" in query for query in queries(plan(SPARK)))
    assert not any(name.endswith("_UTIL") for name in fields(plan(MIG)))
    assert fields(plan(AMD)) == set()


def test_ack_gets_its_own_labels_and_no_second_prometheus():
    monitoring = plan(f"{ACK}\nvolcano: {{enabled: true}}")
    assert (monitoring.release, monitoring.rules, set(monitoring.dashboards)) == (
        None,
        None,
        {"gpu-cluster", "gpu-node"},
    )
    assert not re.search("_EXP_|_ECC_|VIOLATION", " ".join(fields(monitoring)))
    assert all("NodeName" in query for query in queries(monitoring) if "DCGM_" in query)
    notes = [one.body["metadata"]["annotations"] for one in monitoring.monitors.values()]
    assert notes == [{"arms.prometheus.io/discovery": "true"}] * 2


def test_totals_hold_under_mig_sharing_and_two_exporters(promtool):  # noqa: F811
    def series(field, card, value, **labels):
        more = "".join(f',{key}="{text}"' for key, text in labels.items())
        name = f'DCGM_FI_{field}{{job="gpu-platform/dcgm-exporter",node="n",UUID="{card}",gpu="{card}"{more}'
        return {f'{name},instance="{exporter}"}}': steady(value) for exporter in ("old", "new")}

    data = {}
    for number in range(4):
        for field, value in {"DEV_GPU_TEMP": 60, "DEV_GPU_UTIL": 80, "DEV_FB_USED": 8, "DEV_POWER_USAGE": 100}.items():
            data |= series(field, "shared", value, namespace="ml", pod=f"pod-{number}")
    for number in range(7):
        cut = {"DEV_GPU_TEMP": 60, "PROF_GR_ENGINE_ACTIVE": 0.5, "DEV_FB_USED": 1, "DEV_POWER_USAGE": 200}
        for field, value in cut.items():
            data |= series(field, "cut", value, GPU_I_ID=number)
    drawn = {}
    for panel in panels(plan()):
        for target in panel.get("targets", ()):
            drawn.setdefault(target["legendFormat"] if panel["type"] == "table" else panel["title"], target["expr"])
    totals = {"GPUs": 2, "Allocated GPUs": 1, "Mean utilisation": 65, "Used memory": 15 * 2**20, "Power W": 300}
    totals |= {"GPUs by namespace": 1, "Pods with a GPU": 4}
    checks = [
        {"expr": re.sub(r"\$\w+", ".+", f"sum({drawn[title]})"), "eval_time": "1m", "exp_samples": [{"value": value}]}
        for title, value in totals.items()
    ]
    promtool(stack(monitoring=ON), [story(data, *checks)])


@pytest.mark.parametrize(
    ("spec", "chart", "key"), [("", "gpu-operator", "dcgmExporter"), (STANDALONE, "dcgm-exporter", "podAnnotations")]
)
def test_an_extra_counter_changes_the_exporter_pods(spec, chart, key):
    before, after = (stack(spec, monitoring=ON | more) for more in ({}, {"extraCounters": ["DCGM_FI_DEV_FAN_SPEED"]}))
    assert values(before, chart)[key] != values(after, chart)[key]


def test_pools_do_not_reach_the_prometheus_release():
    assert plan(POOLS).release.values == plan(MIG).release.values


def test_the_standalone_exporter_needs_no_monitoring():
    chosen = values(stack(STANDALONE, mirror={"registry": "r.example.com", "pullSecrets": ["pull"]}), "dcgm-exporter")
    assert chosen["nodeSelector"] == {"nvidia.com/gpu.present": "true"}
    assert [one["key"] for one in chosen["tolerations"]] == ["nvidia.com/gpu", "team"]
    assert (chosen["runtimeClassName"], chosen["serviceMonitor"]) == ("nvidia", {"enabled": False})
    assert chosen["image"] == {"repository": "r.example.com/nvidia/k8s/dcgm-exporter"}
    assert chosen["imagePullSecrets"] == [{"name": "pull"}]


def test_an_existing_prometheus_gets_labelled_objects():
    monitoring = plan(prometheus={"owner": "existing", "namespace": "obs", "labels": {"release": "mine"}})
    assert monitoring.release is None
    assert {(one.namespace, one.labels["release"]) for one in [monitoring.rules, *monitoring.monitors.values()]} == {
        ("obs", "mine")
    }


def test_a_volume_bounds_the_data():
    chosen = plan(prometheus={"volume": {"size": "100Gi"}}).release.values["prometheus"]["prometheusSpec"]
    assert chosen["retentionSize"] == f"{85 * 1024}MiB"


@pytest.mark.parametrize(
    ("monitoring", "says"),
    [
        ({"prometheus": {"owner": "existing"}}, "set `labels`"),
        ({"prometheus": {"owner": "cloud", "retention": "3d"}}, "configures kube-prometheus-stack"),
        ({"alerts": {"GpuHott": {}}}, "did you mean 'GpuHot'"),
        ({"alerts": {"GpuThrottled": {"threshold": 1}}}, "has no threshold"),
        ({"alerts": {"GpuHot": {"pools": {"mian": 70}}}}, "did you mean 'main'"),
        ({"extraCounters": [{"field": "DCGM_FI_DEV_FAN_SPEED", "help": "a, b"}]}, "no comma"),
        ({"nodePorts": {"grafana": 3000}}, "30000"),
    ],
)
def test_bad_input_is_named_with_its_line(monitoring, says):
    with pytest.raises(InputError, match=re.escape(says)) as refused:
        plan(**monitoring)
    assert refused.value.mistakes[0].at.line


def test_each_alert_has_a_runbook_that_states_its_defaults():
    page = (ROOT / "docs" / "runbooks.md").read_text()
    for name, usual in ALERTS.items():
        assert f"\n## {name}\n" in page
        threshold = "none" if usual.threshold is None else f"{usual.threshold} "
        assert f"| [{name}](#{name.lower()}) | {usual.severity} | {usual.minutes} | {threshold}" in page
