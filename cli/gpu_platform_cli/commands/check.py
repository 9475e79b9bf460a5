"""gpu-platform check: findings and capacity, offline."""

import gc
from pathlib import Path

import click

from gpu_platform.core.rules import Finding, has_errors
from gpu_platform.core.source import InputError, suggest
from gpu_platform.core.versions import CHARTS, parse_version
from gpu_platform_cli.formats import machine, text
from gpu_platform_cli.formats.report import Report
from gpu_platform_cli.main import EXIT_FINDINGS, EXIT_UNUSABLE
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.readers.files import read_inputs
from gpu_platform_cli.readers.values import ChartChoice

_FORMATS = {"text": text.as_text, "json": machine.as_json, "sarif": machine.as_sarif, "github": machine.as_annotations}


def _chart_choice(ctx: click.Context, parameter: click.Parameter, typed: str | None) -> ChartChoice | None:
    if typed is None:
        return None
    name, _, version = typed.rpartition("/")[2].partition("@")
    if name not in CHARTS:
        raise click.BadParameter(f"{name!r} is not a chart that can be checked; {suggest(name, CHARTS)}")
    if version and len(parse_version(version)) < 2:
        raise click.BadParameter(f"{version!r} is not a version; write it like {CHARTS[name].default_version()}")
    return ChartChoice(name, version or None)


@click.command()
@stack_option(required=False)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--chart",
    metavar="NAME[@VERSION]",
    callback=_chart_choice,
    help="The chart of values files whose names do not say. Several are merged in order, as by `helm -f`.",
)
@click.option("--format", "output", type=click.Choice(list(_FORMATS)), default="text", help="How to print it.")
def command(stack_name: str | None, paths: tuple[str, ...], chart: ChartChoice | None, output: str) -> None:
    """Findings and capacity, offline.

    A PATH is a stack file, a Helm values file, manifests, a node list, a folder of them, or - for standard input.
    Together they describe one cluster. With neither a stack nor a PATH, every stack of the project is checked.
    """
    # The input is a great many small objects with no cycles, and searching them for garbage takes a sixth of the run.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    try:
        report = _check(stack_name, paths, chart)
    except InputError as error:
        if output == "text":
            raise
        report = Report({}, [Finding.of_mistake(mistake) for mistake in error.mistakes])
    click.echo(_FORMATS[output](report))
    raise SystemExit(EXIT_UNUSABLE if report.mistakes else EXIT_FINDINGS if has_errors(report.findings) else 0)


def _check(stack_name: str | None, paths: tuple[str | Path, ...], chart: ChartChoice | None) -> Report:
    stack = None
    if stack_name is not None or not paths:
        from gpu_platform.stack_file import stack_files, stack_path  # It brings pydantic, which files do not need.

        if stack_name is None:
            paths = tuple(stack_files().values())
        else:
            stack = stack_path(stack_name)
    readings = read_inputs(paths, stack=stack, chart=chart)
    readings = [one if one.stack_file else one.with_node_list_note() for one in readings]
    names = [one.stack_file and Path(one.stack_file).stem.removeprefix("Pulumi.") for one in readings]
    if len(set(names)) < len(names):
        names = [one.stack_file for one in readings]
    return Report({name: reading.verdict() for name, reading in zip(names, readings, strict=True)})
