"""Programs that load NVIDIA's libraries get them only from NVIDIA's runtime: by class, or as the node's default."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.ack.effect import shown_at
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.node_args import flag_values, node_args
from gpu_platform.core.nodes import Node
from gpu_platform.core.pod_templates import pod_templates
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import older
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.review.observed import observed_offers

_NEED_LIBRARIES = (Program.DEVICE_PLUGIN, Program.GFD, Program.EXPORTER, Program.VGPU_PLUGIN)
_SHIP_THE_CLASS = ("k3s", "rke2")
_KEEP_RUNC = (*_SHIP_THE_CLASS, "microk8s")
_SET_AS_DEFAULT = ("NVIDIA_RUNTIME_SET_AS_DEFAULT", "CONTAINERD_SET_AS_DEFAULT", "RUNTIME_SET_AS_DEFAULT")
_MISPLACED = ("runtimeClass", "devicePlugin.runtimeClassName", "gfd.runtimeClassName")


class NotDefault(NamedTuple):
    """Why we believe that a node's default runtime is not NVIDIA's."""

    reason: str
    certain: bool = False


def nvidia_is_default(plan: Forecast, node: Node | None) -> bool:
    """True when something shows it. The host files make it so, unless the node's flags show that they have not run."""
    words = node_args(node) if node else None
    if chosen := flag_values(words or [], "default-runtime"):
        return chosen[-1].startswith("nvidia")
    toolkit = _toolkit(plan, node)
    prepared = words is None or flag_values(words, "docker")
    declared = prepared and plan.cluster.owners.get("toolkit") in ("host", "cloud")
    return bool(declared or shown_at(plan) or (toolkit and not _why_toolkit_keeps_runc(plan, toolkit)))


def _toolkit(plan: Forecast, node: Node | None) -> Daemon | None:
    known = plan.daemons_on(node, Program.TOOLKIT) if node and node.has_gpu else plan.daemons_of(Program.TOOLKIT)
    return known[0] if known else None


def _why_toolkit_keeps_runc(plan: Forecast, toolkit: Daemon) -> str | None:
    operator = operators(plan)[0]
    if operator.settings["cdi.nriPluginEnabled"]:
        return "with cdi.nriPluginEnabled the GPU Operator sets up no runtime"
    if name := next((name for name in _SET_AS_DEFAULT if toolkit.variable(name)), None):
        return None if toolkit.variable(name).lower() in ("true", "1") else f"the toolkit's {name} is off"
    with_cdi = operator.settings["cdi.enabled"] and not older(operator.version, "25.10")
    return "with cdi.enabled the GPU Operator does not make nvidia the default runtime" if with_cdi else None


def _not_default(plan: Forecast, daemon: Daemon, node: Node | None) -> NotDefault | None:
    words, distribution = node_args(node) if node else None, plan.cluster.distribution
    if nvidia_is_default(plan, node) or flag_values(words or [], "docker"):
        return None
    if chosen := flag_values(words or [], "default-runtime"):
        return NotDefault(f"{distribution} is started with --default-runtime {chosen[-1]}", certain=True)
    if distribution in _KEEP_RUNC:
        # A containerd template can change the default unseen, and GPUs on show suggest that one has.
        certain = words is not None and node is not None and not observed_offers(node)
        return NotDefault(f"{distribution} keeps runc as the default runtime", certain)
    if (toolkit := _toolkit(plan, node)) and (reason := _why_toolkit_keeps_runc(plan, toolkit)):
        return NotDefault(reason)
    return _sign_of_a_class(plan, daemon)


def _sign_of_a_class(plan: Forecast, daemon: Daemon) -> NotDefault | None:
    """Where nvidia is the default, nobody needs a class."""
    holder = _daemon_set(plan, daemon)
    strays = [daemon.settings[key] for key in (*_MISPLACED, "runtimeClassName")]
    strays += [holder["spec.runtimeClassName"], holder["spec.template.runtimeClassName"]] if holder else []
    if stray := next(filter(None, strays), None):
        return NotDefault(f"{stray.key} is not where the class is read from")
    users = [one.title for one in plan.daemons if one.runtime_class and _is_nvidias(plan, one.runtime_class.text)]
    users += [one.owner.title for one in pod_templates(plan) if _is_nvidias(plan, one.pod["runtimeClassName"].text)]
    if users:
        return NotDefault(f"{users[0]} has to ask for NVIDIA's runtime")
    offered = next((one for one in plan.objects_of("RuntimeClass") if _is_nvidias(plan, one.name)), None)
    return NotDefault(f"NVIDIA's runtime is offered as {offered.title}") if offered else None


def _is_nvidias(plan: Forecast, name: str) -> bool:
    found = plan.find("RuntimeClass", name)
    return "nvidia" in (found.get("handler").text if found else name)


def _daemon_set(plan: Forecast, daemon: Daemon) -> Setting | None:
    kind, _, name = daemon.origin.partition("/")
    found = plan.find(kind, name, daemon.namespace)
    return found.get() if found else None


