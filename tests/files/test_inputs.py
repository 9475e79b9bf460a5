import codecs
import json

import pytest

from gpu_platform.core import text_files
from gpu_platform_cli.readers.files import read_paths
from tests.files.samples import NODES, SLICED, SLICED_CAPACITY, check, deployment, text_of, thing
from tests.support import ROOT, SHIPPED_STACKS, blueprint, cli, node, stack_text, totals_and_rules

FAULTY = "toolkit:\n  env:\n    - name: A\n      value: true\n"


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("gpu-operator.values.yaml", "v26.7.0"),
        ("gpu-operator@25.3.4.values.yml", "v25.3.4"),
        ("gpu-operator-values.yaml", "v26.7.0"),
        ("values-gpu-operator@v25.10.1.yaml", "v25.10.1"),
        ("apps/gpu-operator/values.yaml", "v26.7.0"),
    ],
)
def test_the_chart_comes_from_the_name(name, version):
    [release] = blueprint({name: "mig: {strategy: mixed}"}).releases
    assert (release.chart, release.version, release.values) == ("gpu-operator", version, {"mig": {"strategy": "mixed"}})


def test_values_for_a_chosen_chart_are_merged_in_order_and_keep_their_lines(folder):
    folder({"base.yaml": FAULTY + "mig: single\n", "prod.yaml": "mig: {strategy: single}"})
    report = check("--chart", "nvidia/gpu-operator@v25.10.1", "base.yaml", "prod.yaml")
    errors = [(one["rule"], one["file"], one["line"]) for one in report["findings"] if one["severity"] == "error"]
    assert errors == [("env-value-not-string", "base.yaml", 4)]


def test_the_output_of_helm_get_values_is_read_from_stdin():
    report = check("--chart", "gpu-operator", "-", stdin="USER-SUPPLIED VALUES:\n" + FAULTY)
    assert report["rules"] == ["env-value-not-string", "no-node-list"]
    assert (report["findings"][0]["file"], report["findings"][0]["line"]) == ("<stdin>", 5)


def _typed_list():
    items = [{key: one[key] for key in ("metadata", "spec", "status")} for one in NODES["items"]]
    return json.dumps({"kind": "NodeList", "apiVersion": "v1", "items": items})


@pytest.mark.parametrize(
    "nodes",
    [
        text_of(NODES).encode(),
        codecs.BOM_UTF8 + text_of(NODES).replace("\n", "\r\n").encode(),
        text_of(NODES).encode("utf-16"),
        ("---\n# none\n---\n" + text_of(NODES["items"]) + "---\n").encode(),
        text_of([NODES, NODES]).encode(),
        json.dumps(NODES, indent="\t").encode(),
        json.dumps(NODES["items"]).encode(),
        "\n".join(map(json.dumps, NODES["items"])).encode(),
        json.dumps(NODES | {"metadata": {"note": "🚀"}}).encode(),
        _typed_list().encode(),
    ],
    ids=lambda data: f"{len(data)}-bytes",
)
def test_a_node_list_reads_the_same_however_it_was_saved(folder, nodes):
    folder({"gpu-operator.values.yaml": SLICED, "nodes.yaml": nodes})
    assert check(".")["capacity"] == SLICED_CAPACITY


def test_other_files_in_a_folder_change_nothing(folder):
    folder({"gpu-operator.values.yaml": SLICED, "nodes.yaml": NODES})
    clean = check(".")
    folder(
        {
            "README.md": "# {{ notes",
            "logo.png": b"\x89PNG\xff",
            "._nodes.yaml": b"\x00\x05\x16\x07\xff",
            ".git/x.yaml": "a: [",
            "tsconfig.json": "{ // comment\n",
            "legacy.json": b'{"name": "caf\xe9"}',
            "mkdocs.yml": "a: !!python/name:b.c\na: 2",
            "redis.values.yaml": "replicas: 2",
            "cluster.yml": "nodes: [{address: a}]",
            "Pulumi.yaml": "name: other",
            "Pulumi.dev.yaml": "config: {aws:region: x}",
            "empty.yaml": "",
            "service.yaml": thing("v1", "Service", "web"),
        }
    )
    assert check(".") == clean


@pytest.mark.parametrize(
    ("content", "line", "says"),
    [
        ("kind: Pod\nmetadata:\n  name: {{ .Values.name }}\n", 3, "unrendered template"),
        ("kind: Pod\napiVersion: v1\nmetadata:\n  name: app-{{ .Release.Name }}\n", 4, "unrendered template"),
        ("a: 1\nb:\n\tc: 2\n", 3, "a tab"),
        ("a: 1\nb: [1,\nc: }\n", 3, "not valid YAML"),
        (b"a: 1\nb: caf\xe9\n", 2, "UTF-8"),
        ("a: " + "[" * 500 + "]" * 500, 1, "limit of 100"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), 7, "aliases expand"),
        ("NAME    STATUS   ROLES    AGE\ngpu-1   Ready    <none>   4d\n", 1, "-o yaml"),
        ("driver: {enabled: false}\n", 1, "--chart"),
        ("```yaml\na: 1\n```\n", 1, "code fence"),
        ("a:\u00a01\nb: 2\n", 1, "non-breaking space"),
        ("apiVersion: apps/v1\nkind: deployment\n", 2, "write Deployment"),
        ("apiVersion: v1\nkind: Node\n", 2, "no name"),
        ("", 1, "is empty"),
    ],
    ids=lambda given: str(given)[:24],
)
def test_unusable_input_is_named_with_its_line(folder, content, line, says):
    folder({"input.yaml": content})
    report = check("input.yaml")
    [found] = report["findings"]
    assert (report["status"], found["rule"], found["file"], found["line"]) == (2, "invalid-input", "input.yaml", line)
    assert says in found["message"] + found["fix"]


