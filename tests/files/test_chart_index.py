import pytest

from gpu_platform.chart_index import index
from gpu_platform.chart_index.rules import RULES
from gpu_platform.core.versions import CHARTS
from tests.files.samples import deployment, thing, write
from tests.support import findings
from tools.index_chart import chart_files, index_of

OPERATOR, PLUGIN, STACK = "gpu-operator", "nvidia-device-plugin", "kube-prometheus-stack"


def found_in(files):
    return [one for one in findings(files) if one.rule in {rule.id for rule in RULES}]


@pytest.mark.parametrize(
    ("chart", "values", "severity", "says"),
    [
        (OPERATOR, "driver: {enabeld: false}", "warning", "did you mean driver.enabled?"),
        (OPERATOR, "deviceplugin: {enabled: false}", "warning", "did you mean devicePlugin?"),
        (OPERATOR, "tolerations: []", "warning", "daemonsets.tolerations"),
        (OPERATOR, "daemonsets: {toleration: []}", "warning", "did you mean daemonsets.tolerations?"),
        (OPERATOR, "gpu-operator: {mig: {}}", "warning", "parent chart"),
        (OPERATOR, "driver: {useOpenKernelModules: true}", "warning", "v24.9.2"),
        (f"{OPERATOR}@v25.3.4", "gpuCluster: {}", "warning", "added in v26.7.0"),
        (f"{OPERATOR}@v99.1.0", "driver: {enabeld: false}", "warning", "did you mean driver.enabled?"),
        (OPERATOR, "node-feature-discovery: {workr: {}}", "warning", "node-feature-discovery.worker"),
        (STACK, "prometheus: {retention: 1d}", "warning", "prometheus.prometheusSpec.retention"),
        (OPERATOR, "gfd: false", "error", "gfd.enabled"),
        (OPERATOR, "toolkit:", "warning", "deletes the chart's defaults"),
        (OPERATOR, "toolkit: {env: {A: b}}", "error", "needs a list"),
        (OPERATOR, "driver: {version: 570.10}", "warning", '"570.10"'),
        (OPERATOR, 'nfd: {enabled: "false"}', "warning", "counts as true"),
        (OPERATOR, 'devicePlugin: {config: {create: "false"}}', "warning", "counts as true"),
        (OPERATOR, "devicePlugin: {config: {data: {any: {version: v1}}}}", "error", "`any: |`"),
        (OPERATOR, 'migManager: {config: {data: "a: 1\\nb: 2"}}', "error", "config.yaml"),
        (f"{OPERATOR}@v99.1.0", "mig: single", "warning", "needs a map"),
        (PLUGIN, "config: {map: {default: {version: v1}}}", "error", "`default: |`"),
        (PLUGIN, "nodeSelector: {nvidia.com/gpu.present: true}", "error", 'quote it: "true"'),
        ("volcano", "custom: {scheduler_config_override: {actions: enqueue}}", "error", "needs text"),
        (OPERATOR, "validator: {driver: {env: [{name: A, value: 1}]}}", "error", "A in validator.driver.env"),
        ("dcgm-exporter", "extraEnv: [{name: A, value: on}]", "error", "is a boolean"),
    ],
)
def test_a_slip_in_values(chart, values, severity, says):
    [found] = found_in({f"{chart}.values.yaml": values})
    assert (found.severity, says in f"{found.message} {found.fix}") == (severity, True), found


@pytest.mark.parametrize(
    ("chart", "values"),
    [
        (OPERATOR, "operator: {nodeSelector: {any/thing: x}, resources: {limits: {example.com/x: 1}}}"),
        (OPERATOR, "daemonsets: {labels: {team: a}}\nglobal: {anything: 1}\nx-shared: &a {b: 1}"),
        (OPERATOR, "validator: {cuda: {env: [{name: A, valueFrom: {}}]}}"),  # Read by a template, and not a default.
        (OPERATOR, 'driver: {version: 580, enabled: "true", env: null}'),
        (f"{OPERATOR}@v99.1.0", "somethingNew: {enabled: true}"),
        (STACK, "grafana: {grafana.ini: {server: {a: 1}}, env: {PORT: 1}, adminPassword: x}"),
    ],
)
def test_free_form_and_harmless_values_are_left_alone(chart, values):
    assert found_in({f"{chart}.values.yaml": values}) == []


