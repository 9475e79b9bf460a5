"""The old and the new side of each stack that is compared."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.source import InputError, Mistake, Source, suggest, unusable
from gpu_platform.core.text_files import decode, read_text
from gpu_platform.stack_file import load_stack, parse_stack
from gpu_platform_cli.readers.files import read_paths
from gpu_platform_cli.readers.git import StoredFile

Side = Blueprint | InputError | None  # None where the stack does not exist.


class StackPair(NamedTuple):
    name: str
    old: Side
    new: Side


def pair_of_paths(old: str, new: str) -> StackPair:
    sides = []
    mistakes: list[Mistake] = []
    for path in (old, new):
        try:
            sides.append(_platform_in(path))
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
    return StackPair(Path(new).stem.removeprefix("Pulumi."), *sides)


def _platform_in(path: str) -> Blueprint:
    """An empty side would read as "everything is removed", or as "nothing changes"."""
    plan = read_paths([path])
    if not (plan.releases or plan.objects or plan.nodes):
        fix = "give a stack file, or a folder that `gpu-platform render` wrote"
        raise unusable(Source(path), "holds nothing to compare", fix)
    return plan


def changed_stacks(before: Mapping[str, StoredFile], after: Mapping[str, Path]) -> list[str]:
    return [name for name in sorted({*before, *after}) if not _same(before.get(name), after.get(name))]


def _same(stored: StoredFile | None, path: Path | None) -> bool:
    """As text, since git may store other line endings than it checks out."""
    try:
        return bool(stored and path and decode(stored.content, stored.name) == read_text(path))
    except InputError:
        return False


def pairs_of_stacks(
    names: Collection[str], before: Mapping[str, StoredFile], after: Mapping[str, Path]
) -> Iterator[StackPair]:
    for name in names:
        if name not in before and name not in after:
            message = f"the project has no stack file for {name!r}, now or at the base"
            raise unusable(Source("Pulumi.yaml"), message, suggest(name, {**before, **after}))
        yield StackPair(name, _load(before.get(name)), _load(after.get(name)))


def _load(file: StoredFile | Path | None) -> Side:
    try:
        if isinstance(file, StoredFile):
            return parse_stack(decode(file.content, file.name), file.name).blueprint
        return load_stack(file).blueprint if file else None
    except InputError as error:
        return error
