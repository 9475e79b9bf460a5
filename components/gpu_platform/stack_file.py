"""Reading a stack file into a planned Stack, with every mistake in it reported at once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gpu_platform.core.catalogue import find_card
from gpu_platform.core.mig import layout_fault
from gpu_platform.core.source import InputError, KeyPath, Locate, Mistake, Source, closest, dotted, suggest, unusable
from gpu_platform.core.text_files import read_text
from gpu_platform.core.tree import YamlMap, as_int, as_list, as_map, as_text, dig, leaves, line_of
from gpu_platform.core.yaml_io import PULUMI_WORDS, parse_documents
from gpu_platform.desired import Stack, plan_stack
from gpu_platform.spec import PlatformSpec
from gpu_platform.spec_errors import explain_errors

SPEC_KEY = "gpu-platform:spec"


def stack_files(project: Path = Path()) -> dict[str, Path]:
    """The project's stack files, by stack name."""
    project_file = next((path for path in (project / "Pulumi.yaml", project / "Pulumi.yml") if path.is_file()), None)
    if project_file is None:
        raise unusable(Source(str(project)), "holds no Pulumi.yaml", "run this in the project's folder, or give a path")
    settings = parse_documents(read_text(project_file), str(project_file))
    folder = project / as_text(dig(settings, 0, "stackConfigDir"))
    paths = sorted([*folder.glob("Pulumi.*.yml"), *folder.glob("Pulumi.*.yaml")], reverse=True)
    return dict(sorted({path.stem.removeprefix("Pulumi."): path for path in paths}.items()))


def stack_path(name: str, project: Path = Path()) -> Path:
    files, short = stack_files(project), name.rpartition("/")[2]
    if short not in files:
        fix = suggest(short, files) if files else "write one, or start a project with `gpu-platform init`"
        raise unusable(Source(str(project / "Pulumi.yaml")), f"the project has no stack file for {name!r}", fix)
    return files[short]


def load_stack(path: Path) -> Stack:
    return parse_stack(read_text(path), str(path))


def parse_stack(text: str, file: str) -> Stack:
    written, duplicates = written_spec(text, file)
    return stack_from_config(written, written, duplicates)


def written_spec(text: str, file: str) -> tuple[YamlMap, list[Mistake]]:
    """The spec as it stands in a stack file, and any keys that the file repeats."""
    duplicates: list[Mistake] = []
    documents = parse_documents(text, file, words=PULUMI_WORDS, duplicates=duplicates)
    if len(documents) > 1:
        at = line_of(documents[1], ())[0] or Source(file, 1)
        raise unusable(at, "holds a second YAML document, which Pulumi ignores", "remove the `---` above it")
    config = as_map(dig(documents, 0, "config"))
    # Pulumi puts the project's name before a key that has none.
    key = next((key for key in (SPEC_KEY, "spec") if key in config), closest(SPEC_KEY, config))
    at = line_of(dig(documents, 0), ("config", key or ""))[0] or Source(file, 1)
    if key not in (SPEC_KEY, "spec") or not isinstance(spec := config[key], YamlMap):
        fix = f"did you mean {SPEC_KEY!r}?" if key not in (None, SPEC_KEY) else "indent the spec below those two keys"
        raise InputError(*duplicates, Mistake(at, f"has no map under `config:` and `{SPEC_KEY}:`", fix))
    spec.line = at.line or spec.line
    return spec, duplicates


def stack_from_config(config: Any, written: Any = None, earlier: Sequence[Mistake] = ()) -> Stack:
    """Validate and plan a spec. `written` is the same spec with its lines, when it came from a file."""

    def locate(path: KeyPath) -> Source:
        return line_of(written, path)[0] or Source(dotted(("spec", *path)))

    mistakes = [*earlier, *_nodes_listed_twice(config, locate), *_secrets(written or config, locate)]
    try:
        spec = PlatformSpec.model_validate(config, by_alias=True, by_name=False)
        if not mistakes:
            return plan_stack(spec, written)
    except ValidationError as error:
        mistakes += explain_errors(error, PlatformSpec, config, locate)
    # Rules cannot run on a spec of the wrong shape, and a layout should not take a second run to be refused.
    mistakes += _impossible_layouts(config, locate)
    raise InputError(*sorted(mistakes, key=lambda mistake: mistake.at.line or 0))


def _nodes_listed_twice(config: Any, locate: Locate) -> Iterator[Mistake]:
    homes: dict[str, str] = {}
    for name, pool in as_map(dig(config, "pools")).items():
        for index, node in enumerate(map(as_text, as_list(dig(pool, "nodes")))):
            if node and node in homes:
                where = f"twice in pool {name}" if homes[node] == name else f"in two pools, {homes[node]} and {name}"
                at = locate(("pools", name, "nodes", index))
                yield Mistake(at, f"the node {node} is {where}", "list each node once: it is shared in one way only")
            homes.setdefault(node, name)


def _secrets(config: Any, locate: Locate) -> Iterator[Mistake]:
    for path, value in leaves(config):
        if path[-1:] == ("secure",) and isinstance(value, str):
            message = f"{dotted(path[:-1])} is a Pulumi secret, which would be stored in the state as plain text"
            yield Mistake(locate(path), message, "keep it in a Kubernetes Secret, and name that Secret here")


def _impossible_layouts(config: Any, locate: Locate) -> Iterator[Mistake]:
    for name, pool in as_map(dig(config, "pools")).items():
        card = find_card(as_text(dig(pool, "gpu")))
        layout = {profile: as_int(count) or 0 for profile, count in as_map(dig(pool, "sharing", "profiles")).items()}
        if card and card.mig is not None and layout and (fault := layout_fault(card.name, card.mig, layout)):
            yield Mistake(locate(("pools", name, "sharing", "profiles")), f"pools.{name}.sharing: {fault[0]}", fault[1])
