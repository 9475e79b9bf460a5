from pathlib import Path

import click

from gpu_platform.profiles import PROFILES
from gpu_platform_cli.new_project import project_files
from gpu_platform_cli.output_folder import write_new_files


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--profile", type=click.Choice(list(PROFILES)), help="Write only this profile's stack.")
def command(folder: Path, profile: str | None) -> None:
    """Start a project: the program, stacks, the policy pack and the pull-request workflows.

    No file is overwritten. One that exists is kept as it is, and named.
    """
    files = project_files(profile)
    kept = write_new_files(folder, files)
    for name in files:
        click.echo(f"{'kept ' if name in kept else 'wrote'} {folder / name}")
    stack = profile or "dgx-spark"
    click.echo(
        f"\nNext, in {folder}: put your context and nodes into stacks/Pulumi.{stack}.yaml, and run"
        f"\n  gpu-platform check -s {stack}"
        f"\n  gpu-platform sandbox -s {stack} -- pulumi up --yes   # on simulated hardware"
        f"\n  pulumi stack init {stack} && pulumi up               # on your cluster",
        err=True,
    )
