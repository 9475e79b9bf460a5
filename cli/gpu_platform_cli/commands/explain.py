"""gpu-platform explain: a rule's reason and fix."""

import textwrap

import click

from gpu_platform.core.source import suggest
from gpu_platform.review.rulebook import REFERENCE

_RULES = {rule.id: rule for rule in REFERENCE}


def _rule_ids(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return sorted(rule_id for rule_id in _RULES if rule_id.startswith(typed))


@click.command()
@click.argument("rule_id", metavar="[RULE]", required=False, shell_complete=_rule_ids)
def command(rule_id: str | None) -> None:
    """A rule's reason and fix. With no RULE, the list of rules."""
    if rule_id is None:
        click.echo("\n".join(f"{_RULES[name].severity:8} {name}" for name in sorted(_RULES)))
        return
    rule = _RULES.get(rule_id.strip("[]").lower())  # A finding prints the id in brackets, and it gets pasted so.
    if rule is None:
        raise click.BadParameter(f"{rule_id!r} is not a rule; {suggest(rule_id, sorted(_RULES))}", param_hint="RULE")
    paragraphs = (f"{click.style(rule.id, bold=True)} ({rule.severity})", rule.reason, f"Fix: {rule.fix}")
    click.echo("\n\n".join(textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs))
