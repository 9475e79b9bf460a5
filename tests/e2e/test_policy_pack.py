"""The pack under the real engine, on a program that has more in it than our component."""

import os
import re
from contextlib import contextmanager

import pytest

HAND_ADDED = """
import os

import pulumi_kubernetes as k8s

charts, ours = os.environ["GPU_PLATFORM_CHARTS"], pulumi.ResourceOptions(provider=platform.provider)
k8s.helm.v3.Release(
    "extra-plugin",
    chart=f"{charts}/nvidia-device-plugin",
    namespace="kube-system",
    value_yaml_files=[pulumi.StringAsset("runtimeClassNam: nvidia")],
    values={"nodeSelector": {"tier": pulumi.Output.secret("hunter2-token")}, "affinity": "hunter2-token"},
    opts=ours,
)
k8s.helm.v3.Release("second-operator", chart=f"{charts}/gpu-operator", namespace="default", opts=ours)
k8s.helm.v4.Chart("batch", chart=f"{charts}/volcano", namespace="default", opts=ours)
later = k8s.core.v1.ConfigMap("later", opts=ours)
k8s.helm.v3.Release(
    "late-exporter", chart=f"{charts}/dcgm-exporter", values={"podLabels": {"a": later.id}}, opts=ours
)
"""
TRANSFORM = """
def unquoted(args):
    if args.type_.endswith(":Release") and args.props.get("name") == "gpu-operator":
        args.props["values"]["gfd"] = {"env": [{"name": "VERBOSE", "value": True}]}
        return pulumi.ResourceTransformResult(args.props, args.opts)


pulumi.runtime.register_resource_transform(unquoted)
"""


@contextmanager
def program_with(deployed, before="", after=""):
    path = deployed.project / "__main__.py"
    original = path.read_text()
    path.write_text(original.replace("\nplatform = ", f"\n{before}\nplatform = ") + after)
    try:
        yield
    finally:
        path.write_text(original)


def preview(deployed):
    result = deployed.pulumi("preview", "--policy-pack", "policy", check=False)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.stacks("generic-nvidia")
def test_a_shipped_stack_passes(deployed):
    status, printed = preview(deployed)
    assert status == 0, printed
    assert "gpu-platform@v" in printed
    assert "gpu-errors" not in printed
    assert "gpu-warnings" not in printed


@pytest.mark.stacks("dgx-spark")
def test_hand_added_releases_and_a_transform_stop_the_preview(deployed):
    with program_with(deployed, before=TRANSFORM, after=HAND_ADDED):
        status, printed = preview(deployed)
    assert status != 0
    assert "Traceback" not in printed
    assert "can't run policy" not in printed  # What the SDK says when a policy reads an unknown value.
    assert {
        ("extra-plugin", "value-wrong-type"),
        ("extra-plugin", "value-unknown-key"),
        ("second-operator", "release-auto-named"),
        ("second-operator", "operator-installed-twice"),
    } <= set(re.findall(r"(\S+): \[([a-z0-9-]+)\]", printed)), printed
    assert "VERBOSE in gfd.env is a boolean" in printed
    assert "tier=[secret]" in printed
    if os.environ.get("GPU_PLATFORM_CHARTS"):  # The stand-in chart's webhook has no certificate to miss.
        assert "[volcano-certificate-missing]" in printed
    assert "hunter2" not in printed
