"""Rules on the toolkit container, which rewrites the node's containerd config."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.versions import at_least, older, parse_version
from gpu_platform.gpu_operator.containerd import TOOLKIT_VARIABLES
from gpu_platform.gpu_operator.effect import operators

FIRST_TOOLKIT_FOR_CONTAINERD_2 = "v1.17.4"
_STOCK = {"CONTAINERD_SOCKET": "/run/containerd/containerd.sock", "CONTAINERD_CONFIG": "/etc/containerd/config.toml"}
# A part of the path that gives away the distribution that it belongs to.
_MARKS = {
    "/rancher/k3s/": {"k3s"},
    "/rancher/rke2/": {"rke2"},
    "/run/k3s/": {"k3s", "rke2"},
    "/microk8s/": {"microk8s"},
    "/k0s/": {"k0s"},
}


def _uses_nri(plan: Forecast) -> bool:
    return any(operator.settings["cdi.nriPluginEnabled"] for operator in operators(plan))


def _path(toolkit: Daemon, variable: str) -> str:
    return toolkit.variable(variable) or toolkit.variable(variable.replace("CONTAINERD", "RUNTIME"))


@rule("containerd-paths", Severity.ERROR)
def toolkit_finds_containerd(plan: Forecast) -> Iterator[Problem]:
    """k3s, RKE2, k0s and MicroK8s keep containerd's socket and config away from the default paths. A toolkit that is
    not told exits, or configures a file that nothing reads, and pods fail with `no runtime for "nvidia" is configured`.

    Fix: Set CONTAINERD_SOCKET and CONTAINERD_CONFIG in `toolkit.env` to the distribution's paths.
    """
    distribution = plan.cluster.distribution or ("kubeadm" if any(node.kubelet for node in plan.nodes) else None)
    others = [node.runtime for node in plan.nodes if node.runtime and not node.runtime.startswith("containerd")]
    if distribution is None or _uses_nri(plan) or others:
        return
    right = TOOLKIT_VARIABLES.get(distribution, _STOCK)
    for toolkit in plan.daemons_of(Program.TOOLKIT):
        for variable in _STOCK:
            found = _path(toolkit, variable) or _STOCK[variable]
            owners = next((names for mark, names in _MARKS.items() if mark in found), set())
            if distribution in owners or (not owners and right is _STOCK):
                continue
            # From v1.18 the toolkit writes a drop-in file, and RKE2's own guide sets the socket alone.
            drop_in = variable == "CONTAINERD_CONFIG" and not owners and not older(toolkit.version.text, "1.18")
            if not (drop_in and distribution == "rke2"):
                yield Problem(
                    at=(toolkit.env.get(variable) or toolkit.settings["env"]).at,
                    message=f"the toolkit's {variable} is {found}, which is not where {distribution} keeps it",
                    fix=f"in toolkit.env, set {variable} to {right[variable]}",
                    severity=Severity.WARNING if drop_in or (not owners and found != _STOCK[variable]) else None,
                )


@rule("containerd-template-overwritten", Severity.WARNING)
def toolkit_leaves_the_template_alone(plan: Forecast) -> Iterator[Problem]:
    """k3s builds containerd's config from config.toml.tmpl when that file exists. A toolkit that creates it leaves out
    k3s's own settings, and the node can lose its network.

    Fix: Point CONTAINERD_CONFIG at config.toml.
    """
    for toolkit in plan.daemons_of(Program.TOOLKIT):
        path = toolkit.env.get("CONTAINERD_CONFIG")
        if path and "/rancher/k3s/" in path.text and path.text.endswith(".tmpl"):
            message = "CONTAINERD_CONFIG names k3s's template, and a template without its CNI settings breaks the node"
            yield Problem(path.at, message, f"use {TOOLKIT_VARIABLES['k3s']['CONTAINERD_CONFIG']}")


@rule("toolkit-containerd-version", Severity.ERROR)
def toolkit_suits_containerd(plan: Forecast) -> Iterator[Problem]:
    """containerd 2 writes config version 3, which toolkits before v1.17.4 refuse. The NRI plugin needs containerd
    1.7.30 or 2.1, or CRI-O 1.34.

    Fix: Remove an old `toolkit.version` pin, or upgrade the operator or the runtime.
    """
    for node, toolkit in plan.placed(Program.TOOLKIT):
        runtime, _, version = (node.runtime or "").partition("://")
        if (
            runtime == "containerd"
            and at_least(version, "2")
            and older(toolkit.version.text, FIRST_TOOLKIT_FOR_CONTAINERD_2)
        ):
            pinned = toolkit.version.given
            yield Problem(
                at=toolkit.version.at,
                message=f"toolkit.version is {toolkit.version.text}, which stops at config version 3 of containerd"
                f" {version} on {node.title}",
                fix="remove the pin and take the chart's toolkit" if pinned else "use operator v24.9.2 or later",
                node=node,
            )
        if _uses_nri(plan) and _lacks_nri(runtime, version):
            yield Problem(
                at=operators(plan)[0].settings["cdi.nriPluginEnabled"].at,
                message=f"cdi.nriPluginEnabled needs containerd 1.7.30 or 2.1, or CRI-O 1.34, and {node.title} has"
                f" {runtime} {version}",
                fix="upgrade the runtime, or turn the NRI plugin off",
                node=node,
            )


def _lacks_nri(runtime: str, version: str) -> bool:
    if runtime == "containerd":
        return older(version, "1.7.30") or parse_version(version)[:2] == (2, 0)
    return runtime == "docker" or older(version, "1.34")


RULES = (toolkit_finds_containerd, toolkit_leaves_the_template_alone, toolkit_suits_containerd)
