"""Install everything ahead of time: python -m gpu_platform_sandbox.toolchain [--tests]"""

import click

from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.toolchain import TEST_PROGRAMS, program
from gpu_platform_sandbox.toolchain.provider import provider


@click.command()
@click.option("--tests", is_flag=True, help="Also install the programs that only the tests need.")
def main(tests: bool) -> None:
    """Install the sandbox's programs into the per-user cache."""
    try:
        provider(program("pulumi"))
        for name in TEST_PROGRAMS if tests else ():
            program(name)
    except SandboxError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
