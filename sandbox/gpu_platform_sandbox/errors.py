"""The sandbox's one error, and its one way of reporting progress."""

import sys


class SandboxError(Exception):
    """The sandbox cannot start or go on. The message names the cause and is meant for the user."""


def say(message: str) -> None:
    print(f"sandbox: {message}", file=sys.stderr, flush=True)
