"""gpu-platform verify: what the stack promises against what the cluster shows."""

import json
import time
from collections.abc import Iterator

import click

from gpu_platform.core.rules import Finding, has_errors
from gpu_platform.desired import Stack
from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform.review.verdict import apply_waivers
from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.drift.leftovers import is_absent
from gpu_platform_cli.drift.smoke import smoke_test
from gpu_platform_cli.drift.verdict import findings_of
from gpu_platform_cli.formats.text import finding_lines, printable, summary_line
from gpu_platform_cli.main import EXIT_FINDINGS
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.readers.live import connected, observe, with_remains

_SMOKE_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 15


@click.command()
@stack_option()
@click.option("--wait", is_flag=True, help="Poll until there is no difference.")
@click.option("--smoke", is_flag=True, help="Run one test pod in each pool, and remove it.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    metavar="SECONDS",
    help=f"For --wait (default: the stack's wait.timeoutSeconds) and for the test pods (default: {_SMOKE_SECONDS}).",
)
@click.option("--smoke-namespace", metavar="NAME", help="Where the test pods run.")
@click.option("--smoke-image", metavar="IMAGE", help="Their image, in place of Ubuntu's.")
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", help="How to print it.")
def command(
    stack_name: str,
    wait: bool,
    smoke: bool,
    timeout: int | None,
    smoke_namespace: str | None,
    smoke_image: str | None,
    output: str,
) -> None:
    """Compare the running cluster with the stack.

    Exit status 1 means a difference, and 2 that the cluster could not be read.
    """
    stack = load_stack(stack_path(stack_name))
    patience = (timeout or stack.spec.wait.timeout_seconds) if wait else 0
    with connected(stack.spec.cluster.context) as cluster:
        both, found = _settled(stack, stack_name, cluster, patience)
        if smoke and not is_absent(both):
            found += smoke_test(both, cluster, smoke_namespace, smoke_image, timeout or _SMOKE_SECONDS, _progress)
    findings, waived = apply_waivers(found, stack.blueprint.waivers)
    if output == "json":
        click.echo(json.dumps({"findings": [one.as_json() for one in findings], "capacity": both.capacity()}, indent=2))
    else:
        click.echo("\n".join([*_capacity_lines(both), *finding_lines(findings), summary_line(findings, len(waived))]))
    raise SystemExit(EXIT_FINDINGS if has_errors(findings) else 0)


def _progress(line: str) -> None:
    click.echo(printable(line), err=True)


def _settled(stack: Stack, stack_name: str, cluster: LiveCluster, patience: int) -> tuple[Comparison, list[Finding]]:
    deadline, pause, reported = time.monotonic() + patience, 0.5, ""
    while True:
        try:
            both = Comparison(stack, stack_name, observe(cluster, stack.blueprint, pods=True))
            if is_absent(both):
                both = Comparison(stack, stack_name, with_remains(cluster, both.seen))
            findings = findings_of(both)
            errors = [one.message for one in apply_waivers(findings, stack.blueprint.waivers)[0] if has_errors([one])]
            if not errors or time.monotonic() >= deadline:
                return both, findings
        except ClusterError as error:
            # Installing the toolkit restarts the API server of k3s and RKE2. One that was never read is not waited for.
            if not reported or time.monotonic() >= deadline:
                raise
            errors = [str(error)]
        summary = f"waiting: {errors[0]}" + (f" (and {len(errors) - 1} more)" if len(errors) > 1 else "")
        if summary != reported:
            _progress(reported := summary)
        pause = min(pause * 1.3, _LONGEST_PAUSE_SECONDS)
        time.sleep(max(0, min(pause, deadline - time.monotonic())))


def _capacity_lines(both: Comparison) -> Iterator[str]:
    promised, width = both.promised.capacity(), max(map(len, both.stack.pools))
    yield "Capacity (observed of promised)"
    for pool, observed in both.capacity().items():
        wanted = promised.get(pool, {})
        amounts = [f"{observed.get(name, 0):,} of {wanted.get(name, 0):,} {name}" for name in {**wanted, **observed}]
        yield f"  {click.style(pool.ljust(width), bold=True)}  {', '.join(amounts) or '0 GPUs'}"
    yield ""
