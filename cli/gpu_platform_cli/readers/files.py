"""Files into Blueprints: stack files, values files, manifests, node lists and cluster.yaml."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.source import Source, unusable
from gpu_platform_cli.readers.assembly import assemble
from gpu_platform_cli.readers.contents import Contents, sort_files
from gpu_platform_cli.readers.paths import InputFile, input_files
from gpu_platform_cli.readers.reading import Reading
from gpu_platform_cli.readers.values import ChartChoice


def read_inputs(
    paths: Iterable[str | Path], *, stack: Path | None = None, chart: ChartChoice | None = None
) -> list[Reading]:
    """One Reading for each stack among the paths, with the other files added to it, or one of the files alone.

    With `stack`, stack files that are only found in a folder are left out.
    """
    paths = list(paths)
    contents = sort_files(input_files([stack, *paths] if stack else paths), chart, other_stacks=stack is None)
    if contents.empty:
        raise contents.nothing_to_check(str(paths[0]) if paths else ".")
    return assemble(contents)


def read_paths(paths: Iterable[str | Path]) -> Blueprint:
    """Files and folders as one Blueprint, which is empty if they hold nothing of ours."""
    return _single(sort_files(input_files(paths), other_stacks=False))


def read_texts(files: Mapping[str, str]) -> Blueprint:
    """`files` maps each file's name to its text."""
    return _single(sort_files(InputFile(name, text) for name, text in files.items()))


def _single(contents: Contents) -> Blueprint:
    first, *others = assemble(contents)
    if others:
        raise unusable(Source(others[0].stack_file or ""), "is a second stack file", "give one stack at a time")
    return first.blueprint
