"""Rules on the operator's release as a whole."""

from collections.abc import Iterator

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.objects import POD_SECURITY_LABEL
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.versions import GPU_OPERATOR, older, parse_version
from gpu_platform.gpu_operator.defaults import bundle_of
from gpu_platform.gpu_operator.effect import operators

# The API server requires these, so a ClusterPolicy that lacks one is a patch.
_REQUIRED_SECTIONS = ("daemonsets", "dcgm", "dcgmExporter", "devicePlugin", "driver", "gfd", "operator", "toolkit")
_OPERAND_SECTIONS = ("driver", "toolkit", "devicePlugin", "gfd", "migManager", "dcgm", "dcgmExporter", "validator")


@rule("operator-kubernetes-version", Severity.WARNING)
def operator_suits_kubernetes(plan: Forecast) -> Iterator[Problem]:
    """Each operator line supports a range of Kubernetes versions, which its chart does not enforce.

    Fix: Use an operator version whose range has the cluster's.
    """
    kubernetes = plan.cluster.kubernetes
    for release in plan.releases_of(GPU_OPERATOR):
        pin = GPU_OPERATOR.pin_for(release.version)
        if kubernetes and pin and not pin.suits(kubernetes):
            suiting = next((other.version for other in GPU_OPERATOR.pins if other.suits(kubernetes)), None)
            yield Problem(
                at=release.version_setting.at,
                message=f"GPU Operator {release.version} supports Kubernetes {pin.oldest} to {pin.newest},"
                f" and the cluster is {kubernetes}",
                fix=f"use {suiting}"
                if suiting
                else "no pinned version supports this cluster: see NVIDIA's support matrix",
            )


@rule("operator-card-unsupported", Severity.ERROR)
def operator_knows_unified_memory(plan: Forecast) -> Iterator[Problem]:
    """NVIDIA supports GB10 from operator v25.10. A stack is held to that; for other files it is a note, since an older
    operator with a newer plugin is reported to work.

    Fix: Use v25.10.1 or later.
    """
    for release in (one for one in plan.releases_of(GPU_OPERATOR) if older(one.version, "25.10")):
        for node in (node for node in plan.nodes if node.card and node.card.unified_memory):
            yield Problem(
                at=release.version_setting.at,
                message=f"GPU Operator {release.version} predates support for the GB10 of {node.title}",
                fix="use v25.10.1 or later, which needs Kubernetes 1.30",
                node=node,
                severity=None if plan.cluster.complete else Severity.NOTE,
            )


@rule("operator-release-faulty", Severity.WARNING)
def operator_release_is_sound(plan: Forecast) -> Iterator[Problem]:
    """The toolkit of operator v25.10.0 drops the `imports` of containerd's config, and operands stall on CRI-O.

    Fix: Use v25.10.1 or later.
    """
    for release in plan.releases_of(GPU_OPERATOR):
        if parse_version(release.version) == (25, 10, 0):
            message = "GPU Operator v25.10.0 drops the imports of containerd's config, and stalls on CRI-O"
            yield Problem(release.version_setting.at, message, "use v25.10.1 or later")


@rule("operator-installed-twice", Severity.ERROR)
def one_operator(plan: Forecast) -> Iterator[Problem]:
    """The operator's ClusterRole and ClusterPolicy have fixed names, so a second release fails to install.

    Fix: Keep one release, and set what differs between nodes by node label.
    """
    named = {(one.name, one.namespace): one for one in plan.releases_of(GPU_OPERATOR) if one.name}
    for release in list(named.values())[1:]:
        message = f"{release.name} is a second release of the GPU Operator, and a cluster can hold only one"
        yield Problem(release.source, message, "remove one of the two")


@rule("operator-values-conflict", Severity.ERROR)
def operator_values_agree(plan: Forecast) -> Iterator[Problem]:
    """Some of the operator's settings exclude each other, and the chart or the API server then refuses the install.

    Fix: Change the setting that the finding names.
    """
    for operator in operators(plan):
        values = operator.settings
        cluster, nri, strategy = values["gpuCluster.deployCR"], values["cdi.nriPluginEnabled"], values["mig.strategy"]
        if cluster and values["clusterPolicy.deployCR"]:
            message = "gpuCluster.deployCR and clusterPolicy.deployCR are both true, and only one of the two can exist"
            yield Problem(cluster.at, message, "set clusterPolicy.deployCR: false for DRA, or drop gpuCluster")
        if cluster and values["driver.enabled"] and not values["driver.nvidiaDriverCRD.enabled"]:
            message = "a GPUCluster takes its driver from an NVIDIADriver object, and driver.nvidiaDriverCRD is off"
            yield Problem(cluster.at, message, "set driver.nvidiaDriverCRD.enabled: true, or driver.enabled: false")
        for needed in (values["cdi.enabled"], values["toolkit.enabled"]):
            if nri and needed.value is False:
                yield Problem(nri.at, f"{nri.key} needs {needed.key}, which is false", "turn NRI off, or that on")
        if strategy.text not in ("none", "single", "mixed", ""):
            message = f"mig.strategy is {strategy.text!r}, which the API server refuses"
            yield Problem(strategy.at, message, "use none, single or mixed")


