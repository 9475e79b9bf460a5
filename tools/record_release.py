"""`python -m tools.record_release`: keep this version's stack files, state and names for later ones to honour."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gpu_platform import group_labels, judge, load_stack
from gpu_platform.stack_file import stack_files
from gpu_platform_cli.new_project import DISTRIBUTION, project_files
from gpu_platform_cli.output_folder import write_new_files
from gpu_platform_sandbox import Sandbox
from tools.generate import ROOT
from tools.public_names import public_names

# What says where and when the state was made, and has no bearing on a diff.
_INCIDENTAL = ("sourcePosition", "stackTrace", "created", "modified", "managedFields", "status", "resourceNames")
_SECRET_MARK = "4dabf18193072939515e22adb298388d"


def main() -> None:
    folder = ROOT / "tests/compatibility" / version(DISTRIBUTION)
    folder.mkdir()  # A recorded release is never rewritten.
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in public_names(ROOT)))
    capacity = {}
    for name, path in stack_files(ROOT).items():
        shutil.copy(path, folder)
        capacity[name] = judge(load_stack(path).blueprint).forecast.capacity()
        lines = (json.dumps(_portable(resource), separators=(",", ":")) for resource in _state_after_up(name, path))
        (folder / f"{name}.state.jsonl").write_text("".join(f"{line}\n" for line in lines))
    (folder / "capacity.json").write_text(json.dumps(capacity, indent=2) + "\n")


def _state_after_up(stack: str, path: Path) -> Any:
    with TemporaryDirectory() as project:
        write_new_files(Path(project), project_files(None))
        with Sandbox(Path(project), stack, lambda: group_labels(load_stack(path))) as box:
            box.run("pulumi", "up", "--yes", "--skip-preview")
            return json.loads(box.run("pulumi", "stack", "export").stdout)["deployment"]["resources"]


def _portable(data: Any) -> Any:
    if isinstance(data, list):
        return [_portable(item) for item in data]
    if not isinstance(data, dict):
        return f"charts/{Path(data).name}" if isinstance(data, str) and data.endswith(".tgz") else data
    if _SECRET_MARK in data and "ciphertext" in data:
        return {_SECRET_MARK: data[_SECRET_MARK], "plaintext": "{}"}
    return {key: _portable(value) for key, value in data.items() if key not in _INCIDENTAL}


if __name__ == "__main__":
    main()
