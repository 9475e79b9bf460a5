"""The sandbox's `pulumi`, run as a script: pulumi_shim.py PULUMI SCRATCH ARG...

Pulumi writes to stack files, and fills a missing virtualenv with pip. So it is pointed at a stand-in project, which
holds fresh copies of the stack files and names the real folder as its program. This process then becomes Pulumi.
"""

import hashlib
import os
import sys
from pathlib import Path
from typing import Any

import yaml

_PATH_FLAGS = {
    *("--policy-pack", "--policy-pack-config", "--config-file", "--event-log", "--import-file"),
    *("--save-plan", "--plan", "--file", "--profiling"),
}
_IMPORT_PATH_FLAGS = {"-f", "-o", "--out"}
_KEY_SETTINGS = ("encryptionsalt", "secretsprovider", "encryptedkey")


def _write(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _shadow(scratch: Path, folder: Path) -> Path:
    shadow = scratch / hashlib.sha256(bytes(folder)).hexdigest()[:12] / folder.name
    shadow.mkdir(parents=True, exist_ok=True)
    return shadow


def _settle_virtualenv(settings: dict[str, Any], folder: Path) -> None:
    """Keeps a virtualenv that exists. Without one, Pulumi uses the `python` on the PATH."""
    runtime = settings.get("runtime")
    options = runtime.get("options") or {} if isinstance(runtime, dict) else {}
    if (name := options.pop("virtualenv", None)) and (folder / name / "bin" / "python").exists():
        options["virtualenv"] = str(folder / name)


def shadow_project(scratch: Path, project: Path) -> Path:
    shadow = _shadow(scratch, project)
    settings = yaml.safe_load((project / "Pulumi.yaml").read_bytes())
    stacks = project / settings.pop("stackConfigDir", ".")
    settings.pop("backend", None)
    settings["main"] = str(project / settings.get("main", "."))
    _settle_virtualenv(settings, project)
    _write(shadow / "Pulumi.yaml", yaml.safe_dump(settings))
    for source in [*stacks.glob("Pulumi.*.yaml"), *stacks.glob("Pulumi.*.yml")]:
        _copy_stack(source, shadow / f"{source.stem}.yaml")
    return shadow


def _copy_stack(source: Path, copy: Path) -> None:
    """What `pulumi config set` wrote to the copy lasts until the user's file changes."""
    content, seen = source.read_bytes(), copy.with_name(f".{copy.name}.seen")
    if copy.exists() and seen.exists() and seen.read_bytes() == content:
        return
    lines = copy.read_text(encoding="utf-8", errors="replace").splitlines() if copy.exists() else []
    salt = "".join(f"{line}\n" for line in lines if line.startswith("encryptionsalt:"))
    try:
        _write(copy, without_secrets(content) + salt)
    except yaml.YAMLError:
        copy.write_bytes(content)  # Pulumi will say what is wrong with it
    seen.write_bytes(content)


def without_secrets(content: bytes) -> str:
    """The sandbox has not got the user's key. Working on nodes keeps each scalar as it was written."""
    root = yaml.compose(content, yaml.SafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return ""
    root.flow_style = False
    root.value = [(key, _unsealed(value, set())) for key, value in root.value if key.value not in _KEY_SETTINGS]
    return str(yaml.serialize(root, allow_unicode=True)) if root.value else ""


def _unsealed(node: yaml.Node, seen: set[int]) -> yaml.Node:
    if isinstance(node, yaml.MappingNode) and id(node) not in seen:
        seen.add(id(node))
        if [key.value for key, _ in node.value] == ["secure"]:
            return yaml.ScalarNode("tag:yaml.org,2002:str", "sandbox-placeholder")
        node.value = [(key, _unsealed(value, seen)) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode) and id(node) not in seen:
        seen.add(id(node))
        node.value = [_unsealed(item, seen) for item in node.value]
    return node


def shadow_policy_pack(scratch: Path, pack: Path) -> Path:
    manifest = pack / "PulumiPolicy.yaml"
    if not manifest.is_file():
        return pack
    settings = yaml.safe_load(manifest.read_bytes())
    if "virtualenv" not in str(settings.get("runtime")):
        return pack
    shadow = _shadow(scratch, pack)
    _settle_virtualenv(settings, pack)
    _write(shadow / manifest.name, yaml.safe_dump(settings))
    for entry in pack.iterdir():
        if not os.path.lexists(shadow / entry.name):
            (shadow / entry.name).symlink_to(entry)
    return shadow


def redirect(scratch: Path, cwd: Path, args: list[str]) -> list[str]:
    """The same command for the stand-in project. Paths among the arguments keep their meaning."""
    flags = _PATH_FLAGS | {"-C", "--cwd"} | (_IMPORT_PATH_FLAGS if "import" in args else set())
    words = [word for arg in args for word in (arg.split("=", 1) if arg.partition("=")[0] in flags else [arg])]
    for position, word in enumerate(words[:-1]):
        if word in ("-C", "--cwd"):
            return redirect(scratch, (cwd / words[position + 1]).resolve(), words[:position] + words[position + 2 :])
    project = next((folder for folder in (cwd, *cwd.parents) if (folder / "Pulumi.yaml").is_file()), None)
    if project is None:
        return ["--cwd", str(cwd), *words]
    for position, word in enumerate(words[:-1]):
        if word in flags:
            path = cwd / words[position + 1]
            words[position + 1] = str(shadow_policy_pack(scratch, path.resolve()) if word == "--policy-pack" else path)
    return ["--cwd", str(shadow_project(scratch, project)), *words]


if __name__ == "__main__":
    pulumi, scratch_folder, *arguments = sys.argv[1:]
    try:
        arguments = redirect(Path(scratch_folder), Path.cwd(), arguments)
    except (OSError, yaml.YAMLError, AttributeError, TypeError) as error:
        sys.exit(f"sandbox: cannot read this Pulumi project: {error}")
    os.execv(pulumi, [pulumi, *arguments])
