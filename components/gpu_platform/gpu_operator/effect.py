"""The programs that an operator starts, and the node labels by which it places them."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, Release, once_per_plan
from gpu_platform.core.daemons import ConfigRef, Daemon, Program
from gpu_platform.core.nodes import GPU_PRESENT_LABEL, NFD_LABELS, Node
from gpu_platform.core.placement import Placement, tolerations_for
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Locate
from gpu_platform.core.tree import as_map, merge
from gpu_platform.core.versions import GPU_OPERATOR
from gpu_platform.gpu_operator.defaults import chart_defaults

ORIGIN = "the GPU Operator"
_DEPLOY = "nvidia.com/gpu.deploy."
# The values section of each operand, and the end of its deploy label.
_OPERANDS = {
    Program.DRIVER: ("driver", "driver"),
    Program.TOOLKIT: ("toolkit", "container-toolkit"),
    Program.DEVICE_PLUGIN: ("devicePlugin", "device-plugin"),
    Program.GFD: ("gfd", "gpu-feature-discovery"),
    Program.MIG_MANAGER: ("migManager", "mig-manager"),
    Program.EXPORTER: ("dcgmExporter", "dcgm-exporter"),
}


class Operator(NamedTuple):
    settings: Setting  # The chart's values, or the ClusterPolicy's spec: they have the same keys.
    version: str | None
    namespace: str | None
    release: Release | None

    @property
    def manages_dra(self) -> bool:
        return bool(self.settings["gpuCluster.deployCR"]) and not self.settings["clusterPolicy.deployCR"]


@once_per_plan
def operators(plan: Blueprint) -> list[Operator]:
    """A ClusterPolicy is what the operator acts on, so it wins over the values that it was rendered from."""
    releases = plan.releases_of(GPU_OPERATOR)
    release = releases[0] if releases else None
    found = []
    for policy in plan.objects_of("ClusterPolicy", "nvidia.com")[:1]:
        version = release.version if release else policy.labels.get("app.kubernetes.io/version")
        spec = as_map(policy.body.get("spec"))
        settings = Setting(merge(chart_defaults(version), spec), _under_spec(policy.get("spec")), written=spec)
        found.append(Operator(settings, version, release.namespace if release else None, release))
    from_values = (
        Operator(one.settings(chart_defaults(one.version)), one.version, one.namespace, one) for one in releases
    )
    return found or list(from_values)[:1]


def _under_spec(spec: Setting) -> Locate:
    return lambda path: spec.get(*path).at


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    for operator in operators(plan):
        if operator.release:
            yield from _node_feature_discovery(operator.release)
        if operator.manages_dra:
            yield _operand(operator, Program.DRA_PLUGIN, "draDriver", "client")
        for program, (section, label) in _OPERANDS.items():
            in_this_mode = program in (Program.DRIVER, Program.EXPORTER) or not operator.manages_dra
            if operator.settings[section]["enabled"].value is not False and in_this_mode:
                yield _operand(operator, program, section, label)


def _node_feature_discovery(release: Release) -> Iterator[Daemon]:
    values = release.settings(chart_defaults(release.version))
    worker = values["node-feature-discovery.worker"]
    if values["nfd.enabled"]:
        yield Daemon(
            Program.NFD,
            "operator",
            ORIGIN,
            settings=values["nfd"],
            version=values["node-feature-discovery.image.tag"],
            placement=Placement.of(worker.value),
            tolerations=worker["tolerations"],
            namespace=release.namespace,
            off_switch="set nfd.enabled: false",
        )


def _operand(operator: Operator, program: Program, section: str, label: str) -> Daemon:
    values = operator.settings
    own, tolerations = values[section], values["daemonsets.tolerations"]
    env = own["env"].variables()
    if program in (Program.DEVICE_PLUGIN, Program.GFD):
        env["MIG_STRATEGY"] = values["mig.strategy"]
    pod = {"nodeSelector": {_DEPLOY + label: "true"}, "tolerations": tolerations.value or tolerations_for([])}
    return Daemon(
        program,
        "operator",
        ORIGIN,
        settings=own,
        version=own["version"],
        placement=Placement.of(pod),
        tolerations=tolerations,
        namespace=operator.namespace,
        env=env,
        config=_config_of(program, own["config"]),
        off_switch=f"set {'gpuCluster.deployCR' if program is Program.DRA_PLUGIN else f'{section}.enabled'}: false",
    )


def _config_of(program: Program, config: Setting) -> ConfigRef | None:
    if program not in (Program.DEVICE_PLUGIN, Program.MIG_MANAGER, Program.EXPORTER):
        return None
    inline = config["data"] if config["create"] and config["data"] else None
    return ConfigRef(config["name"], config["default"], inline, fallbacks=("empty",))


def operator_labels(plan: Blueprint, node: Node) -> dict[str, str]:
    """The operator labels each node on which NFD has found a card, and keeps any value already there."""
    # With no release in the Blueprint we do not know of the NFD beside the ClusterPolicy, and take it to work.
    found = any(node.labels.get(label) == "true" for label in NFD_LABELS) or (
        node.has_nvidia_gpu and not plan.releases_of(GPU_OPERATOR)
    )
    if not operators(plan) or not found:
        return {}
    names = ["client", *(label for program, (_, label) in _OPERANDS.items() if program is not Program.MIG_MANAGER)]
    names += [] if node.card and node.card.mig == {} else ["mig-manager"]
    if node.labels.get(f"{_DEPLOY}operands") == "false" or _runs_machines(plan, node):
        return {GPU_PRESENT_LABEL: "true"} | {_DEPLOY + name: "false" for name in names}
    return {GPU_PRESENT_LABEL: "true"} | {_DEPLOY + name: node.labels.get(_DEPLOY + name, "true") for name in names}


def _runs_machines(plan: Blueprint, node: Node) -> bool:
    """A node set aside for virtual machines gets other operands, which we do not model."""
    sandbox = operators(plan)[0].settings.get("sandboxWorkloads")
    workload = node.labels.get("nvidia.com/gpu.workload.config") or sandbox.get("defaultWorkload").text
    return bool(sandbox.get("enabled")) and workload.startswith("vm-")
