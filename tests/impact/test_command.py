"""`gpu-platform diff`, on files and on a scratch git repository."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support import cli

SHAPE = ["pools", "disruption", "changes", "findings"]


def report(*arguments, status=0):
    result = cli("diff", *arguments, "--format", "json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def kinds(found):
    return [change["kind"] for change in found["changes"]]


def summary(found, kind):
    return next(change["summary"] for change in found["changes"] if change["kind"] == kind)


@pytest.mark.parametrize("repository", ["", "infra/gpü platform"], indirect=True)
def test_one_changed_stack_has_the_plain_shape(repository):
    repository.write("prod", replicas=2)
    found = report("--base", "main")

    assert list(found) == SHAPE
    assert found["disruption"] == "evict"
    assert found["pools"] == {
        "main": {
            "before": {"nvidia.com/gpu": 8},
            "after": {"nvidia.com/gpu": 4},
            "disruption": "evict",
            "reasons": ["nvidia.com/gpu per node goes from 8 to 4"],
            "nodesAffected": 1,
            "nodes": ["gpu-1"],
        }
    }
    assert report(repository.path("staging"), repository.path("prod"))["pools"] == found["pools"]


def test_several_stacks_are_told_apart(repository):
    repository.write("prod", replicas=2)
    repository.write("staging", replicas=8)
    found = report("--base", "main")

    assert list(found) == [*SHAPE, "stacks"]
    assert {name: pool["disruption"] for name, pool in found["pools"].items()} == {
        "prod/main": "evict",
        "staging/main": "restart",
    }
    assert found["stacks"]["staging"] == report("--base", "main", "-s", "staging")


def test_no_change_is_none_also_with_other_line_endings(repository):
    repository.path("prod").write_bytes(b"\xef\xbb\xbf" + repository.path("prod").read_bytes().replace(b"\n", b"\r\n"))
    assert report("--base", "main") == {"pools": {}, "disruption": "none", "changes": [], "findings": []}
    assert report("--base", "main", "-s", "prod")["pools"]["main"]["after"] == {"nvidia.com/gpu": 8}


@pytest.mark.parametrize(("level", "status"), [("restart", 1), ("evict", 1), ("data-loss", 0)])
def test_fail_on_gates_at_the_level_and_above(repository, level, status):
    repository.write("prod", replicas=2)
    assert cli("diff", "--base", "main", "--fail-on", level).exit_code == status


def test_findings_are_new_resolved_or_standing(repository):
    broken = {"values": {"gpu-operator": {"devicePlugin": {"enabled": False}}}}
    repository.write("prod", **broken)
    new = report("--base", "main", status=1)["findings"]
    assert {finding["status"] for finding in new} == {"new"}

    repository.commit()
    repository.path("prod").write_text("# Every line moves.\n" + repository.path("prod").read_text())
    standing = report("--base", "main")
    assert (standing["findings"], kinds(standing)) == ([], ["standing-errors"])

    repository.write("prod")
    resolved = report("--base", "main")["findings"]
    assert [(one["rule"], one["status"]) for one in resolved] == [(one["rule"], "resolved") for one in new]


def test_workloads_that_fitted_and_no_longer_do_are_listed(repository):
    def pod(name, resource):
        container = {"name": "main", "image": "cuda", "resources": {"limits": {resource: 1}}}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [container]}}

    pods = [pod("notebook", "nvidia.com/gpu"), pod("never-fitted", "amd.com/gpu")]
    (repository.project / "jobs.yaml").write_text(yaml.safe_dump_all(pods))
    repository.write("prod", replicas=2)
    assert report("--base", "main", "--workloads", "jobs.yaml")["findings"] == []

    repository.path("prod").write_text(
        repository.path("prod").read_text().replace("replicas: 2", "replicas: 2\n          rename: true")
    )
    (finding,) = report("--base", "main", "--workloads", "jobs.yaml", status=1)["findings"]
    assert (finding["rule"], finding["object"], finding["file"]) == (
        "workload-no-longer-fits",
        "Pod/notebook",
        "jobs.yaml",
    )
    assert "1 workload no longer fits" in cli("diff", "--base", "main", "--workloads", "jobs.yaml").stdout


def test_what_others_merged_meanwhile_is_not_this_change(repository):
    repository.git("branch", "mine")
    repository.write("staging", replicas=8)
    repository.commit()
    repository.git("switch", "mine")
    repository.write("prod", replicas=2)
    assert cli("diff", "--base", "main", "--list").stdout == "prod\n"


def test_a_new_stack_and_a_deleted_one(repository):
    repository.path("staging").rename(repository.path("test"))
    found = report("--base", "main")

    assert (found["pools"]["test/main"]["before"], found["stacks"]["test"]["disruption"]) == ({}, "none")
    assert (found["pools"]["staging/main"]["after"], found["stacks"]["staging"]["disruption"]) == ({}, "evict")
    assert "pulumi destroy" in summary(found, "stack-deleted")
    assert cli("diff", "--base", "main", "--list").stdout == "test\n"


def test_moved_and_linked_stack_files_are_followed(repository):
    repository.path("staging").unlink()
    repository.path("staging").symlink_to("Pulumi.prod.yaml")
    repository.commit()
    shutil.move("stacks", "environments")
    (repository.project / "Pulumi.yaml").write_text("name: gpu-platform\nstackConfigDir: environments\n")
    assert kinds(report("--base", "main")) == ["library"]


def test_a_changed_pin_points_to_the_preview_of_every_stack(repository):
    (repository.project / "requirements.txt").write_text("pulumi-gpu-platform==0.2.0\n")
    said = summary(report("--base", "main"), "library")
    assert "requirements.txt" in said
    assert "pulumi preview" in said
    assert cli("diff", "--base", "main", "--list").stdout == "prod\nstaging\n"


def test_a_base_that_no_longer_validates_is_unclassified(repository):
    repository.write("prod", retired=True)
    repository.commit()
    repository.write("prod")
    found = report("--base", "main")

    assert (found["disruption"], found["pools"]["main"]["after"]) == ("evict", {"nvidia.com/gpu": 8})
    assert "main:stacks/Pulumi.prod.yaml:" in summary(found, "base-invalid")


def test_an_invalid_stack_does_not_hide_the_others(repository):
    repository.write("prod", replicas=1)
    repository.write("staging", replicas=8)
    found = report("--base", "main", status=2)

    assert [(one["stack"], one["rule"]) for one in found["findings"]] == [("prod", "invalid-input")]
    assert found["pools"]["staging/main"]["after"] == {"nvidia.com/gpu": 16}


def test_a_shallow_clone_is_told_what_to_fetch_and_works_with_the_tip(repository, tmp_path, monkeypatch):
    repository.git("switch", "--create", "mine")
    repository.write("prod", replicas=2)
    repository.commit()
    repository.git("clone", "--depth", "1", repository.root.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")

    result = cli("diff", "--base", "origin/main")
    assert result.exit_code == 2
    assert "fetch-depth: 0" in result.stderr

    repository.git("-C", tmp_path / "clone", "fetch", "--depth", "1", "origin", "main:refs/remotes/origin/main")
    assert "did you mean 'origin/main'" in cli("diff", "--base", "main").stderr
    assert {"fewer-slices", "no-branch-point"} <= set(kinds(report("--base", "origin/main")))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--base", "mian"], "no commit called 'mian'"),
        (["--base=--help"], "no commit called '--help'"),
        (["--base", "main", "-s", "prd"], "did you mean 'prod'"),
        (["--base", "main", "--preview", "absent.jsonl"], "absent.jsonl: cannot be read"),
        (["stacks/Pulumi.prod.yaml", "absent.yaml"], "absent.yaml"),
        (["stacks/Pulumi.prod.yaml", "Pulumi.yaml"], "Pulumi.yaml"),
        (["stacks/Pulumi.prod.yaml"], "either OLD and NEW"),
    ],
)
def test_unusable_input_is_explained(repository, arguments, says):
    result = cli("diff", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert says in result.stderr


def test_outside_git_the_other_form_is_suggested(repository):
    shutil.rmtree(repository.root / ".git")
    result = cli("diff", "--base", "main")
    assert result.exit_code == 2
    assert "diff OLD NEW" in result.stderr


def test_rendered_folders_compare_like_their_stacks(repository):
    repository.write("prod", replicas=2)
    for name in ("staging", "prod"):
        cli("render", "-s", name, "--out", name)
    found = report("staging", "prod")
    assert (found["pools"]["main"]["after"], found["disruption"]) == ({"nvidia.com/gpu": 4}, "evict")
    assert "unclassified" not in kinds(found)


def test_pulumi_is_never_imported(repository):
    command = [sys.executable, "-X", "importtime", "-m", "gpu_platform_cli", "diff", "--base", "main", "-s", "prod"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "gpu_platform.review.impact" in imported
    assert not {"pulumi", "lightkube", "rich"} & set(imported.split())
