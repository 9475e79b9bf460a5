"""The sandbox as its users see it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from gpu_platform_sandbox import environment, stand_ins
from gpu_platform_sandbox.data import version_of
from gpu_platform_sandbox.errors import SandboxError, say
from gpu_platform_sandbox.hardware.machines import Site
from gpu_platform_sandbox.hardware.stack_file import read_site, stack_path
from gpu_platform_sandbox.metrics.samples import Injection
from gpu_platform_sandbox.metrics.target import Target
from gpu_platform_sandbox.remote import Remote
from gpu_platform_sandbox.strays import kill_strays
from gpu_platform_sandbox.toolchain import KUBERNETES
from gpu_platform_sandbox.toolchain.provider import BUILT_VERSION, is_built, sdk_version

_POLL_SECONDS = 0.2


class Sandbox:
    """A local cluster with the hardware of one stack, for the length of a `with` block.

    `group_labels` gives the labels that an administrator would set on each autoscaled pool's node group.
    """

    env: dict[str, str]
    kubeconfig: Path
    stand_ins: bool

    def __init__(
        self, project: Path, stack: str, group_labels: Callable[[], Mapping[str, Mapping[str, str]]] | None = None
    ) -> None:
        self.project, self.stack = Path(project).resolve(), stack
        self._stack_file = stack_path(self.project, stack)
        self._ask_group_labels = group_labels or dict
        self._group_labels: dict[str, dict[str, str]] = {}
        self._injections: list[Injection] = []
        self._followed = b""
        self._following = threading.Lock()

    def __enter__(self) -> Self:
        self._followed = self._stack_file.read_bytes()
        site = read_site(self._stack_file)
        with ThreadPoolExecutor(1) as background, ExitStack() as cleanup:
            self._root = root = Path(tempfile.mkdtemp(prefix="gpu-platform-sandbox-")).resolve()
            cleanup.callback(shutil.rmtree, root, ignore_errors=True)
            cleanup.callback(kill_strays, root, os.getsid(0))
            self.env = environment.prepare(root, self.stack)
            self.kubeconfig = Path(self.env["KUBECONFIG"])
            self._remote = Remote(root, site.context)
            cleanup.callback(self._remote.close)
            created = background.submit(self.run, "pulumi", "stack", "init", self.stack, "--non-interactive")
            self._remote.call("start", site, self._read_group_labels())
            self._choose_charts(site)
            created.result()
            _announce(site)
            stopped = threading.Event()
            threading.Thread(target=self._watch_stack_file, args=(stopped,), daemon=True).start()
            cleanup.callback(stopped.set)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def run(
        self, *argv: str | Path, check: bool = True, input: str | None = None, timeout: float | None = 600
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command in the project's folder and captures what it prints."""
        self._follow_edits()
        words, pipe = [str(word) for word in argv], subprocess.PIPE
        with subprocess.Popen(
            words, cwd=self.project, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe, text=True, process_group=0
        ) as process:
            try:
                out, err = process.communicate(input, timeout)
            except subprocess.TimeoutExpired as late:
                printed = b"".join(filter(None, [late.stdout, late.stderr])).decode(errors="replace")
                raise SandboxError(f"`{shlex.join(words)}` did not end in {timeout} s:\n{printed}") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if check and process.returncode:
            raise SandboxError(f"`{shlex.join(words)}` exited with {process.returncode}:\n{out}{err}")
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def kubectl_json(self, *args: str) -> Any:
        return json.loads(self.run("kubectl", *args, "-o", "json").stdout)

    def stop_api_server(self) -> None:
        self._remote.call("stop_api_server")

    def start_api_server(self) -> None:
        self._remote.call("start_api_server")

    def metrics_targets(self) -> list[Target]:
        """Where Prometheus can scrape the simulated exporters that run now."""
        targets: list[Target] = self._remote.call("metrics_targets")
        return targets

    def set_metric(self, name: str, value: float | None, node: str | None = None, **labels: str) -> None:
        """Overrides series that are served already, or hides them when `value` is None.

        A label that a series has selects it, and one that it lacks is added to it.
        """
        self._injections.append(Injection(name, value, node, labels))
        self._remote.call("inject", self._injections)

    def reset_metrics(self) -> None:
        self._injections.clear()
        self._remote.call("inject", self._injections)

    def join_nodes(self) -> None:
        """Adds the named nodes that the stack file has gained. Nothing else does, so that a misspelt name fails."""
        self._follow_edits(named=True)

    def _choose_charts(self, site: Site) -> None:
        self.stand_ins = not self.env.get("GPU_PLATFORM_CHARTS") and not stand_ins.upstream_is_reachable()
        if self.stand_ins:
            stand_ins.write_all(self._root / "charts", site.chart_versions)
            self.env["GPU_PLATFORM_CHARTS"] = str(self._root / "charts")
            say("upstream charts are out of reach, so small stand-in charts take their place")

    def _read_group_labels(self) -> dict[str, dict[str, str]]:
        # A file that does not load, perhaps in the middle of an edit, leaves the groups as they were.
        with suppress(Exception):
            self._group_labels = {pool: dict(labels) for pool, labels in self._ask_group_labels().items()}
        return self._group_labels

    def _watch_stack_file(self, stopped: threading.Event) -> None:
        while not stopped.wait(_POLL_SECONDS):
            self._follow_edits()

    def _follow_edits(self, named: bool = False) -> None:
        with self._following, suppress(*(() if named else (SandboxError, OSError))):
            content = self._stack_file.read_bytes()
            if named or content != self._followed:
                site = read_site(self._stack_file)
                if self.stand_ins:
                    stand_ins.write_versions(self._root / "charts", site.chart_versions)
                self._remote.call("update", site, self._read_group_labels(), named)
                self._followed = content


def _announce(site: Site) -> None:
    gpus, nodes = sum(machine.gpus for machine in site.machines), len(site.machines)
    say(f"Kubernetes {KUBERNETES} is up as context {site.context!r}; simulated nodes: {nodes}, GPUs: {gpus}")
    if is_built():
        say(f"Pulumi's Kubernetes provider is {BUILT_VERSION}, built from source, in place of {sdk_version()}")
    if version_of(site.kubernetes)[:2] != version_of(KUBERNETES)[:2]:
        say(f"the stack declares Kubernetes {site.kubernetes}, but the sandbox is always {KUBERNETES}")
