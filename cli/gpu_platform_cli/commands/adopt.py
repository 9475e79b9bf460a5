"""gpu-platform adopt: take running releases and objects into the stack's state."""

import sys

import click

from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.formats.impact_text import impact_lines
from gpu_platform_cli.main import EXIT_FINDINGS
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.readers.live import connected, observe
from gpu_platform_cli.takeover.obstacles import obstacles
from gpu_platform_cli.takeover.outlook import dropped_secrets, next_up
from gpu_platform_cli.takeover.pulumi import Pulumi
from gpu_platform_cli.takeover.state import pending_operations, untracked
from gpu_platform_cli.takeover.tracking import track


@click.command()
@stack_option()
@click.option("--dry-run", is_flag=True, help="Only show what would be adopted, and what the next `up` would change.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask at a terminal.")
def command(stack_name: str, dry_run: bool, yes: bool) -> None:
    """Take over what is already installed, with no reinstall.

    It changes Pulumi's state and never the cluster. Exit status 1 means that something is in the way.
    """
    stack, pulumi = load_stack(stack_path(stack_name)), Pulumi(stack_name)
    with connected(stack.spec.cluster.context) as cluster:
        seen = observe(cluster, stack.blueprint)
    state = pulumi.export()
    missing = untracked(stack.blueprint, seen, state)
    refusals = [str(one) for one in obstacles(stack, stack_name, seen, missing)]
    if pending_operations(state):
        refusals.append(f"An update is running, or was interrupted: see `gpu-platform recover -s {stack_name}`")
    if refusals:
        click.echo("\n".join([*refusals, "Nothing was changed."]))
        raise SystemExit(EXIT_FINDINGS)

    click.echo("\n".join(["The next `pulumi up`", *impact_lines(next_up(stack, seen)), ""]))
    for warning in dropped_secrets(stack, seen):
        click.secho(warning, fg="yellow")
    if not missing:
        click.echo("Nothing to adopt: the state has all that the stack and the cluster have in common.")
        return
    click.echo("\n".join(["To adopt", *(f"  {title}" for title in missing.titles)]))
    if dry_run:
        return
    if not yes and sys.stdin.isatty():
        click.confirm("Add these to the stack's state?", abort=True, err=True)
    track(pulumi, state, missing)
    click.echo(f"Adopted. The cluster is as it was. Next: pulumi up -s {stack_name}")
