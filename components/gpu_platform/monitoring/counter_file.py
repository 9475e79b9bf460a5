"""The counter list that an exporter loads, and what stops it from loading one."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.rules import Problem, Severity
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Source, closest, suggest
from gpu_platform.core.tree import YamlBlock
from gpu_platform.core.versions import older
from gpu_platform.monitoring.counters import COUNTERS, DEFAULT_FIELDS, XID_COUNT
from gpu_platform.monitoring.effect import CHART_CONFIG_MAP, CHART_COUNTER_KEY, OPERATOR_COUNTER_KEY, Exporter

_FOLDER = "/etc/dcgm-exporter"
_DEFAULT_FILES = (f"{_FOLDER}/default-counters.csv", f"{_FOLDER}/dcp-metrics-included.csv")
_OLD_NAMES_FILE = f"{_FOLDER}/1.x-compatibility-metrics.csv"
_OPERATOR_FILE = f"{_FOLDER}/{OPERATOR_COUNTER_KEY}"
_TYPES = ("gauge", "counter", "histogram", "summary", "label")
_EXPORTER_FIELDS = (XID_COUNT, "DCGM_EXP_CLOCK_EVENTS_COUNT", "DCGM_EXP_GPU_HEALTH_STATUS", "DCGM_EXP_P2P_STATUS")
_FIRST_TO_SKIP_COMMENTS = "2.6.5"
_FIRST_UNSEEN = "4.8.3"  # It may know fields that our list does not.


class CounterFile(NamedTuple):
    text: Setting | None = None  # A list of the user's or ours.
    default: bool = False
    problem: Problem | None = None

    @property
    def fields(self) -> frozenset[str] | None:
        """None when the list is not known."""
        if self.text is None:
            return DEFAULT_FIELDS if self.default else None
        return frozenset(line.partition(",")[0].strip() for line in self.text.text.splitlines())


@cache
def known_fields() -> frozenset[str]:
    """The names that any release of NVIDIA/go-dcgm accepts, and the exporter's own."""
    return frozenset([*Path(__file__).with_name("dcgm_fields.txt").read_text().split(), *_EXPORTER_FIELDS])


def counter_file(plan: Blueprint, exporter: Exporter) -> CounterFile:
    by_api = exporter.option("DCGM_EXPORTER_CONFIGMAP_DATA", "m", "configmap-data")
    if by_api and by_api.text != "none":
        where, colon, name = by_api.text.partition(":")
        if not colon:
            return _broken(by_api.at, f"{by_api.text!r} names no ConfigMap for the exporter", "write namespace:name")
        return _entry(plan, exporter, Setting.fixed(name, by_api.key, by_api.at), CHART_COUNTER_KEY, where)
    path = exporter.option("DCGM_EXPORTER_COLLECTORS", "f", "collectors")
    if exporter.daemon.owner == "operator":
        return _of_operator(plan, exporter, path)
    mounted = exporter.container.mounted_config_map(path.text if path else _DEFAULT_FILES[0])
    if mounted:
        return _entry(plan, exporter, *mounted, exporter.daemon.namespace)
    roots = [mount.get("mountPath").text for mount in exporter.container.spec.get("volumeMounts").elements()]
    from_elsewhere = any(root and (path.text if path else _DEFAULT_FILES[0]).startswith(root) for root in roots)
    return CounterFile() if from_elsewhere else _in_image(path, "mount the list at that path, or correct the path")


def _of_operator(plan: Blueprint, exporter: Exporter, path: Setting | None) -> CounterFile:
    config = exporter.daemon.settings["config"]
    name, data = config["name"], config["data"]
    if data and not name:
        return _broken(data.at, f"{data.key} is not used without {name.key}", f"set {name.key}, and create: true")
    if not name or (path and path.text != _OPERATOR_FILE):
        return _in_image(path, f"set {name.key} to a ConfigMap: its {OPERATOR_COUNTER_KEY} becomes {_OPERATOR_FILE}")
    if data and config["create"]:
        if isinstance(data.value, str):
            return CounterFile(data)
        return _broken(data.at, f"{data.key} must be the counter list itself, as one string", "write `data: |`")
    if data and not plan.find("ConfigMap", name.text):
        message = f"{data.key} makes no ConfigMap without create: true, so the exporter's counter list is missing"
        return _broken(data.at, message, f"set {config['create'].key}: true", Severity.WARNING)
    return _entry(plan, exporter, name, OPERATOR_COUNTER_KEY, exporter.daemon.namespace)


