"""NVIDIA's MIG manager: partitions the cards as the node's label says."""

from typing import Any

import yaml

from gpu_platform_sandbox.data import Obj, dig, load_yaml
from gpu_platform_sandbox.hardware.cards import Card
from gpu_platform_sandbox.hardware.mig import fits
from gpu_platform_sandbox.simulation.host import Process

LABEL = "nvidia.com/mig.config"


def mig_manager(process: Process) -> None:
    wanted = process.label(LABEL)
    if wanted and process.memory.get("applied") != wanted:
        config = process.files().get(process.env("CONFIG_FILE"))
        layout = partition(process.machine.card, process.machine.gpus, config, wanted)
        if layout is not None:
            process.host.mig = layout
        process.memory.update(applied=wanted, state="failed" if layout is None else "success")
    if "state" in process.memory:
        process.effects.labels[f"{LABEL}.state"] = process.memory["state"]


def partition(card: Card, gpus: int, config: str | None, name: str) -> dict[int, list[str]] | None:
    """The instances on each card with MIG on, or None when the named entry cannot be applied."""
    try:
        entries = _built_in(card)[name] if config is None else _entries(load_yaml(config), name)
        layout = {}
        for entry in entries:
            for index in range(gpus) if entry["devices"] == "all" else entry["devices"]:
                if entry["mig-enabled"] and index < gpus:
                    counts = dig(entry, "mig-devices", default={})
                    layout[index] = [profile for profile, count in counts.items() for _ in range(min(count, 8))]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        return None
    return layout if all(card.mig and fits(card.mig, instances) for instances in layout.values()) else None


def _entries(config: Obj, name: str) -> Any:
    return config["mig-configs"][name] if config["version"] == "v1" else None


def _built_in(card: Card) -> dict[str, list[Obj]]:
    layouts = {f"all-{name}": {name: 1 if "+" in name else len(mig.starts)} for name, mig in card.mig.items()}
    smallest: dict[int, str] = {}
    for name, profile in card.mig.items():
        smallest.setdefault(profile.compute, name)
    layouts["all-balanced"] = {smallest[size]: 2 if size == 1 else 1 for size in (1, 2, 3) if size in smallest}
    layouts["all-enabled"] = {}
    return {"all-disabled": []} | {
        name.replace("+", "."): [{"devices": "all", "mig-enabled": True, "mig-devices": counts}]
        for name, counts in layouts.items()
    }
