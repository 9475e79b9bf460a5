"""gpu-platform recover: repair what an interrupted `pulumi up` left."""

from pathlib import Path
from typing import NoReturn

import click

from gpu_platform.core.text_files import read_text
from gpu_platform.core.tree import Values, as_text, dig
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform.live import LiveCluster
from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.formats.text import printable
from gpu_platform_cli.main import EXIT_FINDINGS
from gpu_platform_cli.options import stack_option
from gpu_platform_cli.readers.live import connected, observe
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.takeover.locks import read_locks
from gpu_platform_cli.takeover.obstacles import name_clashes
from gpu_platform_cli.takeover.pulumi import Pulumi
from gpu_platform_cli.takeover.recovery import Recovery, plan_recovery
from gpu_platform_cli.takeover.state import with_retries
from gpu_platform_cli.takeover.tracking import track


@click.command()
@stack_option()
@click.option("-y", "--yes", is_flag=True, help="Make the repairs. Without it they are only explained.")
@click.option("--force", is_flag=True, help="Remove the lock although its owner is not known to have ended.")
def command(stack_name: str, yes: bool, force: bool) -> None:
    """Repair the stack after a killed `pulumi up`.

    It never uninstalls a release. Exit status 1 means that repairs are still needed.
    """
    stack, pulumi, project = load_stack(stack_path(stack_name)), Pulumi(stack_name), _project_name()
    locks = read_locks(pulumi, project)
    if not force and (held := next((lock for lock in locks if lock.owner != "dead"), None)):
        if held.owner == "alive":
            _stop(f"The stack is locked by {held}, which is still running. Let it finish, or end it.")
        _stop(f"The stack is locked by {held}, which may still be running. If you know that it is not, add --force.")
    with connected(stack.spec.cluster.context) as cluster:
        seen, state = observe(cluster, stack.blueprint), pulumi.export()
        recovery = plan_recovery(stack.blueprint, seen, state, locks)
        if not recovery:
            click.echo(f"Nothing to repair. Next: pulumi up -s {stack_name}")
            return
        for found, repair in recovery.steps():
            click.echo(f"{printable(found)}\n  {click.style('repair:', bold=True)} {repair}")
        if clashes := list(name_clashes(stack.blueprint, seen, recovery.missing)):
            _stop("\n".join(map(str, clashes)))
        if not yes:
            _stop(f"To make these repairs: gpu-platform recover -s {stack_name} --yes")
        if read_locks(pulumi, project) != locks:
            _stop("An update began or ended meanwhile. Run this again.")
        _repair(recovery, state, pulumi, cluster)
    click.echo(f"Repaired. Next: pulumi up -s {stack_name}")


def _stop(why: str) -> NoReturn:
    click.echo(f"{why}\nNothing was changed.")
    raise SystemExit(EXIT_FINDINGS)


def _project_name() -> str:
    file = next(path for path in (Path("Pulumi.yaml"), Path("Pulumi.yml")) if path.is_file())
    return as_text(dig(parse_documents(read_text(file), str(file)), 0, "name"))


def _repair(recovery: Recovery, state: Values, pulumi: Pulumi, cluster: LiveCluster) -> None:
    """Helm's records change last, so that a second run still finds whatever an interrupted first one left undone."""
    if recovery.locks:
        pulumi.run("cancel", "--stack", pulumi.stack, "--yes")
    if recovery.pending or recovery.unfinished:
        pulumi.restore(with_retries(state, recovery.unfinished))
    if recovery.missing:
        track(pulumi, pulumi.export(), recovery.missing)
    # Both carry the version that was read, so they fail if Helm is alive after all and has moved on.
    for install in recovery.unfinished:
        cluster.request("PUT", _record_path(install), json=install.marked_failed())
    for install in recovery.never_finished:
        unchanged = {"resourceVersion": install.secret["metadata"]["resourceVersion"]}
        cluster.request("DELETE", _record_path(install), json={"preconditions": unchanged})


def _record_path(install: Install) -> str:
    return f"/api/v1/namespaces/{install.namespace}/secrets/{install.secret['metadata']['name']}"