@rule("operator-config-not-created", Severity.ERROR)
def inline_configs_are_created(plan: Forecast) -> Iterator[Problem]:
    """The chart makes a ConfigMap from `config.data` only when `config.create` is true and `config.name` is set.

    Fix: Set all three, or create the ConfigMap yourself and set only the name.
    """
    for operator in (operator for operator in operators(plan) if operator.release):
        for section in ("devicePlugin", "migManager", "dcgmExporter"):
            config = operator.settings[section]["config"]
            name, exists = config["name"], plan.find("ConfigMap", config["name"].text, operator.namespace)
            if config["data"] and not config["create"] and not exists:
                message = f"{config['data'].key} is never used, because {config['create'].key} is not true"
                yield Problem(config["data"].at, message, f"set {config['create'].key}: true, and {name.key}")
            elif config["create"] and config["data"] and not name:
                yield Problem(config["create"].at, f"{config['create'].key} is true and {name.key} is empty", "name it")
            elif config["create"] and not config["data"] and not exists and (name or section == "devicePlugin"):
                message = f"{config['create'].key} is true and {config['data'].key} is empty, so no ConfigMap is made"
                yield Problem(config["create"].at, message, "fill in the data, or set create: false")


@rule("operand-downgraded", Severity.WARNING)
def pins_are_not_downgrades(plan: Forecast) -> Iterator[Problem]:
    """Guides pin the device plugin at v0.17.4, which was an upgrade once. Under a newer operator it is a downgrade,
    and it splits the plugin from feature discovery, which has its own version key.

    Fix: Remove the pin, and pin the chart.
    """
    for operator in operators(plan):
        shipped = bundle_of(operator.version).plugin
        for pin in (operator.settings["devicePlugin.version"], operator.settings["gfd.version"]):
            if shipped and pin.given and parse_version(pin.text)[:2] and older(pin.text, shipped.rpartition(".")[0]):
                message = f"{pin.key} is {pin.text}, older than the {shipped} that operator {operator.version} ships"
                yield Problem(pin.at, message, f"remove {pin.key}")


@rule("operand-image-incomplete", Severity.ERROR)
def policy_images_are_whole(plan: Forecast) -> Iterator[Problem]:
    """The chart fills in each operand's repository, image and version, but a ClusterPolicy has no such defaults. With
    only some of the three the operator cannot name the image, and the operand never starts.

    Fix: Set all three, or none where the operator's own environment names the images, as on OpenShift.
    """
    for policy in plan.objects_of("ClusterPolicy", "nvidia.com"):
        if any(policy.get("spec", name).value is None for name in _REQUIRED_SECTIONS):
            continue
        for section in (policy.get("spec", name) for name in _OPERAND_SECTIONS):
            given = section["version"] or section["repository"]
            missing = " and ".join(key for key in ("repository", "image", "version") if not section[key])
            if given and missing and section["enabled"].value is not False:
                message = f"{given.key} is set without {missing}, so the operator cannot name the image"
                yield Problem(given.at, message, f"add {missing} to {section.key}", object=policy)


@rule("namespace-not-privileged", Severity.ERROR)
def daemons_may_be_privileged(plan: Forecast) -> Iterator[Problem]:
    """Node programs mount host paths, so Pod Security refuses their pods under `baseline` and `restricted`.

    Fix: Label the namespace pod-security.kubernetes.io/enforce=privileged.
    """
    relabelled = [operator.namespace for operator in operators(plan) if operator.settings["psa.enabled"]]
    for name in {daemon.namespace for daemon in plan.daemons if daemon.owner != "cloud"} - {*relabelled}:
        namespace = plan.find("Namespace", name or "")
        if namespace and (level := namespace.get("metadata", "labels", POD_SECURITY_LABEL)).text not in (
            "",
            "privileged",
        ):
            message = f"the namespace {name} enforces the {level.text} level, which refuses the GPU programs' pods"
            yield Problem(level.at, message, f"set {POD_SECURITY_LABEL}: privileged", object=namespace)


RULES = (
    operator_suits_kubernetes,
    operator_knows_unified_memory,
    operator_release_is_sound,
    one_operator,
    operator_values_agree,
    inline_configs_are_created,
    pins_are_not_downgrades,
    policy_images_are_whole,
    daemons_may_be_privileged,
)