def test_a_file_past_the_size_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_MIB", 1)
    folder({"big.yaml": "a: b\n" * 300_000})
    assert "limit of 1 MiB" in check("big.yaml")["findings"][0]["message"]


def test_every_unusable_file_is_reported_and_as_text_goes_to_stderr(folder):
    folder({"a.yaml": "a: [", "b.yaml": "b: ["})
    result = cli("check", "a.yaml", "b.yaml", "missing.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.split(":")[0] for line in result.stderr.splitlines()[::2]] == ["a.yaml", "b.yaml", "missing.yaml"]


def test_nothing_to_check_is_not_a_pass(folder):
    folder({"README.md": "hello"})
    assert check(".")["status"] == check("-", stdin="")["status"] == 2


def test_a_charts_templates_and_a_misspelt_name_are_reported_without_stopping_the_rest(folder):
    files = {"app/Chart.yaml": "name: app", "app/templates/pod.yaml": "a: {{ b }}", "gpu-operater.values.yaml": "a: 1"}
    folder(files | {"nodes.yaml": NODES})
    report = check(".")
    assert (report["status"], report["rules"]) == (0, ["input-not-checked"] * 2)


def test_a_repeated_key_is_reported(folder):
    folder({"gpu-operator.values.yaml": "gfd: {enabled: true}\ngfd: {enabled: true}\n", "nodes.yaml": NODES})
    assert [(one["rule"], one["line"]) for one in check(".")["findings"]] == [("duplicate-key", 2)]


def test_a_secrets_values_never_reach_a_rule(folder):
    secret = thing("v1", "Secret", "token", stringData={"key": "hunter2"})
    secret["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}
    [found] = read_paths([folder({"secret.yaml": secret})]).objects
    assert (found.body["stringData"], "hunter2" in repr(found.body)) == ({"key": ""}, False)


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (node(kubeletVersion="v1.32.9+rke2r1"), ("1.32.9", "rke2")),
        (node(kubeletVersion="v1.33.1+k3s1"), ("1.33.1", "k3s")),
        (node(kubeletVersion="v1.34.1-aliyun.1"), ("1.34.1", "ack")),
        (node(labels={"microk8s.io/cluster": "true"}), ("1.34.2", "microk8s")),
        (node(kubeletVersion="v1.31.4-eks-aeac579"), ("1.31.4", None)),
        (node(kubeletVersion=""), (None, None)),
    ],
)
def test_nodes_give_the_version_and_the_distribution(seen, expected):
    cluster = blueprint({"nodes.yaml": seen}).cluster
    assert (cluster.kubernetes, cluster.distribution) == expected


def test_a_node_list_adds_facts_to_a_stack_and_not_nodes():
    pools = {"a": {"gpu": "A10", "nodes": ["gpu-1"]}, "b": {"gpu": "A10", "count": 3, "selector": {"pool": "b"}}}
    taint = {"key": "team", "effect": "NoSchedule"}
    listed = [node("gpu-1", taints=[taint]), node("auto-1", labels={"pool": "b"}), node("cpu-1", None)]
    nodes = blueprint({"Pulumi.x.yaml": stack_text(pools=pools), "nodes.yaml": listed}).nodes
    assert [(one.pool, one.count, one.os) for one in nodes] == [
        ("a", 1, "ubuntu24.04"),
        ("b", 3, "ubuntu24.04"),
        (None, 1, "ubuntu24.04"),
    ]
    assert "team" in [one.key for one in nodes[0].taints]


def test_a_stack_is_checked_with_the_files_beside_it_and_other_stacks_are_left_out(folder):
    stacks = {"Pulumi.yaml": "name: gpu-platform", "Pulumi.a.yaml": stack_text(), "Pulumi.b.yaml": stack_text()}
    folder(stacks | {"app.yaml": deployment(), "gpu-operator.values.yaml": FAULTY})
    report = check("-s", "a", ".")
    assert report["capacity"] == {"main": {"nvidia.com/gpu": 2}}
    assert report["rules"] == ["env-value-not-string", "workload-fits"]
    assert list(check()["capacity"]) == ["a/main", "b/main"]


def test_a_hand_written_cluster_file_states_facts_and_waives(folder):
    waivers = [{"rule": "env-value-not-string", "reason": "patched later"}, {"rule": "duplicate-key", "reason": "old"}]
    facts = {"cluster": {"kubernetes": "1.35"}, "waivers": waivers}
    root = folder({"gpu-operator.values.yaml": FAULTY, "nodes.yaml": NODES, "cluster.yaml": facts})
    assert check(".")["rules"] == ["waiver-unused"]
    assert read_paths([root]).cluster.kubernetes == "1.35"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("waivers:\n  - rule: x\n", "reason"),
        ("owners: {}\ncluster: {kubernetes: 1.30}", '"1.30"'),
        ("cluster:\n  distrbution: k3s", "distribution"),
    ],
)
def test_a_mistake_in_a_cluster_file_has_its_line(folder, text, says):
    folder({"cluster.yaml": text})
    [found] = check(".")["findings"]
    assert (found["line"], says in found["message"] + found["fix"]) == (2, True)


@pytest.mark.parametrize("form", ["plain", "argocd", "flux", "helmfile"])
@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_a_rendered_stack_checks_like_the_stack(name, form, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("render", "-s", name, "--out", tmp_path, "--as", form).exit_code == 0
    expected = totals_and_rules("-s", name)
    assert expected[0]
    assert totals_and_rules(tmp_path) == expected
