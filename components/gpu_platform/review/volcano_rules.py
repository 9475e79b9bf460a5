"""Rules where Volcano or vGPU meets another feature."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.versions import older
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.storage.effect import storage_classes
from gpu_platform.volcano.effect import scheduler


@rule("vgpu-operator-cdi", Severity.ERROR)
def operator_keeps_nvidia_as_default_runtime(plan: Forecast) -> Iterator[Problem]:
    """The vGPU plugin passes cards by NVIDIA_VISIBLE_DEVICES, which needs nvidia as the default runtime. With CDI, on
    by default from v25.10, the operator no longer sets that up: pods get no GPU, or fail with "unresolvable CDI
    devices". When CDI is only the chart's default this is a warning, since the value may be set elsewhere.

    Fix: Set the operator's cdi.enabled to false.
    """
    plugins = plan.daemons_of(Program.VGPU_PLUGIN)
    if all("cdi" in plugin.variable("DEVICE_LIST_STRATEGY") for plugin in plugins):
        return
    for operator in operators(plan):
        values = operator.settings
        changes_runtime = values["cdi.default"] or not older(operator.version, "25.10")
        if values["cdi.enabled"] and values["toolkit.enabled"] and changes_runtime:
            yield Problem(
                values["cdi.enabled"].at,
                f"the GPU Operator has cdi.enabled{'' if values['cdi.enabled'].given else ' by default'}, so nvidia is"
                " not the default runtime, and vGPU pods get no card",
                "set cdi.enabled: false",
                severity=None if values["cdi.enabled"].given else Severity.WARNING,
            )


@rule("vgpu-beside-dra", Severity.WARNING)
def dra_keeps_cdi(plan: Forecast) -> Iterator[Problem]:
    """vGPU needs the operator's CDI off, and that setting is cluster-wide. DRA hands over its devices by CDI, so on
    the DRA nodes the runtime must have it on by itself, as containerd 2 and CRI-O do.

    Fix: Keep vGPU and DRA in separate clusters, or make sure of CDI on the DRA nodes and waive this rule.
    """
    if not plan.daemons_of(Program.VGPU_PLUGIN) or not plan.daemons_of(Program.DRA_PLUGIN):
        return
    for cdi in (operator.settings["cdi.enabled"] for operator in operators(plan)):
        nodes: list[Node | None] = [node for node, _ in plan.placed(Program.DRA_PLUGIN)]
        for node in (nodes or [None]) if not cdi else ():
            yield Problem(
                node.source if node else cdi.at,
                f"vGPU needs the operator's cdi.enabled off in the whole cluster, but DRA on"
                f" {node.title if node else 'its nodes'} needs CDI in the container runtime",
                "run vGPU and DRA in separate clusters, or use containerd 2 or CRI-O there and waive this rule",
                node=node,
            )


@rule("volcano-provisioner-not-ignored", Severity.WARNING)
def scheduler_ignores_plain_provisioners(plan: Forecast) -> Iterator[Problem]:
    """While a claim is unbound, Volcano counts it against an attach limit that only CSI drivers give a node, and does
    not count again. With any other provisioner, a pod that arrives before its volume stays Pending.

    Fix: List the provisioner in Volcano's custom.ignored_provisioners, from chart 1.13, and bind volumes at once.
    """
    found = scheduler(plan)
    ignored = found.option("ignored_provisioners", "ignored-provisioners") if found else None
    if found is None or ignored is None:
        return
    listed = [name.strip() for name in ignored.text.split(",") if name]
    for one in (one for one in storage_classes(plan) if one.lacks_csi_driver):
        # With no release name, any name of the chart's form may be the right one.
        if not (one.provisioner in listed if one.provisioner else any("cluster.local/" in name for name in listed)):
            upgrade = "use Volcano 1.13 or later, and " if found.release and older(found.version.text, "1.13") else ""
            pin = "" if one.provisioner else "set storageClass.provisionerName, and "
            yield Problem(
                ignored.at,
                f"the class {one.name} has no CSI driver and Volcano does not ignore its provisioner, so a job"
                f" {'with such a claim stays' if one.waits_for_pod else 'that starts with its claim may stay'} Pending",
                f"{upgrade}{pin}add {one.provisioner or 'that name'} to {ignored.key}",
            )


@rule("volcano-late-binding", Severity.WARNING)
def shared_volumes_bind_at_once(plan: Forecast) -> Iterator[Problem]:
    """An NFS volume is the same from every node, so WaitForFirstConsumer gains nothing. It leaves every claim unbound
    when Volcano first sees its pod, which before 1.13 could also crash the scheduler.

    Fix: Use volumeBindingMode Immediate. The mode cannot be edited, so the class must be replaced.
    """
    for one in storage_classes(plan) if scheduler(plan) else ():
        if one.is_nfs_subdir and one.waits_for_pod:
            mode = one.settings.get("volumeBindingMode")
            message = f"the NFS class {one.name} is WaitForFirstConsumer, which can leave Volcano's jobs Pending"
            yield Problem(mode.at, message, f"set {mode.key}: Immediate")


RULES = (
    operator_keeps_nvidia_as_default_runtime,
    dra_keeps_cdi,
    scheduler_ignores_plain_provisioners,
    shared_volumes_bind_at_once,
)
