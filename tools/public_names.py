"""Every name that users' programs and scripts may rely on, one per line."""

import inspect
import json
import pkgutil
from collections.abc import Iterator
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.testing import CliRunner

import gpu_platform
from gpu_platform.review.rulebook import REFERENCE
from gpu_platform_cli.main import main
from tools.command_reference import commands
from tools.spec_reference import spec_keys

_JSON_OUTPUTS = (
    "check -s dgx-spark",
    "diff stacks/Pulumi.dgx-spark-dra.yaml stacks/Pulumi.dgx-spark.yaml",
    "images -s dgx-spark",
)
_KEYED_BY_THE_USER = ("capacity", "before", "after")


def public_names(project: Path) -> list[str]:
    names = [f"rule {rule.id}" for rule in REFERENCE] + [f"spec {key}" for key in spec_keys()]
    return sorted({*names, *_python(), *_command_line(), *_json_keys(project)})


def _python() -> Iterator[str]:
    found = {f"gpu_platform.{name}": getattr(gpu_platform, name) for name in gpu_platform.__all__}
    features = {one.name for one in pkgutil.iter_modules(gpu_platform.__path__) if one.ispkg} - {"core", "review"}
    for module in pkgutil.walk_packages(gpu_platform.__path__, "gpu_platform."):
        _, feature, *rest = module.name.split(".")
        if feature in features and rest in (["spec"], ["desired"], ["resource"]):
            for name, value in vars(import_module(module.name)).items():
                is_public = name.startswith("plan_") or (name[0].isupper() and rest != ["desired"])
                if is_public and getattr(value, "__module__", None) == module.name:
                    found[f"{module.name}.{name}"] = value
    for name, value in found.items():
        yield f"python {name}"
        fields = getattr(value, "model_fields", None) or inspect.signature(value).parameters
        yield from (f"python {name}({argument})" for argument in fields)


def _command_line() -> Iterator[str]:
    for name, command in commands().items():
        yield f"command {name}"
        for option in (one for one in command.params if isinstance(one, click.Option)):
            yield from (f"command {name} {flag}" for flag in option.opts)
            yield from (f"command {name} {option.opts[-1]} {choice}" for choice in getattr(option.type, "choices", ()))


def _json_keys(project: Path) -> Iterator[str]:
    for command in _JSON_OUTPUTS:
        with chdir(project):
            printed = CliRunner().invoke(main, f"{command} --format json", catch_exceptions=False).stdout
        yield from _keys(json.loads(printed), f"json {command.split()[0]} ")


def _keys(data: Any, path: str) -> Iterator[str]:
    if isinstance(data, list):
        for item in data:
            yield from _keys(item, path)
    elif isinstance(data, dict):
        for key, value in data.items():
            yield path + key
            if key not in _KEYED_BY_THE_USER:
                yield from _keys(
                    list(value.values()) if key == "pools" and isinstance(value, dict) else value, f"{path}{key}."
                )
