import os
import subprocess

import pytest

from tests.support import stack_text


class Repository:
    """A scratch git repository with a project of two stacks on its main branch."""

    def __init__(self, root, project):
        self.root, self.project = root, project
        (project / "stacks").mkdir(parents=True)
        (project / "Pulumi.yaml").write_text("name: gpu-platform\nruntime: python\nstackConfigDir: stacks\n")
        (project / "requirements.txt").write_text("pulumi-gpu-platform==0.1.0\n")
        self.write("prod")
        self.write("staging")
        self.git("init", "--initial-branch", "main")
        self.commit()

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "A change")

    def path(self, stack):
        return self.project / "stacks" / f"Pulumi.{stack}.yaml"

    def write(self, stack, replicas=4, **more):
        sharing = {"mode": "time-slicing", "replicas": replicas}
        pools = {"main": {"gpu": "A10", "gpusPerNode": 2, "nodes": ["gpu-1"], "sharing": sharing}}
        self.path(stack).write_text(stack_text({"pools": pools}, **more))


@pytest.fixture
def repository(request, tmp_path, monkeypatch):
    """The current folder is its project, which an indirect parameter puts in a subfolder."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    made = Repository(tmp_path / "repository", tmp_path / "repository" / getattr(request, "param", ""))
    monkeypatch.chdir(made.project)
    return made
