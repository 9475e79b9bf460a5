"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

from gpu_platform.core.source import InputError

Command = TypeVar("Command", bound=Callable[..., object])


def _stack_names(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from gpu_platform.stack_file import stack_files

    try:
        return [name for name in stack_files() if name.startswith(typed)]
    except InputError:
        return []


def stack_option(*, required: bool = True) -> Callable[[Command], Command]:
    return click.option(
        "-s",
        "--stack",
        "stack_name",
        metavar="STACK",
        required=required,
        shell_complete=_stack_names,
        help="A stack of the project in the current folder.",
    )
