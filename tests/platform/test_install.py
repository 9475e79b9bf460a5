"""The package outside the checkout. Its dependencies come from this environment, so that no test needs a network."""

import os
import shutil
import subprocess
import sys

import pytest

from gpu_platform_cli.new_project import requirements_text
from tests.support import ROOT, SHIPPED_STACKS, cli

PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "gpu-platform"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests"))
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "All of it"]):
        run("git", *identity, *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_starts_a_project_that_points_back_at_it(origin, repository, tmp_path):
    source = f"git+{repository.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=repository).strip()}"
    if origin == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository)
        source = next(tmp_path.glob("*.whl")).as_uri()
    run(*PIP, "install", *OFFLINE, "--target", tmp_path / "site", source)
    command = tmp_path / "site/bin/gpu-platform"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    project = tmp_path / "mine"

    run(command, "init", project, env=env)

    requirements = project / "requirements.txt"
    assert requirements.read_text().replace("//localhost/", "///").endswith(f" @ {source}\n")
    run(*PIP, "install", *OFFLINE, "--target", tmp_path / "again", "--requirement", requirements)
    assert (tmp_path / "again/gpu_platform/spec.py").exists()
    assert (tmp_path / "site/gpu_platform/py.typed").exists()
    for name in ("__main__.py", "policy/__main__.py", ".github/workflows/gpu-review.yml", "stacks/stack.schema.json"):
        assert (project / name).read_text() == (ROOT / name).read_text()
    for name in SHIPPED_STACKS:
        assert "OK: " in run(command, "check", "-s", name, cwd=project, env=env)


def test_a_profile_gets_its_own_stack_only(tmp_path):
    cli("init", tmp_path, "--profile", "ack")
    assert [path.name for path in tmp_path.glob("stacks/Pulumi.*")] == ["Pulumi.ack.yaml"]
    assert "pulumi-gpu-platform[ack] @ " in (tmp_path / "requirements.txt").read_text()


def test_init_never_overwrites(tmp_path):
    (tmp_path / "__main__.py").write_text("mine")
    result = cli("init", tmp_path)
    assert (tmp_path / "__main__.py").read_text() == "mine"
    assert f"kept  {tmp_path / '__main__.py'}" in result.stdout


def test_an_install_from_an_index_is_pinned_and_says_that_pypi_lacks_it():
    assert requirements_text({}, "1.2.3", with_ack=False).splitlines()[1:] == ["pulumi-gpu-platform==1.2.3"]


def test_version_and_completion():
    assert cli("--version").stdout.startswith("gpu-platform, version ")
    typed = {"_GPU_PLATFORM_COMPLETE": "bash_complete", "COMP_WORDS": "gpu-platform check -s dgx", "COMP_CWORD": "3"}
    offered = run(sys.executable, "-m", "gpu_platform_cli", cwd=ROOT, env=os.environ | typed)
    assert offered.split() == ["plain,dgx-spark", "plain,dgx-spark-dra"]
