"""gpu-platform sandbox: run a command beside a local cluster that has a stack's hardware."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click

import gpu_platform
from gpu_platform_sandbox import Sandbox, SandboxError
from gpu_platform_sandbox.errors import say
from gpu_platform_sandbox.hardware.stack_file import stack_path


@click.command("sandbox", context_settings={"allow_interspersed_args": False})
@click.option("-s", "--stack", required=True, help="The stack whose hardware is simulated.")
@click.argument("argv", metavar="[-- CMD...]", nargs=-1, type=click.UNPROCESSED)
def command(stack: str, argv: tuple[str, ...]) -> None:
    """Run CMD (default: a shell) with a local cluster that has the stack's hardware.

    The control plane and Pulumi are real; the nodes and their GPUs are simulated. Your kubeconfig, Pulumi state and
    stack files are not touched. The exit status is CMD's.
    """
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # A script's background job starts with SIGINT ignored, and would pass that on to CMD.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        path = stack_path(Path.cwd(), stack)
        gpu_platform.load_stack(path)  # so that a mistake is named with its line, before anything starts
        with Sandbox(Path.cwd(), stack, lambda: gpu_platform.group_labels(gpu_platform.load_stack(path))) as box:
            if not argv:
                say("try `pulumi up` and `kubectl get nodes`; `exit` removes the cluster")
            status = _run(argv or (os.environ.get("SHELL", "sh"),), box.env)
    except SandboxError as error:
        say(str(error))
        status = 2
    sys.exit(status)


def _run(argv: tuple[str, ...], env: dict[str, str]) -> int:
    try:
        process = subprocess.Popen(argv, env=env)
    except OSError as error:
        say(f"cannot run {argv[0]}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126
    try:
        while process.returncode is None:
            try:
                process.wait()
            except KeyboardInterrupt:
                _pass_on_interrupt(process)
    finally:
        process.kill()
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _pass_on_interrupt(process: subprocess.Popen[bytes]) -> None:
    """A terminal sends Ctrl-C to CMD as well, and Pulumi takes a second one as an order to stop at once."""
    with suppress(OSError), Path("/dev/tty").open() as terminal:
        if os.tcgetpgrp(terminal.fileno()) == os.getpgrp():
            return
    process.send_signal(signal.SIGINT)
