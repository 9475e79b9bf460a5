"""How the device plugin, feature discovery and the MPS daemon choose and read their shared config file."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

import yaml

from gpu_platform_sandbox.data import Obj, dig, load_yaml
from gpu_platform_sandbox.simulation.host import CrashError, Process, env_of

_LABEL = "nvidia.com/device-plugin.config"


@dataclass(frozen=True)
class PluginConfig:
    mig_strategy: str = "none"
    sharing: str = "none"
    replicas: dict[str, int] = field(default_factory=dict)
    rename: bool = False
    single_unit: bool = False


def read_config(process: Process) -> PluginConfig:
    """Read when the pod starts, and again only when the node's label changes."""
    label = process.label(_LABEL)
    if process.memory.get("label") != label:
        text = _select(process, label)
        process.memory.update(config=parse_config(text, process.env("MIG_STRATEGY")), label=label)
    config: PluginConfig = process.memory["config"]
    return config


def _select(process: Process, label: str) -> str:
    files = process.files()
    manager = next((c for c in process.pod["spec"]["containers"] if c.get("command") == ["config-manager"]), None)
    if manager is None:
        path = process.flag("--config-file") or process.env("CONFIG_FILE")
        if path and path not in files:
            raise CrashError(f"error opening config file: open {path}: no such file or directory")
        return files.get(path, "")
    configs = {PurePosixPath(path).name: text for path, text in files.items()}
    fallbacks = env_of(manager, "FALLBACK_STRATEGIES").split(",")
    if name := label or env_of(manager, "DEFAULT_CONFIG"):
        if name not in configs:
            raise CrashError(f"specified config {name} does not exist")
        return configs[name]
    if "named" in fallbacks and "default" in configs:
        return configs["default"]
    if "single" in fallbacks and len(configs) == 1:
        return next(iter(configs.values()))
    if "empty" in fallbacks:
        return ""
    raise CrashError("no config was set, no default was provided, and all fallbacks failed")


def parse_config(text: str, mig_strategy: str = "") -> PluginConfig:
    """`mig_strategy` comes from the environment, which beats the file."""
    try:
        config = load_yaml(text) or {}
        if config.get("version", "v1") != "v1":
            raise ValueError(f"unknown version: {config['version']}")
        strategy = mig_strategy or dig(config, "flags", "migStrategy", default="none")
        parsed = PluginConfig(strategy)
        for key, sharing in (("timeSlicing", "time-slicing"), ("mps", "mps")):
            if (block := dig(config, "sharing", key)) is not None:
                single_unit = bool(block.get("failRequestsGreaterThanOne", sharing == "mps"))
                parsed = PluginConfig(strategy, sharing, _replicas(block), block.get("renameByDefault"), single_unit)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise CrashError(f"unable to load config: error parsing config file: {error}") from None
    return parsed


def _replicas(block: Obj) -> dict[str, int]:
    if not block.get("resources"):
        raise ValueError("no resources specified")
    replicas = {}
    for resource in block["resources"]:
        if not isinstance(resource["replicas"], int) or resource["replicas"] < 2:
            raise ValueError("number of replicas must be >= 2")
        replicas["nvidia.com/" + resource["name"].removeprefix("nvidia.com/")] = resource["replicas"]
    return replicas