def _needs_no_runtime(plan: Forecast, daemon: Daemon) -> bool:
    """It reads the driver from a mount and hands out CDI devices, or has its own injected by annotation."""
    holder = _daemon_set(plan, daemon)
    annotations = holder["spec.template.metadata.annotations"] if holder else daemon.settings["podAnnotations"]
    by_mount = "cdi" in daemon.variable("DEVICE_LIST_STRATEGY") and daemon.variable("NVIDIA_DRIVER_ROOT")
    return bool(by_mount) or any("cdi.k8s.io/" in key for key, _ in annotations.entries())


def _choosers(plan: Forecast) -> Iterator[tuple[Daemon, Setting]]:
    """The programs whose class is the user's to set. A chart's plugin and GFD share one setting."""
    seen = set()
    for daemon in plan.daemons_of(*_NEED_LIBRARIES):
        if daemon.runtime_class is not None and (key := (daemon.origin, daemon.runtime_class.at)) not in seen:
            seen.add(key)
            yield daemon, daemon.runtime_class


def _nodes_of(plan: Forecast, daemon: Daemon) -> list[Node | None]:
    """Under runc nothing discovers the cards, so a node list of this fault may show no GPU at all."""
    with_cards = [node for node in plan.nodes if node.has_nvidia_gpu]
    reached: list[Node | None] = [node for node in with_cards or plan.nodes if daemon.placement.reaches(node)]
    return reached if with_cards else reached or [*plan.nodes] or [None]


def _class_to_use(plan: Forecast) -> str:
    offered = (one.name for one in plan.objects_of("RuntimeClass") if _is_nvidias(plan, one.name))
    made = (operator.settings["operator.runtimeClass"].text for operator in operators(plan))
    return next(offered, "") or next(made, "") or "nvidia"


@rule("runtime-class-not-applied", Severity.ERROR)
def programs_run_under_nvidias_runtime(plan: Forecast) -> Iterator[Problem]:
    """k3s, RKE2, MicroK8s, and the GPU Operator with CDI, add NVIDIA's runtime and keep runc as the default. A plugin,
    feature discovery or an exporter that does not ask for it finds no NVML library, and crashes or sees no card.

    Fix: Set `runtimeClassName: nvidia`, or make nvidia the nodes' default runtime.
    """
    for daemon, chosen in _choosers(plan):
        if _needs_no_runtime(plan, daemon):
            continue
        fix = f"set {chosen.key}: {_class_to_use(plan)}"
        if chosen.text in ("runc", "crun") or _runs_runc(plan, chosen):
            yield Problem(chosen.at, f"{daemon.title} has the runtime class {chosen.text}, not NVIDIA's runtime", fix)
        for node in [] if chosen else _nodes_of(plan, daemon):
            if cause := _not_default(plan, daemon, node):
                yield Problem(
                    at=chosen.at,
                    message=f"{daemon.title} sets no runtimeClassName, and {cause.reason}, so"
                    f"{f' on {node.title}' if node else ''} it {'runs' if cause.certain else 'may run'} without"
                    " NVIDIA's libraries and sees no GPU",
                    fix="turn cdi.nriPluginEnabled off and " + fix
                    if _nri(plan) and plan.cluster.distribution not in _SHIP_THE_CLASS
                    else f"{fix}, or make nvidia the default runtime",
                    node=node,
                    severity=None if cause.certain else Severity.WARNING,
                )


def _runs_runc(plan: Forecast, chosen: Setting) -> bool:
    found = plan.find("RuntimeClass", chosen.text)
    return found is not None and found.get("handler").text in ("runc", "crun")


def _nri(plan: Forecast) -> bool:
    return any(operator.settings["cdi.nriPluginEnabled"] for operator in operators(plan))


@rule("runtime-class-missing", Severity.ERROR)
def runtime_classes_exist(plan: Forecast) -> Iterator[Problem]:
    """The API server refuses a pod whose RuntimeClass does not exist, so its DaemonSet has no pods. k3s and RKE2 ship
    the class nvidia. The GPU Operator makes one, except in NRI mode.

    Fix: Name a class that exists, or create it.
    """
    made = [] if _nri(plan) else [operator.settings["operator.runtimeClass"].text for operator in operators(plan)]
    shipped = ["nvidia"] if plan.cluster.distribution in _SHIP_THE_CLASS else []
    listed = [found.name for found in plan.objects_of("RuntimeClass")]
    known = list(dict.fromkeys([*listed, *made, *shipped]))
    for daemon, chosen in _choosers(plan):
        if not chosen or chosen.text in (*known, *(("nvidia-cdi", "nvidia-legacy") if made else ())):
            continue
        named = f"{daemon.title} has runtimeClassName: {chosen.text}"
        if _nri(plan) and not shipped:
            message = f"{named}, and with cdi.nriPluginEnabled the GPU Operator creates no RuntimeClass"
            yield Problem(chosen.at, message, "turn cdi.nriPluginEnabled off, or use the operator's own copy of it")
        elif known or plan.cluster.complete:
            message = f"{named}, and nothing here creates that RuntimeClass, without which its pods are refused"
            fix = f"use {' or '.join(known)}, or create it" if known else "create it, or remove runtimeClassName"
            yield Problem(chosen.at, message, fix, severity=Severity.WARNING)


RULES = (programs_run_under_nvidias_runtime, runtime_classes_exist)
