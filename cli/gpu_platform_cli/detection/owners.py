"""The profile, the cluster, and who supplies driver, toolkit, plugin and exporter."""

import re
from typing import get_args

from gpu_platform.ack.effect import DRIVER_LABEL
from gpu_platform.core.blueprint import Layer
from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.spec import Distribution
from gpu_platform.core.versions import parse_version
from gpu_platform.gpu_operator.effect import operators
from gpu_platform.profiles import PROFILES
from gpu_platform_cli.detection.draft import UNKNOWN, Draft
from gpu_platform_cli.running.observation import Observation

EXACT_VERSION = re.compile(r"v?[0-9]+(\.[0-9]+){0,3}([-+][-.\w]{1,60})?")
_OPERATOR_LABEL = "nvidia.com/gpu.deploy.driver"
_OPERATOR_DRIVER_LABEL = "nvidia.com/gpu-driver-upgrade-state"
_CUDA = "nvidia.com/cuda."


def draft_cluster(draft: Draft, plan: Forecast, context: str | None) -> None:
    cards, distribution = [node.card for node in plan.nodes if node.card], plan.cluster.distribution
    spark = cards and all(card.name == "GB10" for card in cards)
    draft.put(("profile",), "ack" if distribution == "ack" else "dgx-spark" if spark else "generic-nvidia")
    minor = ".".join(map(str, parse_version(plan.cluster.kubernetes)[:2]))
    written = distribution if distribution in get_args(Distribution) else "kubeadm"
    draft.put(("cluster",), {"context": context or UNKNOWN, "kubernetes": minor or UNKNOWN, "distribution": written})
    if not context:
        draft.todo(("cluster", "context"), "a node list does not name its cluster: see `kubectl config get-contexts`")
    if not minor:
        draft.todo(("cluster", "kubernetes"), "the nodes do not show a version: see `kubectl version`")
    if not distribution:
        note = "no node is marked as k3s, RKE2, MicroK8s or ACK; kubeadm is right if containerd has its usual paths"
        draft.todo(("cluster", "distribution"), note)
    elif distribution != written:
        note = f"this is {distribution}, whose paths are not derived: keep containerd's and the kubelet's under values"
        draft.todo(("cluster", "distribution"), note)


def draft_owners(draft: Draft, plan: Forecast, seen: Observation) -> None:
    nodes = [seen.nodes[node.name] for node in plan.nodes if node.has_nvidia_gpu]
    on_ack = plan.cluster.distribution == "ack"
    if operators(plan):
        _with_operator(draft, plan, "cloud" if on_ack else "host")
    elif on_ack:
        if any(daemon.owner == "standalone" for daemon in plan.daemons_of(Program.EXPORTER)):
            draft.put(("exporter", "owner"), "standalone")
    elif seen.version is None and any(_OPERATOR_LABEL in node.labels for node in nodes):
        _by_operator_labels(draft, nodes)
    elif any(seen.advertised[node.name] for node in nodes):
        draft.put(("operator", "enabled"), False)
        if seen.version is None:
            draft.todo(
                ("operator",), "the GPUs work, and no node has the GPU Operator's labels: check that there is none"
            )
        elif not plan.daemons_of(Program.EXPORTER):
            draft.put(("exporter", "owner"), "none")
    elif nodes or not any(node.has_gpu for node in plan.nodes):
        draft.todo(("driver",), "set driver.owner: `host` if `nvidia-smi` works on the nodes, or else `operator`")
    if "version" not in draft.spec.get("driver", {}):
        _running_driver(draft, nodes)


def _with_operator(draft: Draft, plan: Forecast, supplier: str) -> None:
    def first(program: Program) -> str | None:
        owners = {daemon.owner for daemon in plan.daemons_of(program)}
        return next((owner for owner in ("operator", "standalone", "cloud") if owner in owners), None)

    usual = PROFILES[draft.spec["profile"]].owners
    found: dict[Layer, str] = {
        "driver": first(Program.DRIVER) or supplier,
        "toolkit": first(Program.TOOLKIT) or supplier,
        "devicePlugin": first(Program.DEVICE_PLUGIN) or usual["devicePlugin"],
        "exporter": first(Program.EXPORTER) or "none",
    }
    if "operator" not in found.values():
        draft.put(("operator", "enabled"), True)
    for layer, owner in found.items():
        if layer == "driver" or owner != usual[layer]:
            draft.put((layer, "owner"), owner)
    for daemon in plan.daemons_of(Program.DRIVER):
        if EXACT_VERSION.fullmatch(daemon.version.text):
            draft.put(("driver", "version"), daemon.version.text)


def _by_operator_labels(draft: Draft, nodes: list[Node]) -> None:
    if any(_OPERATOR_DRIVER_LABEL in node.labels for node in nodes):
        draft.put(("driver", "owner"), "operator")
    elif all(node.labels.get(_OPERATOR_LABEL) == "pre-installed" for node in nodes):
        draft.put(("driver", "owner"), "host")
    else:
        draft.todo(
            ("driver", "owner"), "set driver.owner: `operator` if a driver pod runs on the nodes, or else `host`"
        )


def _running_driver(draft: Draft, nodes: list[Node]) -> None:
    versions = sorted(set(filter(EXACT_VERSION.fullmatch, map(_driver_of, nodes))))
    if len(versions) == 1:
        draft.put(("driver", "version"), versions[0])
    elif versions:
        draft.todo(("driver", "version"), f"set driver.version: the nodes run several drivers ({', '.join(versions)})")


def _driver_of(node: Node) -> str:
    in_parts = ".".join(filter(None, (node.labels.get(f"{_CUDA}driver.{part}") for part in ("major", "minor", "rev"))))
    return node.labels.get(f"{_CUDA}driver-version.full") or in_parts or node.labels.get(DRIVER_LABEL, "")
