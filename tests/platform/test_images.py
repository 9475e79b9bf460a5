import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from gpu_platform import load_stack
from gpu_platform.core.chart_source import chart_source
from gpu_platform_sandbox.toolchain import program
from tests.support import ROOT, SHIPPED_STACKS, cli

MIRROR = "registry.example.com/gpu"


def pairs():
    result = cli("images", "-s", "prod")
    assert result.exit_code == 0, result.stderr
    return dict(line.split(" ") for line in result.stdout.splitlines()), result.stderr


def test_the_driver_is_listed_for_each_system_with_what_the_operator_starts_later(project):
    project(f"""
        mirror: {{registry: {MIRROR}}}
        driver: {{version: 580.126.20}}
        pools:
          a: {{gpu: L4, nodes: [a], os: ubuntu24.04}}
          b: {{gpu: L4, nodes: [b], os: rhel9.4}}
    """)
    images, notes = pairs()
    assert {source for source in images if "/driver:" in source} == {
        "nvcr.io/nvidia/driver:580.126.20-ubuntu24.04",
        "nvcr.io/nvidia/driver:580.126.20-rhel9.4",
    }
    assert images["nvcr.io/nvidia/k8s/container-toolkit:v1.20.0"] == f"{MIRROR}/nvidia/k8s/container-toolkit:v1.20.0"
    assert not any("mig-manager" in source for source in images)
    assert notes == ""


def test_an_unknown_system_and_an_image_outside_the_mirror_are_named(project):
    project(f"mirror: {{registry: {MIRROR}}}\nvalues: {{gpu-operator: {{toolkit: {{repository: other.example.com}}}}}}")
    _, notes = pairs()
    assert "no `os` is set for pool main" in notes
    assert "other.example.com/container-toolkit:v1.20.0 is named in the stack file" in notes


def test_tags_are_never_guessed(project):
    project("versions: {gpu-operator: v26.7.9}")
    result = cli("images", "-s", "prod")
    assert (result.exit_code, "not known" in result.stderr) == (2, True)


def images_in(data):
    """Those of pods and Prometheus objects, in the operator's flags, and that a ClusterPolicy starts."""
    if isinstance(data, str):
        yield from re.findall(r"^--prometheus-config-reloader=(.*)", data)
    elif isinstance(data, list):
        for item in data:
            yield from images_in(item)
    elif isinstance(data, dict) and data.get("kind") == "ClusterPolicy":
        for name in ("validator", "driver", "toolkit", "devicePlugin", "gfd", "migManager", "dcgmExporter", "dcgm"):
            if (section := data["spec"][name]).get("enabled", True):
                for part in filter(None, (section, section.get("manager"))):
                    suffix = "-ubuntu24.04" if part["image"] == "driver" else ""
                    yield f"{part['repository']}/{part['image']}:{part['version']}{suffix}"
    elif isinstance(data, dict) and data.get("kind") != "CustomResourceDefinition":
        yield from [data["image"]] if isinstance(data.get("image"), str) else []
        yield from images_in(list(data.values()))


@pytest.mark.upstream
@pytest.mark.skipif("GPU_PLATFORM_CHARTS" not in os.environ, reason="needs the real charts")
@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_on_the_real_charts_every_image_is_mirrored_and_listed(name, project):
    spec = yaml.safe_load((ROOT / f"stacks/Pulumi.{name}.yaml").read_text())["config"]["gpu-platform:spec"]
    spec["mirror"] = {"registry": MIRROR, "pullSecrets": ["mirror"]}
    spec["cluster"]["kubernetes"] = "1.34.3"
    spec["storage"] = {"nfs": {"server": "nfs.example.com", "path": "/data"}}
    for pool in spec["pools"].values():
        pool["os"] = "ubuntu24.04"
    project(spec)
    plan = load_stack(Path("Pulumi.prod.yaml")).blueprint
    bodies = [found.body for found in plan.objects]
    for release in plan.releases:
        command = [program("helm"), "template", release.name, chart_source(release).chart, "-n", release.namespace]
        text = subprocess.check_output(
            [*command, "--kube-version", "1.34.3", "-f", "-"], input=yaml.safe_dump(release.values), text=True
        )
        bodies += yaml.load_all(text.replace(": =\n", ": '='\n").replace("- =\n", "- '='\n"), yaml.CSafeLoader)

    rendered = set(images_in(bodies))
    assert [image for image in rendered if not image.startswith(f"{MIRROR}/")] == []
    assert rendered == set(pairs()[0].values())
    pods = [(body["metadata"]["name"], body["spec"]["template"]["spec"]) for body in bodies if has_pods(body)]
    anonymous = {name for name, pod in pods if {"name": "mirror"} not in (pod.get("imagePullSecrets") or [])}
    assert anonymous <= {"amd-gpu-labeller-daemonset"}  # AMD's chart has no key for its pull secret.


def has_pods(body):
    return bool(body) and body.get("kind") in ("Deployment", "DaemonSet", "StatefulSet", "Job")
