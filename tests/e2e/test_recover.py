"""`pulumi up` killed, or cut off from its API server, at each stage; then `recover` and `up` must finish the job.

By default each interrupted `up` is the one that follows the last repair, and the final one must converge.
GPU_PLATFORM_TEST_THOROUGH=1 converges after every single interruption, in a sandbox for each pair.
"""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from gpu_platform_cli.takeover.locks import probe_locks
from gpu_platform_cli.takeover.pulumi import Pulumi
from tests.e2e.harness import sandboxed
from tests.support import stack_text

STACK = stack_text(
    pools={"main": {"gpu": "A10", "nodes": ["gpu-1"], "sharing": {"mode": "time-slicing", "replicas": 2}}},
    volcano={"queues": {"research": {"weight": 2}}},
)
USERS_QUEUE = {"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": "mine"}, "spec": {}}
USERS_CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "mine", "namespace": "volcano-system"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}


class Update:
    """A running `pulumi up`, in a session of its own, which its plugins share although each leads a process group."""

    def __init__(self, deployment):
        self.deployment, self.log = deployment, deployment.project / "up.log"
        command = ["pulumi", "up", "--yes", "--skip-preview", "--non-interactive"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=deployment.project, env=deployment.box.env, stdout=log, stderr=log, start_new_session=True
            )

    def until(self, reached):
        deadline = time.monotonic() + 120
        while not reached():
            assert self.process.poll() is None, f"`up` ended before this stage:\n{self.log.read_text()}"
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def until_release(self, name, status):
        self.until(lambda: statuses(self.deployment).get(name, "").startswith(status))

    def freeze_engine(self):
        self.process.send_signal(signal.SIGSTOP)

    def kill(self):
        listing = subprocess.run(["ps", "-A", "-o", "pid="], capture_output=True, text=True, check=True).stdout
        for pid in (self.process.pid, *map(int, listing.split())):
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == self.process.pid:
                    os.killpg(os.getpgid(pid), signal.SIGKILL)
        self.process.wait()


@contextmanager
def killed_afterwards(deployment):
    update = Update(deployment)
    try:
        yield update
    finally:
        update.kill()


def statuses(deployment):
    """Of each release's latest revision."""
    template = '{range .items[*]}{.metadata.labels}{"\\n"}{end}'
    printed = deployment.box.run("kubectl", "get", "secrets", "-A", "-l", "owner=helm", "-o", f"jsonpath={template}")
    records = sorted(map(json.loads, printed.stdout.splitlines()), key=lambda labels: int(labels["version"]))
    return {labels["name"]: labels["status"] for labels in records}


def locks(deployment):
    return list(Path(deployment.box.env["PULUMI_BACKEND_URL"].removeprefix("file://")).glob(".pulumi/locks/**/*.json"))


def recover(deployment, *flags):
    return deployment.box.run("gpu-platform", "recover", "-s", deployment.stack, *flags, check=False)


def users_objects(deployment):
    found = deployment.box.run("kubectl", "get", "queue/mine", "pvc/mine", "-n", "volcano-system", "-o", "json")
    return [one["metadata"]["uid"] for one in json.loads(found.stdout)["items"]]


def locked(update):
    update.until(lambda: locks(update.deployment))
    time.sleep(0.1)
    update.freeze_engine()
    refused = recover(update.deployment, "--yes")
    assert (refused.returncode, bool(locks(update.deployment))) == (1, True)
    assert f"process {update.process.pid} " in refused.stdout
    assert "still running" in refused.stdout
    with pytest.MonkeyPatch.context() as patch:  # As the locks of a bucket are read.
        patch.chdir(update.deployment.project)
        patch.setattr(os, "environ", update.deployment.box.env)
        assert [lock.pid for lock in probe_locks(Pulumi(update.deployment.stack), "gpu-platform")] == [
            update.process.pid
        ]
    return "remove the lock"


def operator_pending(update):
    def records():  # With no hook to wait for, a poll could miss `pending` itself.
        return update.deployment.box.run(
            "kubectl", "get", "secrets", "-A", "-l", "name=gpu-operator", "-o", "name"
        ).stdout

    before = records()
    update.until(lambda: records() != before)
    return "gpu-operator-release"


def volcano_in_its_hook(update):
    update.until_release("volcano", "pending")
    return "volcano-system/volcano"


def api_server_stopped(update):
    update.until_release("volcano", "pending")
    update.deployment.box.stop_api_server()
    unreachable = recover(update.deployment, "--yes", "--force")
    assert (unreachable.returncode, len(unreachable.stderr.splitlines())) == (2, 1)
    update.kill()  # Helm would retry until its timeout.
    update.deployment.box.start_api_server()
    return "volcano-system/volcano"


def helm_finished_unseen(update):
    update.until_release("volcano", "pending")
    update.freeze_engine()
    update.until_release("volcano", "deployed")
    return "volcano-release"


def at_the_queue(update):
    update.until(lambda: "queue-research" in update.log.read_text())
    return "remove the lock"


STAGES = [locked, operator_pending, volcano_in_its_hook, api_server_stopped, helm_finished_unseen, at_the_queue]
ROUNDS = [[stage] for stage in STAGES] if os.environ.get("GPU_PLATFORM_TEST_THOROUGH") else [STAGES]


def interrupt_and_repair(deployment, stage):
    with killed_afterwards(deployment) as update:
        expected = stage(update)
    if stage is volcano_in_its_hook:
        before = statuses(deployment)
        explained = recover(deployment)
        assert (explained.returncode, statuses(deployment), bool(locks(deployment))) == (1, before, True)
    repaired = recover(deployment, "--yes")
    assert repaired.returncode == 0, repaired.stdout + repaired.stderr
    assert expected in repaired.stdout


def converge(deployment, slices):
    assert "pending operations" not in deployment.up().stdout
    deployment.pulumi("preview", "--expect-no-changes")
    assert statuses(deployment) == {"gpu-operator": "deployed", "volcano": "deployed"}
    assert deployment.advertised() == {"main": {"nvidia.com/gpu": slices}}
    assert "Nothing to repair" in recover(deployment).stdout


@pytest.mark.parametrize("stages", ROUNDS, ids=lambda stages: stages[0].__name__ if len(stages) == 1 else "in-a-row")
def test_recover_and_up_converge(stages, tmp_path):
    with sandboxed("small", tmp_path, STACK) as deployment:
        for stage in stages:
            interrupt_and_repair(deployment, stage)
        converge(deployment, slices=2)

        deployment.apply(USERS_QUEUE, USERS_CLAIM)
        before = users_objects(deployment)
        with deployment.spec() as spec:
            spec["pools"]["main"]["sharing"]["replicas"] = 4
            spec["volcano"] = {"queues": {"research": {"weight": 3}}, "scheduler": {"placement": "spread"}}
        for stage in stages:
            interrupt_and_repair(deployment, stage)
        converge(deployment, slices=4)
        assert users_objects(deployment) == before
        assert deployment.box.kubectl_json("get", "queue", "research")["spec"]["weight"] == 3