ENV = [{"name": "PIN", "value": 918273}]
POD = deployment(env=ENV)["spec"]["template"]


@pytest.mark.parametrize(
    "body",
    [
        deployment(env=ENV),
        thing("batch/v1", "CronJob", "a", spec={"jobTemplate": {"spec": {"template": POD}}}),
        thing("batch.volcano.sh/v1alpha1", "Job", "a", spec={"tasks": [{"template": POD}]}),
        thing("nvidia.com/v1", "ClusterPolicy", "a", spec={"driver": {"manager": {"env": ENV}}}),
    ],
    ids=lambda body: body["kind"],
)
def test_an_unquoted_env_value_is_named_and_not_repeated(body):
    [found] = found_in({"app.yaml": body})
    assert "PIN" in found.message
    assert "918273" not in str(found)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (thing("v1", "ConfigMap", "a", data="version: v1"), "config.yaml"),
        (thing("v1", "ConfigMap", "a", data={"any": {"version": "v1"}}), "`any: |`"),
        (thing("v1", "Pod", "a", spec={"nodeSelector": {"nvidia.com/gpu.present": True}}), 'quote it: "true"'),
    ],
)
def test_a_manifest_with_something_else_where_text_belongs(body, says):
    [found] = found_in({"app.yaml": body})
    assert (found.severity, says in found.fix) == ("error", True)


def test_every_pinned_version_is_indexed():
    pins = [(name, pin.version) for name, chart in CHARTS.items() for pin in chart.pins]
    assert [(name, version) for name, version in pins if version not in index.indexed_versions(name)] == []


def test_versions_are_stored_as_differences_and_come_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_FOLDER", tmp_path)
    versions = {"1.10.0": {"a": "map", "c": "list"}, "1.9.0": {"a": "string", "b": "map", "c": "list"}}
    index.write_index("example", versions)
    assert {version: index.keys_of("example", version) for version in index.indexed_versions("example")} == versions
    assert (tmp_path / "example.json").read_text().count('"c"') == 1
    assert [index.nearest_version("example", one) for one in ("1.0.0", "1.9.5", "2.0.0")] == [
        "1.9.0",
        "1.9.0",
        "1.10.0",
    ]


def test_the_script_follows_scopes_variables_and_subcharts(tmp_path):
    template = """
        {{/* .Values.inComment */}}
        {{- with .Values.app }}
        name: {{ .name | default $.Values.fallback | quote }}
        {{- if .debug }}env: {{ toYaml .env }}{{ end }}
        {{- end }}
        {{- $image := .Values.image }}
        image: {{ $image.tag }}{{ index .Values "odd-key" "inner" }}
        {{- range $name, $text := .Values.files }}{{ $text | nindent 2 }}{{ end }}
        {{ toYaml .Values.podLabels }}{{ include "helper" .Values.either }}
    """
    files = {
        "Chart.yaml": {"name": "a", "dependencies": [{"name": "sub", "alias": "s", "condition": "s.enabled"}]},
        "values.yaml": {"app": {"debug": False}, "image": {"tag": "1"}, "files": {}, "podLabels": {}, "either": {}},
        "templates/all.yaml": template,
        "charts/sub/Chart.yaml": {"name": "sub"},
        "charts/sub/values.yaml": {"size": 1},
        "charts/sub/templates/all.yaml": "{{ .Values.size }}",
    }
    assert index_of(chart_files(write(tmp_path, files))) == {
        "app": "section",
        "app.name": "string",
        "app.debug": "switch",
        "app.env": "env",
        "fallback": "string",
        "image": "section!",
        "image.tag": "string",
        "odd-key": "section",
        "odd-key.inner": "string",
        "files": "map?",
        "files.*": "string",
        "podLabels": "text-map",
        "either": "any",
        "global": "any",
        "s": "section",
        "s.enabled": "any",
        "s.size": "number",
        "s.global": "any",
    }
