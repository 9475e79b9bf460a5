"""The user's own `pulumi`, run on one stack of the project in the current folder."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from gpu_platform.core.tree import Values, as_list
from gpu_platform_cli.readers.live import Refusal


class Pulumi:
    def __init__(self, stack: str) -> None:
        self.stack = stack

    def attempt(self, *arguments: str, feed: str = "") -> subprocess.CompletedProcess[str]:
        command = ["pulumi", *arguments, "--non-interactive", "--color", "never"]
        env = {name: value for name, value in os.environ.items() if name != "PULUMI_ENABLE_STREAMING_JSON_PREVIEW"}
        try:
            return subprocess.run(command, input=feed, env=env, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise Refusal(f"`pulumi` cannot be run ({error.strerror}): install it, and put it on the PATH") from None

    def run(self, *arguments: str, feed: str = "") -> str:
        ended = self.attempt(*arguments, feed=feed)
        if ended.returncode:
            fix = f"\nCreate it: pulumi stack init {self.stack}" if "no stack named" in ended.stderr else ""
            raise Refusal(f"`pulumi {arguments[0]}` failed:\n{_errors(ended)}{fix}")
        return ended.stdout

    def json(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments))

    def export(self) -> Values:
        """Secrets stay encrypted in it."""
        state: Values = self.json("stack", "export", "--stack", self.stack)
        return state

    def restore(self, state: Values) -> None:
        """Pulumi checks the state's integrity, and drops its pending operations."""
        self.run("stack", "import", "--stack", self.stack, feed=json.dumps(state))

    def preview(self) -> list[Values]:
        """The steps of the next `up`, unchanged resources included."""
        return as_list(self.json("preview", "--stack", self.stack, "--json", "--show-sames").get("steps"))

    def import_resources(self, request: Values) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "import.json")
            file.write_text(json.dumps(request))
            flags = ("--yes", "--skip-preview", "--protect=false", "--generate-code=false")
            self.run("import", "--stack", self.stack, "--file", str(file), *flags)


def _errors(ended: subprocess.CompletedProcess[str]) -> str:
    try:
        diagnostics = as_list(json.loads(ended.stdout).get("diagnostics"))
    except ValueError:
        diagnostics = [{"severity": "error", "message": line} for line in ended.stdout.splitlines() if "error" in line]
    said = [str(one.get("message")).strip() for one in diagnostics if one.get("severity") == "error"]
    return "\n".join([*said, ended.stderr.strip()]).strip()
