"""The workflows' own steps, run by bash on a scratch repository. `pulumi` and `gh` are stubs."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from gpu_platform_cli.formats.review_markdown import MARKER
from gpu_platform_sandbox.toolchain import program
from tests.support import ROOT

FILES = sorted((ROOT / ".github" / "workflows").glob("gpu-*.yml"))
JOBS = {name: job for file in FILES for name, job in yaml.safe_load(file.read_text())["jobs"].items()}

PULUMI = """
echo "$* $(cat "$KUBECONFIG")" >> "$RUNNER_TEMP/pulumi.log"
if [ "$3" = prod ]; then echo "error: the cluster is unreachable" >&2; exit 255; fi
echo '{"summaryEvent": {}}'
"""
# It answers a listing as gh does: the filter runs on each page, and only --paginate goes past the first.
GH = """
if [[ "$*" == *--method* ]]; then echo "$*" >> "$RUNNER_TEMP/gh.log"; exit; fi
for page in "$RUNNER_TEMP"/page-*.json; do
  jq --raw-output "${*: -1}" "$page"
  [[ "$*" == *--paginate* ]] || break
done
"""


class Runner:
    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir(parents=True)
        scripts = {"gpu-platform": f'exec "{sys.executable}" -m gpu_platform_cli "$@"', "pulumi": PULUMI, "gh": GH}
        for name, script in scripts.items():
            (folder / "bin" / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        (folder / "bin" / "jq").symlink_to(program("jq"))

    def run(self, job, name, cwd=None, **expressions):
        """`expressions` stand for the variables that GitHub would work out."""
        step = next(step for step in JOBS[job]["steps"] if step.get("name") == name)
        literal = {key: "" if "${{" in value else value for key, value in step.get("env", {}).items()}
        runner = {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "BASE": "main",
            "RUNNER_TEMP": str(self.folder),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "GITHUB_OUTPUT": str(self.folder / "output"),
            "GITHUB_REPOSITORY": "team/gpus",
        }
        env = os.environ | literal | runner | expressions
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)

    def read(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""

    def comment(self, *pages):
        for number, page in enumerate(pages):
            comments = [{"id": key, "user": {"login": login}, "body": body} for key, login, body in page]
            (self.folder / f"page-{number}.json").write_text(json.dumps(comments))
        assert self.run("comment", "Comment", cwd=self.folder, NUMBER="7").returncode == 0
        return self.read("gh.log")


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path / "runner")


def test_actionlint_passes():
    command = [program("actionlint"), "-shellcheck", program("shellcheck"), *FILES]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")


def test_only_the_job_that_runs_no_project_code_can_write():
    assert [name for name, job in JOBS.items() if "write" in job["permissions"].values()] == ["comment"]
    assert "checkout" not in str(JOBS["comment"])
    assert "secrets." not in str(JOBS["offline"])
    assert JOBS["up"]["environment"] == "${{ matrix.stack }}"
    assert not any("pull_request_target" in file.read_text() for file in FILES)
    assert not any("${{" in step.get("run", "") for job in JOBS.values() for step in job["steps"])


def test_the_offline_job_gates_summarises_and_annotates(repository, runner):
    repository.write("prod", replicas=2)
    assert runner.run("offline", "Diff", FAIL_ON="evict").returncode == 1
    assert "**evict**" in runner.read("summary").splitlines()[0]

    repository.write("staging", replicas=1)
    checked = runner.run("offline", "Check")
    assert checked.returncode != 0
    assert "::error file=stacks/Pulumi.staging.yaml,line=" in checked.stdout
    assert "\n    stacks/Pulumi.staging.yaml:" in runner.read("summary")


def test_one_comment_covers_every_changed_stack_also_when_a_preview_fails(repository, runner):
    repository.write("prod", replicas=2)
    repository.write("staging", replicas=8)

    assert runner.run("preview", "Preview", KUBECONFIG_TEXT="read-only").returncode == 1

    assert runner.read("pulumi.log").splitlines() == [
        f"preview --stack {stack} --refresh --policy-pack policy --json --non-interactive read-only"
        for stack in ("prod", "staging")
    ]
    prod, staging = runner.read("review.md").split("#### Stack staging")
    assert "the cluster is unreachable" in prod
    assert "pulumi preview: no changes" in staging
    assert "POST repos/team/gpus/issues/7/comments --field body=@review.md" in runner.comment([])


def test_the_comment_is_found_beyond_the_first_page_and_is_not_a_quotation_of_it(runner):
    chatter = [(number, "reviewer", "Looks fine") for number in range(100)]
    later = [(100, "github-actions[bot]", f"Old\n{MARKER}"), (101, "reviewer", f"> {MARKER}")]
    calls = runner.comment(chatter, [*later, (102, "github-actions[bot]", "Coverage")])

    assert calls == "api --silent --method PATCH repos/team/gpus/issues/comments/100 --field body=@review.md\n"
    assert "The GPU review failed" in runner.read("review.md")
    assert MARKER in runner.read("review.md")


def test_a_pull_request_that_changes_no_stack_gets_no_comment(repository, runner):
    assert runner.run("preview", "Preview").returncode == 0
    assert (runner.read("pulumi.log"), runner.comment([])) == ("", "")


def test_a_merge_deploys_the_changed_stacks(repository, runner):
    repository.write("staging", replicas=8)
    repository.commit()

    assert runner.run("changes", "List", BASE="HEAD~1").returncode == 0
    assert runner.run("changes", "List", STACK="prod").returncode == 0
    assert runner.run("changes", "List", BASE="0" * 40).returncode == 2
    assert runner.read("output") == 'stacks=["staging"]\nstacks=["prod"]\n'
    assert "**restart**" in runner.read("summary")

    assert runner.run("up", "Up", STACK="staging", KUBECONFIG_TEXT="admin").returncode == 0
    assert (
        runner.read("pulumi.log") == "up --stack staging --refresh --policy-pack policy --yes --non-interactive admin\n"
    )
