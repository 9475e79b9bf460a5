"""gpu-platform diff: a change in GPU terms, offline."""

from collections.abc import Collection, Sequence
from pathlib import Path

import click

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.source import Source, unusable
from gpu_platform.review.impact.model import NONE, Disruption
from gpu_platform.stack_file import stack_files
from gpu_platform_cli.formats.impact_words import listed
from gpu_platform_cli.formats.review import Note, Review
from gpu_platform_cli.formats.review_json import as_json
from gpu_platform_cli.formats.review_markdown import as_markdown
from gpu_platform_cli.formats.review_text import as_text
from gpu_platform_cli.main import EXIT_FINDINGS, EXIT_UNUSABLE
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.readers import git
from gpu_platform_cli.readers.files import read_paths
from gpu_platform_cli.readers.preview import Preview, read_preview
from gpu_platform_cli.readers.reviews import review_stack
from gpu_platform_cli.readers.stack_pairs import StackPair, changed_stacks, pair_of_paths, pairs_of_stacks

_FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}
_PATH = click.Path(readable=False)


@click.command()
@click.argument("paths", metavar="[OLD NEW]", nargs=-1, type=_PATH)
@click.option("--base", "ref", metavar="REF", help="Compare the working tree with where it left this git revision.")
@stack_option(required=False)
@click.option("--workloads", multiple=True, type=_PATH, help="Manifests: list those that fitted and no longer do.")
@click.option(
    "--preview", "preview_files", metavar="FILE", multiple=True, help="The events of a `pulumi preview`, one per stack."
)
@click.option(
    "--fail-on",
    type=click.Choice([str(level) for level in Disruption if level is not NONE]),
    help="Exit with 1 at this disruption or a worse one.",
)
@click.option("--format", "output", type=click.Choice(list(_FORMATS)), default="text", help="How to print it.")
@click.option("--list", "only_names", is_flag=True, help="With --base: only name the stacks to preview or deploy.")
def command(
    paths: tuple[str, ...],
    ref: str | None,
    stack_name: str | None,
    workloads: tuple[str, ...],
    preview_files: tuple[str, ...],
    fail_on: str | None,
    output: str,
    only_names: bool,
) -> None:
    """A change in GPU terms, offline: capacity before and after, and whose workloads stop.

    OLD and NEW are stack files, or folders that `render` wrote. With --base, every changed stack is compared.
    """
    if len(paths) != (2 if ref is None else 0) or (ref is None and (stack_name or only_names)):
        raise click.UsageError("give either OLD and NEW, or --base REF; -s and --list go with --base")
    chosen = [stack_name.rpartition("/")[2]] if stack_name else []
    if ref is not None and only_names:
        click.echo("".join(f"{name}\n" for name in _stacks_to_deploy(ref) if name in (chosen or [name])), nl=False)
        return
    previews = [read_preview(Path(file)) for file in preview_files]
    pairs, notes = ([pair_of_paths(*paths)], []) if ref is None else _since(ref, chosen, previews)
    by_stack = _previews_by_stack(previews, [pair.name for pair in pairs], () if ref is None else stack_files())
    jobs = _workloads(workloads)
    review = Review(tuple(review_stack(pair, jobs, by_stack.get(pair.name)) for pair in pairs), tuple(notes))
    click.echo(_FORMATS[output](review))
    raise SystemExit(_status(review, Disruption(fail_on) if fail_on else None))


def _status(review: Review, limit: Disruption | None) -> int:
    if unusable_stacks := [stack.name for stack in review.stacks if stack.unusable]:
        click.echo(f"not a valid stack file: {listed(unusable_stacks)}", err=True)
        return EXIT_UNUSABLE
    if limit and review.disruption >= limit:
        click.echo(f"the disruption is {review.disruption}, and --fail-on is {limit}", err=True)
        return EXIT_FINDINGS
    return EXIT_FINDINGS if review.failed else 0


def _stacks_to_deploy(ref: str) -> list[str]:
    """Those that still exist and have changed. A change to the library can change any of them."""
    now, base = stack_files(), git.find_base(ref)
    changed = now if git.library_changes(base) else changed_stacks(git.stacks_at(base), now)
    return [name for name in changed if name in now]


def _since(ref: str, chosen: list[str], previews: Sequence[Preview]) -> tuple[list[StackPair], list[Note]]:
    now, base = stack_files(), git.find_base(ref)
    before, notes = git.stacks_at(base), []
    previewed = {name for preview in previews if (name := _stack_of(preview, now))}
    names = chosen or sorted({*changed_stacks(before, now), *previewed})
    if files := git.library_changes(base):
        words = (
            "Both sides were evaluated by the installed library, so only the real `pulumi preview` shows the effect."
        )
        notes.append(Note("library", f"The library or its pin changes too ({listed(files, 3)}). {words}"))
    if not base.branch_point:
        words = "so this compares with its tip, and what others merged there shows reversed"
        notes.append(Note("no-branch-point", f"The clone is shallow or shares no history with {ref}, {words}."))
    return list(pairs_of_stacks(names, before, now)), notes


def _stack_of(preview: Preview, names: Collection[str]) -> str | None:
    """A preview that failed early names no stack, and is known by its file's name."""
    name = preview.stack or Path(preview.file).stem
    return name if name in names else None


def _previews_by_stack(previews: Sequence[Preview], names: list[str], project: Collection[str]) -> dict[str, Preview]:
    found = {}
    for preview in previews:
        alone = len(names) == 1 and preview.stack not in project
        name = _stack_of(preview, names) or (names[0] if alone else None)
        if name is None or name in found:
            message = f"is a second preview of {name}" if name else "is not the preview of a stack that is compared"
            raise unusable(Source(preview.file), message, "give one file for each stack, named <stack>.jsonl")
        found[name] = preview
    return found


def _workloads(paths: Sequence[str]) -> tuple[KubeObject, ...]:
    """With none to judge, "all still fit" would be said of a mistyped path."""
    objects = read_paths(paths).objects if paths else ()
    if paths and not objects:
        raise unusable(Source(paths[0]), "holds no manifests", "give files or folders of Kubernetes workloads")
    return objects
