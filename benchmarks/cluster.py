"""Pulumi in the sandbox: a real control plane, with simulated nodes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.measure import NotMeasuredError, Row, medians, scratch_project, seconds_of
from gpu_platform import group_labels, load_stack
from gpu_platform.core.chart_source import CHARTS_VARIABLE, chart_source
from gpu_platform.core.yaml_io import dump, dump_documents
from gpu_platform.stack_file import SPEC_KEY, stack_path
from gpu_platform_sandbox import Sandbox

STACK = "generic-nvidia"
_UP = ("pulumi", "up", "--yes", "--skip-preview", "--non-interactive")
_LONG_ENOUGH_SECONDS = 1800


@contextmanager
def _sandbox(project: Path, stack: str) -> Iterator[Sandbox]:
    with Sandbox(project, stack, lambda: group_labels(load_stack(stack_path(stack, project)))) as box:
        yield box


def preview() -> Iterator[Row]:
    with scratch_project() as project, _sandbox(project, STACK) as box:
        box.run(*_UP)
        (project / "state.json").write_text(box.run("pulumi", "stack", "export", "--show-secrets").stdout)
        program, file = project / "__main__.py", stack_path(STACK, project)
        (project / "edited.yaml").write_text(file.read_text().replace("replicas: 4", "replicas: 8"))

        def preview_of(source: str) -> None:
            program.write_text(source)
            box.run("pulumi", "preview", "--non-interactive")

        ours, bare, diff = medians(
            partial(preview_of, program.read_text()),
            partial(preview_of, Path(__file__).with_name("bare_program.py").read_text()),
            partial(box.run, "gpu-platform", "diff", str(file), "edited.yaml"),
            rounds=7,
        )
    yield Row(f"`pulumi preview` of `{STACK}`", "a bare Pulumi program with the same resources", ours, bare, 1.1)
    yield Row(f"`diff` of `{STACK}`", "`pulumi preview` of it", diff, ours, 0.25)


def install() -> Iterator[Row]:
    if not os.environ.get(CHARTS_VARIABLE):
        raise NotMeasuredError(f"it needs the real charts in {CHARTS_VARIABLE}")
    with scratch_project() as project:
        with _sandbox(project, STACK) as box:
            seconds = seconds_of(partial(box.run, *_UP))
        with _sandbox(project, STACK) as box:
            by_chart = _install_with_helm(box, project)
    slowest = max(by_chart, key=by_chart.__getitem__)
    yield Row(
        f"`pulumi up` of `{STACK}`, real charts",
        "its releases by `helm install --wait`, one after another",
        seconds,
        sum(by_chart.values()),
        0.7,
        f"; the slowest chart alone, {slowest}, takes {by_chart[slowest]:.3g} s",
    )


def _install_with_helm(box: Sandbox, project: Path) -> dict[str, float]:
    """Only Helm is timed. What the releases need first is applied beforehand, and nothing waits for GPUs."""
    plan = load_stack(stack_path(STACK, project)).blueprint
    needed = [found.body for kind in ("Namespace", "ConfigMap", "Secret") for found in plan.objects_of(kind)]
    box.run("kubectl", "apply", "--server-side", "-f", "-", input=dump_documents(needed))
    return {
        release.chart: seconds_of(
            partial(
                box.run,
                *("helm", "install", str(release.name), chart_source(release).chart, "--wait"),
                *("--namespace", str(release.namespace), "--values", "-"),
                input=dump(release.values),
            )
        )
        for release in plan.releases
    }


def nodes() -> Iterator[Row]:
    yield Row("`up`, then `verify`, on 500 named nodes", "50 nodes", _up_and_verify(500), _up_and_verify(50), 10)


def _up_and_verify(count: int) -> float:
    pool = {
        "gpu": "L4",
        "nodes": [f"gpu-{n}" for n in range(count)],
        "sharing": {"mode": "time-slicing", "replicas": 4},
    }
    spec = {"profile": "generic-nvidia", "cluster": {"context": "big", "kubernetes": "1.34"}, "pools": {"big": pool}}
    with scratch_project() as project:
        (project / "stacks/Pulumi.big.yaml").write_text(dump({"config": {SPEC_KEY: spec}}))
        with _sandbox(project, "big") as box:
            commands = (_UP, ("gpu-platform", "verify", "-s", "big", "--wait"))
            return sum(seconds_of(partial(box.run, *command, timeout=_LONG_ENOUGH_SECONDS)) for command in commands)
