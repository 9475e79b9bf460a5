"""Our values and our index against the real charts."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml

from gpu_platform.chart_index.index import keys_of
from gpu_platform.core.tree import leaves, merge
from gpu_platform.core.versions import CHARTS
from gpu_platform.core.yaml_io import dump
from gpu_platform.stack_file import parse_stack
from gpu_platform_sandbox.toolchain import program
from tests.files.test_chart_index import found_in
from tests.support import ROOT, SHIPPED_STACKS
from tools.index_chart import chart_files, index_of

pytestmark = [
    pytest.mark.upstream,
    pytest.mark.skipif(not os.environ.get("GPU_PLATFORM_CHARTS"), reason="needs the real charts"),
]
FOLDER = Path(os.environ.get("GPU_PLATFORM_CHARTS", ""))
MIRROR = {"mirror": {"registry": "registry.example.com/gpu", "pullSecrets": ["pull"]}}
APIS = ("resource.k8s.io/v1", "resource.k8s.io/v1/DeviceClass", "monitoring.coreos.com/v1")


def real_chart(name):
    if not (FOLDER / name).is_dir():
        pytest.skip(f"{FOLDER} has no unpacked {name}")
    return FOLDER / name


@cache
def real_keys(name):
    return index_of(chart_files(real_chart(name)))


def helm_template(chart, values):
    arguments = [
        "template",
        chart,
        real_chart(chart),
        "-n",
        chart,
        "--kube-version=1.34.0",
        "-f-",
        "-a",
        ",".join(APIS),
    ]
    return subprocess.run([program("helm"), *arguments], input=dump(values), capture_output=True, text=True)


@pytest.mark.parametrize("more", [{}, MIRROR], ids=["direct", "mirror"])
@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_every_value_that_we_set_exists_and_renders(name, more):
    shipped = yaml.safe_load((ROOT / "stacks" / f"Pulumi.{name}.yaml").read_text())
    stack = parse_stack(dump(merge(shipped, {"config": {"gpu-platform:spec": more}})), name)
    for release in stack.blueprint.releases:
        keys = real_keys(release.chart)
        for path, _ in leaves(release.values):
            prefixes = [".".join(path[:size]) for size in range(1, len(path) + 1)]
            deepest = next((key for key in reversed(prefixes) if key in keys), None)
            # Either the chart has the key, or it takes a free-form map above it.
            assert deepest == prefixes[-1] or not keys.get(deepest, "section").startswith("section"), prefixes[-1]
        rendered = helm_template(release.chart, release.values)
        assert rendered.returncode == 0, rendered.stderr


@pytest.mark.parametrize("name", CHARTS)
def test_the_index_is_current_and_accepts_the_charts_own_values(name):
    chart = real_chart(name)
    assert keys_of(name, CHARTS[name].default_version()) == real_keys(name)
    for path in [chart / "values.yaml", *chart.glob("ci/*.yaml")]:
        assert found_in({f"{name}.values.yaml": path.read_text()}) == []


@pytest.mark.parametrize(
    ("chart", "values"),
    [
        ("gpu-operator", {"mig": "single"}),
        ("gpu-operator", {"gfd": False}),
        ("gpu-operator", {"toolkit": None}),
        ("nvidia-device-plugin", {"config": {"map": {"default": {"version": "v1"}}}}),
        ("volcano", {"custom": {"scheduler_config_override": {"actions": "enqueue"}}}),
    ],
)
def test_helm_refuses_what_we_call_the_wrong_type(chart, values):
    assert [found.rule for found in found_in({f"{chart}.values.yaml": values})] == ["value-wrong-type"]
    assert helm_template(chart, values).returncode != 0
