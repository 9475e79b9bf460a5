from pathlib import Path

import pytest
import yaml

from gpu_platform_sandbox.pulumi_shim import redirect, without_secrets

PROJECT = "name: p\nruntime: {name: python, options: {virtualenv: .venv}}\nbackend: {url: 's3://theirs'}\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project" / "docs").mkdir(parents=True)
    (tmp_path / "project" / "Pulumi.yaml").write_text(PROJECT)
    return tmp_path / "project"


def shadow_of(project):
    return Path(redirect(project.parent / "scratch", project, ["up"])[1])


def test_paths_among_the_arguments_keep_their_meaning(project):
    args = ["-C", "docs", "preview", "--policy-pack=rules", "--event-log", "/log", "-f"]
    expected = ["preview", "--policy-pack", str(project / "docs" / "rules"), "--event-log", "/log", "-f"]
    assert redirect(project.parent / "scratch", project, args) == ["--cwd", str(shadow_of(project)), *expected]


def test_a_virtualenv_is_used_only_if_it_exists(project):
    def settings():
        return yaml.safe_load((shadow_of(project) / "Pulumi.yaml").read_text())

    assert settings() == {"name": "p", "main": str(project), "runtime": {"name": "python", "options": {}}}
    (project / ".venv" / "bin").mkdir(parents=True)
    (project / ".venv" / "bin" / "python").touch()
    assert settings()["runtime"]["options"] == {"virtualenv": str(project / ".venv")}


def test_an_edit_reaches_the_copy_and_keeps_its_salt(project):
    (project / "Pulumi.a.yaml").write_text("config: {x: 1}")
    copy = shadow_of(project) / "Pulumi.a.yaml"
    copy.write_text("encryptionsalt: ours\nconfig: {x: 1}\n")
    (project / "Pulumi.a.yaml").write_text("encryptionsalt: theirs\nconfig: {x: 2}")
    shadow_of(project)
    assert yaml.safe_load(copy.read_text()) == {"encryptionsalt": "ours", "config": {"x": 2}}


def test_secrets_become_placeholders_and_scalars_stay_as_written():
    text = without_secrets(b"secretsprovider: awskms://key\nconfig:\n  a: [{secure: v1:abc}]\n  b: 1.30\n  c: no\n")
    assert text == "config:\n  a: [sandbox-placeholder]\n  b: 1.30\n  c: no\n"
