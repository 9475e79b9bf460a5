"""Putting running releases and objects into the state, or leaving the state as it was."""

import click

from gpu_platform.core.tree import Values
from gpu_platform_cli.readers.live import Refusal
from gpu_platform_cli.takeover import state as states
from gpu_platform_cli.takeover.pulumi import Pulumi
from gpu_platform_cli.takeover.state import Untracked


def track(pulumi: Pulumi, state: Values, missing: Untracked) -> None:
    """URNs, parents and the provider come from a preview, so this follows whatever program the project has."""
    click.echo("Asking the program for the resources' names", err=True)
    steps = pulumi.preview()
    goals = states.goals_of(missing, steps)
    if unmatched := [one.title for one in missing.everything if one not in goals]:
        raise Refusal(f"the program would not create {', '.join(unmatched)}, although the stack file plans it")
    if states.resources(pulumi.export()) != states.resources(state):
        raise Refusal("the stack was updated meanwhile: run this again")
    pulumi.restore(states.with_releases(state, goals, steps))
    if missing.objects:
        try:
            pulumi.import_resources(states.import_request(goals))
            _refuse_replacements(states.replaced(goals, pulumi.preview()))
        except (Refusal, KeyboardInterrupt):
            pulumi.restore(state)
            raise


def _refuse_replacements(replaced: dict[str, list[str]]) -> None:
    """Only the provider knows which fields of an object cannot change."""
    if replaced:
        lines = [f"  {title}: {', '.join(fields) or 'an immutable field'}" for title, fields in replaced.items()]
        raise Refusal(
            "the next `up` would delete and recreate these, because a field that cannot change differs:\n"
            + "\n".join(lines)
            + "\nMake the stack file match, or delete them yourself at a quiet time. The state is as it was."
        )
