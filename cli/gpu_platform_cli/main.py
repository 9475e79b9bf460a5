"""The entry point. A command is imported only when it runs, which keeps `check` quick to start."""

import atexit
import gc
import pkgutil
from importlib import import_module
from typing import Any

import click

from gpu_platform.core.source import InputError
from gpu_platform_cli import commands

EXIT_FINDINGS = 1
EXIT_UNUSABLE = 2

atexit.register(gc.freeze)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(ctx):
            return None
        # Imports make objects that live until exit, so collecting among them, now or then, is wasted time.
        gc.disable()
        command: click.Command = import_module(f"{commands.__name__}.{name}").command
        gc.enable()
        command.name = name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
            ctx.exit(EXIT_UNUSABLE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="pulumi-gpu-platform", prog_name="gpu-platform")
def main() -> None:
    """GPUs on Kubernetes, checked before anything is applied.

    Exit status: 0 fine (warnings allowed), 1 an error finding, 2 unusable input.
    """
