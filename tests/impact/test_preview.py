"""`--preview`, on events in the engine's form. The end-to-end test feeds it real ones."""

import json

import pytest

from tests.support import cli, stack_text

URN = "urn:pulumi:prod::gpu-platform::gpu-platform:index:GpuPlatform$kubernetes:helm.sh/v3:Release::volcano"
SUMMARY = {"summaryEvent": {"resourceChanges": {}}}


def step(op, **more):
    return {"resourcePreEvent": {"metadata": {"op": op, "urn": URN, **more}}}


def violation(level):
    message = "<{%fg 1%}>too few GPUs<{%reset%}>\n"
    return {"policyEvent": {"policyName": "gpu-rules", "enforcementLevel": level, "message": message}}


def error(message):
    return {"diagnosticEvent": {"severity": "error", "message": message}}


@pytest.fixture
def diff(tmp_path):
    def run(*events, form="markdown", encoding="utf-8"):
        stack, file = tmp_path / "stack.yaml", tmp_path / "events.jsonl"
        stack.write_text(stack_text())
        file.write_text("\n".join(one if isinstance(one, str) else json.dumps(one) for one in events), encoding)
        return cli("diff", stack, stack, "--preview", file, "--format", form)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_replacement_is_counted_once_and_is_never_reported_as_none(diff, encoding):
    halves = step("create-replacement"), step("replace", keys=["namespace"]), step("delete-replaced")
    result = diff("warning: a newer Pulumi exists", step("same"), *halves, SUMMARY, encoding=encoding)

    assert result.exit_code == 0
    assert "**evict**" in result.stdout.splitlines()[0]
    assert "pulumi preview: 1 to replace<" in result.stdout
    assert "- **replace** volcano (kubernetes:helm.sh/v3:Release) <sub>namespace</sub>" in result.stdout


@pytest.mark.parametrize(("level", "status"), [("advisory", 0), ("mandatory", 1)])
def test_policy_violations_are_shown(diff, level, status):
    result = diff(violation(level), SUMMARY)
    assert result.exit_code == status
    assert f"- Policy gpu-rules ({level}): too few GPUs\n" in result.stdout


@pytest.mark.parametrize(
    ("events", "says"),
    [
        ((), "did not finish"),
        ((step("update"), '{"resourcePreEvent": {"meta'), "did not finish"),
        (("error: no stack named 'prod' found",), "no stack named 'prod' found"),
        ((error("the cluster is unreachable"), SUMMARY), "the cluster is unreachable"),
        (({"resourcePreEvent": 3, "steps": [None], "policyEvent": []},), "did not finish"),
    ],
)
def test_a_failed_preview_still_gives_a_comment(diff, events, says):
    result = diff(*events)
    assert result.exit_code == 1
    assert "the preview failed" in result.stdout.splitlines()[0]
    assert says in result.stdout


def test_the_document_of_plain_json_is_read_too(diff):
    document = {"steps": [{"op": "update", "urn": URN, "diffReasons": ["values"]}], "changeSummary": {"update": 1}}
    report = json.loads(diff(json.dumps(document, indent=4), form="json").stdout)

    assert list(report) == ["pools", "disruption", "changes", "findings"]
    assert report["changes"][0]["steps"] == [
        {"operation": "update", "type": "kubernetes:helm.sh/v3:Release", "name": "volcano", "keys": ["values"]}
    ]


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_no_secret_is_printed(diff, form):
    inputs = {"values": {"adminPassword": "hush-1", "env": [{"name": "API_TOKEN", "value": "hush-2"}], "x": "hush-3"}}
    config = {"preludeEvent": {"config": {"gpu-platform:spec": json.dumps({"values": {"apiKey": "hush-4"}})}}}
    leak = error("refused hush-1, hush-2 and hush-4 at https://me:hush-5@host with Bearer hush-6, password=hush-7")
    printed = diff(config, step("update", new={"inputs": inputs}), leak, SUMMARY, form=form).output
    assert "refused" in printed
    assert "hush" not in printed
