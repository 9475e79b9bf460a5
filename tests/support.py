"""What tests of every feature need: small stacks, small files, and the command line."""

import json
import textwrap
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml
from click.testing import CliRunner

from gpu_platform.core.tree import merge
from gpu_platform.review.verdict import judge
from gpu_platform.stack_file import parse_stack
from gpu_platform_cli.main import main
from gpu_platform_cli.readers.files import read_texts

ROOT = Path(__file__).parent.parent
SHIPPED_STACKS = sorted(path.stem.removeprefix("Pulumi.") for path in (ROOT / "stacks").glob("Pulumi.*.yaml"))

_BASE = {"profile": "generic-nvidia", "cluster": {"context": "test", "kubernetes": "1.34"}}
_ONE_POOL = {"main": {"gpu": "A100-80GB", "gpusPerNode": 2, "nodes": ["gpu-1"]}}


def stack_text(spec="", **more):
    """A stack file: generic-nvidia on 1.34 with one pool, under whatever `spec` (YAML or a dict) and `more` set."""
    given = merge((yaml.safe_load(textwrap.dedent(spec)) or {}) if isinstance(spec, str) else spec, more)
    whole = merge(_BASE, {} if "pools" in given else {"pools": _ONE_POOL}, given)
    return yaml.safe_dump({"config": {"gpu-platform:spec": whole}}, sort_keys=False)


def stack(spec="", **more):
    return parse_stack(stack_text(spec, **more), "Pulumi.test.yaml")


def node(name="gpu-1", product="NVIDIA-A100-SXM4-80GB", gpus=2, *, labels=None, taints=(), allocatable=None, **info):
    """A Node as `kubectl get nodes` lists it after feature discovery. `product=None` gives one with no GPU labels."""
    discovered = {
        "feature.node.kubernetes.io/pci-10de.present": "true",
        "nvidia.com/gpu.present": "true",
        "nvidia.com/gpu.product": product,
        "nvidia.com/gpu.count": str(gpus),
    }
    usual = {
        "kubeletVersion": "v1.34.2",
        "containerRuntimeVersion": "containerd://2.1.5",
        "osImage": "Ubuntu 24.04.3 LTS",
    }
    labels = {"kubernetes.io/os": "linux", **(discovered if product else {}), **(labels or {})}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"taints": list(taints)},
        "status": {"allocatable": {"cpu": "32", "memory": "256Gi", **(allocatable or {})}, "nodeInfo": usual | info},
    }


def blueprint(given):
    """From a spec (YAML text), or from files: a dict of name to YAML text, an object, or a list of objects."""
    if isinstance(given, str):
        return stack(given).blueprint
    return read_texts({name: _file_text(content) for name, content in given.items()})


def _file_text(content):
    if isinstance(content, str):
        return textwrap.dedent(content)
    return yaml.safe_dump_all(content if isinstance(content, list) else [content], sort_keys=False)


def findings(given, rule=None):
    return [found for found in judge(blueprint(given)).findings if rule in (None, found.rule)]


def capacity(given):
    return judge(blueprint(given)).forecast.capacity()


def cli(*arguments, stdin=None):
    """Run the command in this process. A crash is raised, not hidden in the result."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)


def totals_and_rules(*arguments):
    """The total capacity and the rule ids that `check` reports."""
    report = json.loads(cli("check", *arguments, "--format", "json").stdout)
    return sum(map(Counter, report["capacity"].values()), Counter()), {one["rule"] for one in report["findings"]}


class Case(NamedTuple):
    """One fault and its repair, each as `blueprint` takes it. Modules in tests/rules/ list them as CASES."""

    rule: str
    bad: object
    good: object
    says: str  # Words that the finding's message or fix must have.
