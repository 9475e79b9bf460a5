import json
from pathlib import Path

import click

from gpu_platform.review.verdict import judge
from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.formats.text import verdict_lines
from gpu_platform_cli.main import EXIT_FINDINGS
from gpu_platform_cli.options import stack_option


@click.command()
@stack_option(required=False)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", help="How to print it.")
def command(stack_name: str | None, path: Path | None, output: str) -> None:
    """Findings and capacity, offline."""
    verdict = judge(load_stack(path or stack_path(stack_name or "")).blueprint)
    if output == "json":
        findings = [finding.as_json() for finding in verdict.findings]
        click.echo(json.dumps({"findings": findings, "capacity": verdict.forecast.capacity()}, indent=2))
    else:
        click.echo("\n".join(verdict_lines(verdict, by_pool=True)))
    raise SystemExit(EXIT_FINDINGS if verdict.failed else 0)
