"""A copy of the project in a sandbox, driven as a user drives it: through pulumi, kubectl and gpu-platform."""

import json
import shutil
import time
from collections import Counter
from contextlib import contextmanager

import yaml

from gpu_platform import group_labels, load_stack
from gpu_platform_sandbox import Sandbox
from tests.support import ROOT

_PROJECT_FILES = ("Pulumi.yaml", "__main__.py", "requirements.txt", "stacks", "policy", "examples")
_ORDINARY_RESOURCES = ("cpu", "memory", "pods", "ephemeral-storage", "hugepages")


def copy_project(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for source in (ROOT / name for name in _PROJECT_FILES):
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
        elif source.exists():
            shutil.copy(source, folder)
    return folder


@contextmanager
def sandboxed(stack, folder, text=None):
    """A sandbox with nothing installed yet. `text` is the stack file, for a stack that is not shipped."""
    project = copy_project(folder)
    path = project / "stacks" / f"Pulumi.{stack}.yaml"
    if text is not None:
        path.write_text(text)
    with Sandbox(project, stack, group_labels=lambda: group_labels(load_stack(path))) as box:
        yield Deployment(box, project, stack, path)


def eventually(read, expected, seconds=45):
    """Poll until `read()` gives `expected`; then assert, so that a failure shows the difference."""
    deadline = time.monotonic() + seconds
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.3)
    assert found == expected


class Deployment:
    def __init__(self, box, project, stack, stack_file):
        self.box, self.project, self.stack, self.stack_file = box, project, stack, stack_file

    def pulumi(self, *arguments, check=True):
        return self.box.run("pulumi", *arguments, "--non-interactive", "--color", "never", check=check, timeout=150)

    def up(self, *arguments, check=True):
        return self.pulumi("up", "--yes", "--skip-preview", *arguments, check=check)

    def outputs(self):
        return json.loads(self.pulumi("stack", "output", "--json").stdout)

    def apply(self, *objects):
        self.box.run("kubectl", "apply", "-f", "-", input=yaml.safe_dump_all(objects))

    def items(self, *arguments):
        return self.box.kubectl_json("get", *arguments)["items"]

    @contextmanager
    def spec(self):
        """Edit the stack file: change the dict that this yields."""
        document = yaml.safe_load(self.stack_file.read_text())
        yield document["config"]["gpu-platform:spec"]
        self.stack_file.write_text(yaml.safe_dump(document, sort_keys=False))

    def predicted(self):
        printed = self.box.run("gpu-platform", "check", "-s", self.stack, "--format", "json").stdout
        return {pool: _without_zeros(amounts) for pool, amounts in json.loads(printed)["capacity"].items()}

    def advertised(self):
        """What the nodes show, by pool, read with kubectl alone."""
        pools, pool_of = {}, {}
        for node in self.items("nodes"):
            if pool := node["metadata"]["labels"].get("gpu-platform/pool"):
                pool_of[node["metadata"]["name"]] = pool
                amounts = node["status"]["allocatable"].items()
                pools.setdefault(pool, Counter()).update(
                    {name: _number(amount) for name, amount in amounts if not name.startswith(_ORDINARY_RESOURCES)}
                )
        for piece in self.items("resourceslices"):
            if pool := pool_of.get(piece["spec"]["nodeName"]):
                pools[pool][piece["spec"]["driver"]] += len(piece["spec"]["devices"])
        return {pool: _without_zeros(amounts) for pool, amounts in pools.items()}

    def pod_templates(self):
        """Of every DaemonSet, Deployment and StatefulSet, by name: a change here restarts pods."""
        found = self.items("daemonsets,deployments,statefulsets", "--all-namespaces")
        return {one["metadata"]["name"]: one["spec"]["template"] for one in found}


def _number(quantity):
    return int(quantity[:-1]) * 1000 if quantity.endswith("k") else int(quantity)


def _without_zeros(amounts):
    return {name: amount for name, amount in amounts.items() if amount}