def _in_image(path: Setting | None, fix: str) -> CounterFile:
    if not path or path.text in (*_DEFAULT_FILES, _OLD_NAMES_FILE):
        return CounterFile(default=not path or path.text != _OLD_NAMES_FILE)
    message = f"nothing mounts the counter file {path.text}, and NVIDIA's image has no such file, so the exporter exits"
    return _broken(path.at, message, fix, Severity.WARNING)


def _entry(plan: Blueprint, exporter: Exporter, name: Setting, key: str, namespace: str | None) -> CounterFile:
    if exporter.release and (name.text, key) == (CHART_CONFIG_MAP, CHART_COUNTER_KEY):
        custom = exporter.daemon.settings["customMetrics"]
        if custom and not isinstance(custom.value, str):
            return _broken(custom.at, f"{custom.key} must be the counter list as one string", "write it after `|`")
        return CounterFile(custom) if custom else CounterFile(default=True)
    found = plan.find("ConfigMap", name.text, namespace)
    if found is None:
        if elsewhere := plan.find("ConfigMap", name.text):
            message = f"the counter list {elsewhere.title} is in {elsewhere.namespace}, and is read from {namespace}"
            return _broken(elsewhere.get("metadata", "namespace").at, message, f"move it to the namespace {namespace}")
        return CounterFile()
    data = found.get("data")
    if data.get(key).value is None:
        keys = ", ".join(entry for entry, _ in data.entries()) or "none"
        message = f"{exporter.daemon.title} reads its counter file from the key {key}, and {found.title} has: {keys}"
        return _broken(data.at, message, f"name the key {key}")
    return CounterFile(data.get(key))


def _broken(at: Source, message: str, fix: str, severity: Severity | None = None) -> CounterFile:
    return CounterFile(problem=Problem(at, message, fix, severity=severity))


def line_problems(text: Setting, exporter: Exporter) -> Iterator[Problem]:
    """Go's CSV reader skips empty lines and those that start with #, and wants the same field count in the rest."""
    block = text.value.source if isinstance(text.value, YamlBlock) else None
    for number, line in enumerate(text.text.splitlines(), start=1):
        if line and (problem := _line_problem(line, exporter)):
            at = Source(block.file, block.line + number) if block and block.line else text.at
            yield problem._replace(at=at, message=f"line {number} of the exporter's counter file {problem.message}")


def _line_problem(line: str, exporter: Exporter) -> Problem | None:
    def fault(message: str, fix: str, severity: Severity | None = None) -> Problem:
        return Problem(Source(""), f"{message}, so the exporter exits", fix, severity=severity)

    version, reads_comments = exporter.daemon.version, older(exporter.version, _FIRST_TO_SKIP_COMMENTS)
    if line.startswith("#") and not reads_comments:
        return None
    cells = next(csv.reader([line[:10_000].replace("\0", "")]))
    if line.lstrip().startswith("#"):
        if not reads_comments:
            return fault("is an indented comment, which is read as a record", "start the line with the #")
        return None if len(cells) == 3 else fault(
            f"is a comment, which {version.text} reads as a record with the wrong number of fields",
            f"remove the pin in {version.key} or use 2.3.5-2.6.5 or later, or give each comment two commas",
        )  # fmt: skip
    if len(cells) != 3:
        fix = "write `FIELD, type, help`, with no comma in the help" if line.strip() else "remove the line's spaces"
        return fault(f"has the wrong number of fields ({len(cells)}, not 3)", fix)
    if any('"' in cell and f'"{cell.replace(chr(34), chr(34) * 2)}"' not in line for cell in cells):
        return fault("has a bare quote", "remove the double quotes")
    name, kind = cells[0].strip(" "), cells[1].strip(" ")
    if name not in COUNTERS and name not in known_fields():
        guess = closest(name, known_fields())
        certain = older(exporter.version, _FIRST_UNSEEN) or not name.startswith("DCGM_")
        fix = f"did you mean {guess}?" if guess else "use a field name from dcgm_fields.h"
        return fault(f"names the unknown field {name[:80]!r}", fix, None if certain else Severity.WARNING)
    if kind not in _TYPES and not name.startswith("DCGM_EXP_"):
        return fault(f"has the unknown metric type {kind[:40]!r}", suggest(kind, _TYPES))
    return None
