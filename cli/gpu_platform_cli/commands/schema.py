import json

import click

from gpu_platform.schema import stack_schema


@click.command()
def command() -> None:
    """Print the JSON Schema of a stack file.

    After an upgrade, save it as stacks/stack.schema.json, where editors look for it.
    """
    click.echo(json.dumps(stack_schema(), indent=2))
