"""The order that each GitOps form keeps. No Argo CD or Flux controller is run."""

import subprocess

import pytest
import yaml

from gpu_platform_sandbox.toolchain import program
from tests.support import ROOT, cli, totals_and_rules

SPEC = """
    cluster: {context: "team's cluster; $(true)"}
    pools:
      claims: {gpu: L4, nodes: [a], sharing: {mode: dra}}
      slices: {gpu: L4, nodes: [b], sharing: {mode: time-slicing, replicas: 2}}
    volcano: {enabled: true, queues: {all: {}, a-team: {parent: all}}}
"""


@pytest.fixture
def rendered(project, tmp_path):
    def render(form, spec=SPEC):
        project(spec)
        assert cli("render", "-s", "prod", "--out", "clusters/prod", "--as", form).exit_code == 0
        files = sorted((tmp_path / "clusters/prod").rglob("*.yaml"))
        bodies = [body for path in files for body in yaml.safe_load_all(path.read_text()) if body]
        return {(body["kind"], body["metadata"]["name"]): body for body in bodies if "metadata" in body}

    return render


@pytest.mark.parametrize("form", ["argocd", "flux", "helmfile"])
def test_each_form_checks_like_the_stack(form, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    cli("render", "-s", "generic-nvidia", "--out", tmp_path, "--as", form)
    assert totals_and_rules(tmp_path) == totals_and_rules("-s", "generic-nvidia")


def test_argo_waves_rise_along_the_dependencies_and_volcano_is_never_pruned(rendered):
    objects = rendered("argocd")
    notes = {key: body["metadata"].get("annotations", {}) for key, body in objects.items()}
    chain = [
        next(key for key in objects if key[0] == "ConfigMap"),
        ("Application", "gpu-operator"),
        ("Application", "dra-driver-nvidia-gpu"),
        ("Queue", "all"),
        ("Queue", "a-team"),
    ]
    waves = [int(notes[key]["argocd.argoproj.io/sync-wave"]) for key in chain]
    assert waves == sorted(set(waves))
    assert "Prune=false" in notes["Application", "volcano"]["argocd.argoproj.io/sync-options"]
    assert "finalizers" not in objects["Application", "volcano"]["metadata"]


def test_flux_stages_wait_for_each_other_at_their_path_in_the_repository(rendered, tmp_path):
    (tmp_path / ".git").mkdir()
    objects = rendered("flux")
    stage = objects["Kustomization", "gpu-platform-objects"]["spec"]
    assert (stage["path"], stage["dependsOn"]) == ("./clusters/prod/objects", [{"name": "gpu-platform-releases"}])
    assert objects["HelmRelease", "dra-driver-nvidia-gpu"]["spec"]["dependsOn"] == [{"name": "gpu-operator"}]
    assert objects["HelmRepository", "dra-driver-nvidia-gpu"]["spec"]["type"] == "oci"
    assert yaml.safe_load((tmp_path / "clusters/prod/kustomization.yaml").read_text())["resources"] == ["stages.yaml"]


def test_helmfile_needs_keep_the_order(rendered, tmp_path):
    rendered("helmfile")
    releases = yaml.safe_load((tmp_path / "clusters/prod/helmfile.yaml").read_text())["releases"]
    needs = {release["name"]: {name.partition("/")[2] for name in release["needs"]} for release in releases}
    assert needs["dra-driver-nvidia-gpu"] == {"gpu-platform-prerequisites", "gpu-operator"}
    assert needs["gpu-platform-objects"] == set(needs) - {"gpu-platform-objects"}


def test_a_folder_of_charts_is_refused_where_the_tool_needs_a_repository(project):
    project("mirror: {charts: ./charts}")
    result = cli("render", "-s", "prod", "--out", "out", "--as", "flux")
    assert (result.exit_code, "takes charts from a repository" in result.stderr) == (2, True)


def test_the_label_script_keeps_the_context_as_text(rendered, tmp_path):
    rendered("plain")
    script = tmp_path / "clusters/prod/label-nodes.sh"
    (tmp_path / "kubectl").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "kubectl").chmod(0o755)
    words = subprocess.run([script], env={"PATH": str(tmp_path)}, capture_output=True, text=True).stdout.splitlines()
    assert words[0] == "--context=team's cluster; $(true)"
    assert {"nvidia.com/device-plugin.config=slices", "nvidia.com/device-plugin.config-"} <= set(words)
    assert subprocess.run([program("shellcheck"), "--severity=warning", script]).returncode == 0
