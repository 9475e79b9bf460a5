"""Rules on the kubelet's settings, where a file shows them."""

import re
from collections.abc import Collection, Iterator

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.node_args import flag_values, node_args
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Source
from gpu_platform.core.tree import as_map
from gpu_platform.hosts.eviction import SIGNALS

_KIND = "KubeletConfiguration"


@rule("eviction-partial", Severity.WARNING)
def eviction_names_every_signal(plan: Forecast) -> Iterator[Problem]:
    """Setting one hard eviction signal turns off those that are not named. Without memory.available a node that runs
    out of memory hangs, and evicts nothing.

    Fix: Write all five signals, as the host files of `render` do.
    """
    for found, config in _kubelet_configs(plan):
        hard = config["evictionHard"]
        if hard and not config["mergeDefaultEvictionSettings"]:
            yield from _partial(hard.at, "evictionHard", as_map(hard.value), found=found)
    for node in plan.nodes:
        arguments = [f"--{value.removeprefix('--')}" for value in flag_values(node_args(node) or [], "kubelet-arg")]
        # The last one wins. An empty one turns eviction off on purpose.
        if thresholds := "".join(flag_values(arguments, "eviction-hard")[-1:]):
            named = re.findall(r"([A-Za-z.]{1,40})\s*<", " ".join([thresholds, *_split_off(arguments)]))
            yield from _partial(node.source, f"the kubelet-arg eviction-hard of {node.title}", named, node=node)


def _split_off(arguments: list[str]) -> list[str]:
    """Thresholds that were recorded as arguments of their own, because the list was split at its commas."""
    return [argument for argument in arguments if "<" in argument and "=" not in argument]


def _kubelet_configs(plan: Forecast) -> Iterator[tuple[KubeObject, Setting]]:
    """As a document of its own, or inside a ConfigMap, where kubeadm keeps it."""
    yield from ((found, found.get()) for found in plan.objects_of(_KIND))
    for found in plan.objects_of("ConfigMap"):
        documents = (entry.parsed() for _, entry in found.get("data").entries() if _KIND in entry.text)
        yield from ((found, one) for one in documents if isinstance(one, Setting) and one["kind"].text == _KIND)


def _partial(
    at: Source, subject: str, named: Collection[str], node: Node | None = None, found: KubeObject | None = None
) -> Iterator[Problem]:
    if missing := ", ".join(signal for signal in SIGNALS if signal not in named):
        merged = ", or set mergeDefaultEvictionSettings: true" if found else ""
        message = f"{subject} leaves out {missing}, and the kubelet turns off every signal that is left out"
        yield Problem(at, message, f"add a threshold for {missing}{merged}", node, found)


RULES = (eviction_names_every_signal,)
