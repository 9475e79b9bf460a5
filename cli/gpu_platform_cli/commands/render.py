from pathlib import Path

import click

from gpu_platform.core.rules import Severity
from gpu_platform.review.verdict import judge
from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.formats.text import finding_lines
from gpu_platform_cli.main import EXIT_FINDINGS
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.output_folder import write_folder
from gpu_platform_cli.rendering.argocd import argocd_files
from gpu_platform_cli.rendering.flux import flux_files
from gpu_platform_cli.rendering.helmfile import helmfile_files
from gpu_platform_cli.rendering.plain import companion_files, plain_files

_FORMS = {"plain": plain_files, "argocd": argocd_files, "flux": flux_files, "helmfile": helmfile_files}


@click.command()
@stack_option()
@click.option("--out", "folder", required=True, type=click.Path(path_type=Path), metavar="DIR", help="Where to write.")
@click.option("--as", "form", type=click.Choice(list(_FORMS)), default="plain", help="The tool that applies them.")
def command(stack_name: str, folder: Path, form: str) -> None:
    """Write a stack as files: chart values, manifests, nodes and host files.

    A stack with an error finding is not written. Only files of an earlier render are replaced or removed.
    """
    stack = load_stack(stack_path(stack_name))
    verdict = judge(stack.blueprint)
    for line in finding_lines([found for found in verdict.findings if found.severity is not Severity.NOTE]):
        click.echo(line, err=True)
    if verdict.failed:
        raise SystemExit(EXIT_FINDINGS)
    files = _FORMS[form](stack, folder) | companion_files(stack)
    write_folder(folder, files)
    click.echo("\n".join(str(folder / name) for name in files))
