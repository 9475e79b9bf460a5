import os
import platform

import click

from benchmarks import cluster, offline
from benchmarks.measure import NotMeasuredError

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (offline.start, offline.scale, offline.linter, cluster.preview, cluster.install, cluster.nodes)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    """Print the table of docs/performance.md, or only the rows of NAMES."""
    click.echo(
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n"
    )
    click.echo("| What | Against | At most | Measured | Holds |\n|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        try:
            for row in BENCHMARKS[name]():
                click.echo(row)
        except NotMeasuredError as reason:
            click.echo(f"| {name} | | | not measured: {reason} | |")


main()
