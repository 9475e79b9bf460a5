import subprocess

import pytest
import yaml

from gpu_platform.core.versions import CHARTS
from gpu_platform_sandbox import stand_ins
from gpu_platform_sandbox.simulation.roles import roles_of
from gpu_platform_sandbox.toolchain import program

IN_SANDBOX = ("--api-versions", "sandbox.gpu-platform.dev/v1")
NEEDED = ("--set", "gpuResourcesEnabledOverride=true,nfs.server=nfs.example.com")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("charts")
    stand_ins.write_all(folder, {"gpu-operator": "v26.3.9"})

    def run(chart, *args):
        argv = [program("helm"), "template", "release", folder / chart, "--namespace", "gpu", *args]
        return subprocess.run(argv, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("chart", stand_ins.CHARTS)
def test_a_stand_in_renders_only_in_a_sandbox(template, chart):
    assert "this cluster is not a sandbox" in template(chart, *NEEDED).stderr
    objects = yaml.safe_load_all(template(chart, *NEEDED, *IN_SANDBOX).stdout)
    assert any(roles_of(obj["spec"]["template"]) for obj in objects if obj["kind"] in ("Deployment", "DaemonSet"))


@pytest.mark.parametrize("chart", CHARTS.values(), ids=list(CHARTS))
def test_every_pinned_version_has_a_stand_in(chart):
    assert {pin.version for pin in chart.pins} <= set(stand_ins.CHARTS[chart.name].versions)


def test_a_real_cluster_would_stop_before_the_first_crd(template):
    first = next(yaml.safe_load_all(template("gpu-operator-v26.7.0.tgz", "--include-crds", *IN_SANDBOX).stdout))
    assert first["apiVersion"] == "sandbox.gpu-platform.dev/v1"


@pytest.mark.parametrize(
    ("version", "driver"), [("v25.10.1", "580.105.08"), ("v26.3.9", "580.126.20"), ("v26.7.0", "595.91.07")]
)
def test_the_default_driver_follows_the_operator_version(template, version, driver):
    objects = yaml.safe_load_all(template(f"gpu-operator-{version}.tgz", *IN_SANDBOX).stdout)
    spec = next(obj["spec"] for obj in objects if obj["kind"] == "ClusterPolicy")
    assert (spec["driver"]["version"], spec["validator"]["version"]) == (driver, version)


def test_the_dra_chart_refuses_its_defaults_as_upstream_does(template):
    assert "gpuResourcesEnabledOverride" in template("dra-driver-nvidia-gpu", *IN_SANDBOX).stderr
