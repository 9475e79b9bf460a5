"""The programs that the sandbox and the tests run, installed on demand into a per-user cache."""

from pathlib import Path

from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.toolchain import conda, prometheus

KUBERNETES = "1.34.3"

# Helm 3, because that is what Pulumi's provider embeds.
_SANDBOX = (
    "etcd",
    "openssl",
    f"kubernetes-server=={KUBERNETES}",
    f"kubernetes-client=={KUBERNETES}",
    "kubernetes-helm=3.19",
    "pulumi-core>=3.125",
    "pulumi-sdk-python>=3.125",
)
_LINTERS = ("actionlint", "jq", "shellcheck")

SANDBOX_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "helm", "pulumi")
TEST_PROGRAMS = (*prometheus.PROGRAMS, *_LINTERS)


def program(name: str) -> Path:
    """The path of a program, which is installed first if need be."""
    if name in SANDBOX_PROGRAMS:
        return conda.environment("sandbox", _SANDBOX) / name
    if name in _LINTERS:
        return conda.environment("linters", _LINTERS) / name
    if name in prometheus.PROGRAMS:
        return prometheus.program(name)
    raise SandboxError(f"unknown program {name!r}; known: {', '.join(SANDBOX_PROGRAMS + TEST_PROGRAMS)}")
