"""Rules on the DRA driver's release."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import CONTROL_PLANE_ROLE
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import DRA_DRIVER, OLD_DRA_DRIVER, at_least, older
from gpu_platform.dra.api import FIRST_KUBERNETES, GROUP, STABLE_KUBERNETES, served_versions
from gpu_platform.dra.effect import OPERATOR_DRIVER_ROOT, dra_releases, is_before_renumbering

FIRST_DRIVER = "565"
_EXCLUDED_BY_DYNAMIC_MIG = ("MPSSupport", "PassthroughSupport", "NVMLDeviceHealthCheck")


@rule("dra-kubernetes-version", Severity.ERROR)
def cluster_serves_dra(plan: Forecast) -> Iterator[Problem]:
    """DRA needs Kubernetes 1.32. Until 1.34 it is off unless a feature gate and the API group are turned on, which no
    object shows. The operator's own DRA mode needs 1.34.

    Fix: Upgrade the cluster to 1.34.2 or later.
    """
    kubernetes = plan.cluster.kubernetes
    users = [(release.source, FIRST_KUBERNETES) for release, _ in dra_releases(plan)]
    users += [(one.at, STABLE_KUBERNETES) for one in plan.daemons_of(Program.DRA_PLUGIN) if one.owner == "operator"]
    for at, first in users:
        if older(kubernetes, first):
            message = f"this DRA driver needs Kubernetes {first}, and the cluster is {kubernetes}"
            yield Problem(at, message, "upgrade the cluster, or use the device plugin")
        elif older(kubernetes, STABLE_KUBERNETES):
            message = f"Kubernetes {kubernetes} does not serve {GROUP} by default"
            fix = "turn on the DynamicResourceAllocation gate on every component and the API's --runtime-config"
            yield Problem(at, message, f"{fix}, or upgrade to {STABLE_KUBERNETES}", severity=Severity.WARNING)


@rule("dra-api-not-served", Severity.ERROR)
def chart_uses_a_served_api(plan: Forecast) -> Iterator[Problem]:
    """Kubernetes 1.34 serves only resource.k8s.io/v1 by default. Charts before 25.3.2 create their DeviceClasses as
    v1beta1, and `resourceApiVersion` can name any version.

    Fix: Use a newer chart, and leave `resourceApiVersion` to match the cluster.
    """
    kubernetes = plan.cluster.kubernetes
    if not kubernetes or older(kubernetes, FIRST_KUBERNETES):
        return
    served = [f"{GROUP}/{version}" for version in served_versions(kubernetes)]
    for release, values in dra_releases(plan):
        pinned = values["resourceApiVersion"]
        if is_before_renumbering(release.version) and older(release.version, "25.3.2"):
            if f"{GROUP}/v1beta1" not in served:
                message = f"chart {release.version} knows only {GROUP}/v1beta1, which {kubernetes} does not serve"
                yield Problem(release.version_setting.at, message, "use chart 25.3.2 or later")
        elif pinned and pinned.text not in served:
            message = f"resourceApiVersion is {pinned.text}, which Kubernetes {kubernetes} does not serve"
            yield Problem(pinned.at, message, f"use {served[0]}")


@rule("dra-values-refused", Severity.ERROR)
def chart_renders(plan: Forecast) -> Iterator[Problem]:
    """The DRA chart refuses its own defaults, the namespace `default` and some pairs of feature gates, and each of
    its two names has its own version numbers.

    Fix: Set the value that the finding names.
    """
    for release, values in dra_releases(plan):
        if values["resources.gpus.enabled"] and not values["gpuResourcesEnabledOverride"]:
            yield Problem(
                at=values["resources.gpus.enabled"].at,
                message="the chart refuses resources.gpus.enabled: true without gpuResourcesEnabledOverride",
                fix="set gpuResourcesEnabledOverride: true with the device plugin off, or turn resources.gpus off",
            )
        if (values["namespaceOverride"].text or release.namespace) == "default" and not (
            values["allowDefaultNamespace"] or values["namespaceOverride"]
        ):
            yield Problem(
                release.source, "the DRA chart refuses the namespace default", "give it a namespace of its own"
            )
        gates = values["featureGates"]
        for gate in (gates[name] for name in _EXCLUDED_BY_DYNAMIC_MIG if gates["DynamicMIG"] and gates[name]):
            yield Problem(gate.at, f"{gate.key} cannot be on together with DynamicMIG", "turn one of the two off")
        home = OLD_DRA_DRIVER if is_before_renumbering(release.version) else DRA_DRIVER
        if release.chart != home.name and at_least(release.version, "0.4"):
            message = f"{release.chart} has no version {release.version}: that release is of the chart {home.name}"
            yield Problem(release.version_setting.at, message, f"use {home.name}; 0.4.0 is newer than 25.12.0")


@rule("dra-driver-root", Severity.ERROR)
def plugin_finds_the_driver(plan: Forecast) -> Iterator[Problem]:
    """The DRA plugin looks for the driver under `nvidiaDriverRoot`: / for a host's, /run/nvidia/driver for the
    operator's. With the wrong one it never starts, and publishes no devices. It also needs driver 565 or later.

    Fix: Set `nvidiaDriverRoot` by who installs the driver.
    """
    container = next(iter(plan.daemons_of(Program.DRIVER)), None)
    beside_operator = any(daemon.owner == "operator" for daemon in plan.daemons)
    on_host = plan.cluster.owners.get("driver") in ("host", "cloud") or beside_operator
    for _, values in dra_releases(plan):
        root = values["nvidiaDriverRoot"]
        found = root.text.rstrip("/") or "/"
        if container and found == "/":
            message = f"nvidiaDriverRoot is /, and the operator's driver is under {OPERATOR_DRIVER_ROOT}"
            yield Problem(root.at, message, f"set nvidiaDriverRoot: {OPERATOR_DRIVER_ROOT}")
        elif not container and on_host and found == OPERATOR_DRIVER_ROOT:
            message = f"nvidiaDriverRoot is {found}, which is empty when the host has the driver"
            yield Problem(root.at, message, "set nvidiaDriverRoot: /")
    declared = Setting.fixed(plan.cluster.driver_version, "driver.version", plan.cluster.locate(("driver", "version")))
    version = container.version if container else declared
    if plan.daemons_of(Program.DRA_PLUGIN) and older(version.text, FIRST_DRIVER):
        yield Problem(
            version.at, f"the DRA plugin needs driver {FIRST_DRIVER} or later, not {version.text}", "upgrade it"
        )


@rule("dra-controller-unschedulable", Severity.WARNING)
def controller_has_a_node(plan: Forecast) -> Iterator[Problem]:
    """In the 25.x charts the ComputeDomain controller requires a control-plane node, which managed clusters hide.

    Fix: Set `resources.computeDomains.enabled: false` unless you have multi-node NVLink, or null its affinity.
    """
    listed = [node for node in plan.nodes if node.kubelet]
    hidden = plan.cluster.distribution == "ack" or (
        listed and not any(CONTROL_PLANE_ROLE in node.labels for node in listed)
    )
    for release, values in dra_releases(plan):
        domains = values["resources.computeDomains.enabled"]
        controller = values["controller"].value
        overridden = isinstance(controller, dict) and "affinity" in controller
        if hidden and domains and is_before_renumbering(release.version) and not overridden:
            message = f"the controller of chart {release.version} requires a control-plane node, and none is listed"
            yield Problem(domains.at, message, f"set {domains.key}: false, or controller.affinity: null")


RULES = (cluster_serves_dra, chart_uses_a_served_api, chart_renders, plugin_finds_the_driver, controller_has_a_node)
