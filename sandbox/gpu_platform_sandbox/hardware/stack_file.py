"""Reads the hardware out of a stack file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from gpu_platform_sandbox.data import Obj, dig
from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.hardware.cards import CARDS, Card, find_card
from gpu_platform_sandbox.hardware.machines import Machine, Site
from gpu_platform_sandbox.hardware.mig import fits

MAX_NODES = 2000

_DISTRIBUTIONS = {"dgx-spark": "k3s", "generic-nvidia": "kubeadm", "ack": "ack"}
_HOST_DRIVERS = {"dgx-spark": "580.95.05", "generic-nvidia": "580.126.20", "ack": "535.161.07"}


class _Loader(yaml.SafeLoader):
    """As Pulumi reads YAML, a node called `no` is text. Versions stay as they are written."""


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: node.value)
_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def stack_path(project: Path, stack: str) -> Path:
    folder = project / str(dig(_read(project / "Pulumi.yaml"), "stackConfigDir", default="."))
    for suffix in ("yaml", "yml"):
        if (path := folder / f"Pulumi.{stack}.{suffix}").is_file():
            return path
    known = sorted(path.stem.removeprefix("Pulumi.") for path in folder.glob("Pulumi.*.y*ml"))
    raise SandboxError(f"no stack {stack!r} in {folder}; its stacks are: {', '.join(known) or 'none'}")


def read_site(path: Path) -> Site:
    config = dig(_read(path), "config")
    spec = dig(config, "gpu-platform:spec") or dig(config, "spec")
    try:
        return site_from(spec)
    except SandboxError as error:
        raise SandboxError(f"{path}: {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise SandboxError(f"{path} has the wrong shape; `gpu-platform check {path}` says where") from None


def _read(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise SandboxError(f"cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise SandboxError(f"{path} is not valid YAML: {error}") from None


def site_from(spec: Obj) -> Site:
    distribution = _template(spec).distribution
    machines = [machine for name, pool in spec["pools"].items() for machine in _pool(str(name), pool, spec)]
    machines = list({machine.name: machine for machine in machines}.values())
    _check_size(len(machines))
    if spec["profile"] == "dgx-spark" and len(machines) == 1 and not machines[0].group:
        machines = [replace(machines[0], control_plane=True)]
    else:
        taken = {machine.name for machine in machines}
        name = next(name for n in range(1, MAX_NODES + 2) if (name := f"system-{n}") not in taken)
        machines.append(Machine(name, distribution, control_plane=distribution != "ack"))
    cluster = spec["cluster"]
    versions = {str(chart): str(version) for chart, version in dig(spec, "versions", default={}).items()}
    return Site(str(cluster["context"]), str(cluster["kubernetes"]), distribution, tuple(machines), versions)


def _has_operator(spec: Obj) -> bool:
    return bool(dig(spec, "operator", "enabled", default=spec["profile"] != "ack"))


def _template(spec: Obj) -> Machine:
    """What every GPU machine has on it already."""
    profile = spec["profile"]
    owner = "cloud" if profile == "ack" else "operator" if _has_operator(spec) else "host"
    driver_owner = dig(spec, "driver", "owner", default="host" if profile == "dgx-spark" else owner)
    has_toolkit = dig(spec, "toolkit", "owner", default=owner) != "operator"
    version = str(dig(spec, "driver", "version", default=_HOST_DRIVERS[profile]))
    return Machine(
        name="",
        distribution=dig(spec, "cluster", "distribution", default=_DISTRIBUTIONS[profile]),
        driver=None if driver_owner == "operator" else version,
        runtime_handler=has_toolkit or profile == "dgx-spark",  # DGX OS ships the toolkit
        runtime_default=has_toolkit,
    )


def _pool(name: str, pool: Obj, spec: Obj) -> list[Machine]:
    template = _template(spec)
    machine = replace(
        template,
        card=_card(pool["gpu"]),
        gpus=int(pool.get("gpusPerNode", 1)),
        partitions=() if _has_operator(spec) else _partitions(pool),
        os=str(pool.get("os") or template.os),
        taints=tuple(map(_taint, pool.get("taints") or ())),
    )
    if pool.get("nodes"):
        return [replace(machine, name=str(node)) for node in pool["nodes"]]
    _check_size(pool["count"])
    labels = {str(key): str(value) for key, value in dig(pool, "selector", default={}).items()}
    return [replace(machine, name=f"{name}-{n + 1}", group=name, labels=labels) for n in range(pool["count"])]


def _partitions(pool: Obj) -> tuple[str, ...]:
    """With no operator there is no MIG manager, so the layout is part of preparing the host."""
    counts = dig(pool, "sharing", "profiles", default={})
    instances = [profile for profile, count in counts.items() for _ in range(min(count, 8))]
    return tuple(instances) if fits(_card(pool["gpu"]).mig, instances) else ()


def _check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise SandboxError(f"the sandbox holds at most {MAX_NODES} nodes, not {nodes}; try a copy with fewer")


def _card(gpu: str | Obj) -> Card:
    if isinstance(gpu, dict):
        known = find_card(gpu["name"]) or Card(gpu["name"], None, vendor=gpu.get("vendor", "nvidia"))
        return replace(known, memory_mib=int(gpu["memoryMiB"]))
    if card := find_card(gpu):
        return card
    raise SandboxError(f"unknown card {gpu!r}; use one of {', '.join(CARDS)}, or {{name: ..., memoryMiB: ...}}")


def _taint(taint: str | Obj) -> Obj:
    if isinstance(taint, str):
        parts = re.fullmatch(r"(?P<key>[^=:]+)(=(?P<value>[^:]*))?(:(?P<effect>\w+))?", taint)
        taint = parts.groupdict() if parts else {}
    return {"key": taint["key"], "value": str(taint.get("value") or ""), "effect": taint.get("effect") or "NoSchedule"}
