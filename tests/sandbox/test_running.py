"""The sandbox itself, with its real control plane."""

import os
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from gpu_platform_sandbox import Sandbox, SandboxError
from tests.e2e.harness import eventually

pytestmark = pytest.mark.sandbox

STACK = """# A comment that Pulumi would not keep in place.
config:
  gpu-platform:spec:
    profile: ack
    cluster: {context: lab, kubernetes: "1.33"}
    pools:
      fixed: {gpu: T4, nodes: [t4]}
      group: {gpu: A10, gpusPerNode: 2, count: 1, selector: {team: ml}}
"""
PROJECT = "name: gpu-platform\nruntime: {name: python, options: {toolchain: pip, virtualenv: .venv}}\n"
PROGRAM = "import pulumi\npulumi.export('count', pulumi.Config().require_object('spec')['pools']['group']['count'])\n"


def make_project(folder):
    for name, text in {"Pulumi.yaml": PROJECT, "Pulumi.lab.yaml": STACK, "__main__.py": PROGRAM}.items():
        (folder / name).write_text(text)
    return folder


def advertised(box):
    nodes = box.kubectl_json("get", "nodes", "-l", "aliyun.accelerator/nvidia_name")["items"]
    amounts = {node["metadata"]["name"]: node["status"]["allocatable"] for node in nodes}
    return {node: {key: value for key, value in found.items() if "/" in key} for node, found in amounts.items()}


def processes_of(root):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if root in f"{(process / 'cwd').readlink()}{(process / 'cmdline').read_bytes()}":
                found.append(process.name)
    return found


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("project"))
    with Sandbox(project, "lab", lambda: {"group": {"ack.node.gpu.schedule": "cgpu"}}) as running:
        yield running
    assert processes_of(running.env["GPU_PLATFORM_SANDBOX"]) == []


def test_ack_nodes_advertise_by_their_mode_label(box):
    shared = {"aliyun.com/gpu-mem": "44"}
    eventually(lambda: advertised(box), {"t4": {"nvidia.com/gpu": "1"}, "group-1": shared})
    assert box.run("kubectl", "config", "current-context").stdout == "lab\n"
    box.run("kubectl", "label", "node", "t4", "ack.node.gpu.schedule-")
    eventually(lambda: advertised(box)["t4"], {"nvidia.com/gpu": "0"})


def test_a_metric_can_be_injected(box):
    def exporters():
        return [target for target in box.metrics_targets() if (target.program, target.node) == ("ack_exporter", "t4")]

    eventually(lambda: len(exporters()), 1)
    box.set_metric("DCGM_FI_DEV_GPU_TEMP", 99, node="t4")
    with urllib.request.urlopen(f"http://{exporters()[0].address}/metrics") as page:
        assert [line.split()[-1] for line in page if line.startswith(b"DCGM_FI_DEV_GPU_TEMP")] == [b"99"]


def test_pulumi_sees_an_edit_and_writes_nothing_to_the_project(box):
    edited = STACK.replace("count: 1", "count: 2").replace("[t4]", "[t4, later]")
    (box.project / "Pulumi.lab.yaml").write_text(edited)
    printed = box.run("sh", "-c", "pulumi up --yes --skip-preview && pulumi config set --secret key value")
    assert "count: 2" in printed.stdout
    assert "warning" not in printed.stdout + printed.stderr
    files = {path.name: path.read_text() for path in box.project.iterdir() if path.name != "__pycache__"}
    assert files == {"Pulumi.yaml": PROJECT, "Pulumi.lab.yaml": edited, "__main__.py": PROGRAM}
    assert set(advertised(box)) == {"t4", "group-1", "group-2"}
    box.join_nodes()
    assert "later" in advertised(box)


def test_the_simulation_resumes_after_the_api_server_returns(box):
    box.stop_api_server()
    with pytest.raises(SandboxError, match="refused"):
        box.run("kubectl", "get", "nodes")
    box.start_api_server()
    box.run("kubectl", "label", "node", "t4", "ack.node.gpu.schedule=topology", "--overwrite")
    eventually(lambda: advertised(box)["t4"].get("aliyun.com/gpu"), "1")


@pytest.mark.parametrize(
    ("stop", "status"), [(None, 7), (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_second_sandbox_leaves_nothing_however_it_ends(box, tmp_path, stop, status):
    script = 'cd "$GPU_PLATFORM_SANDBOX"; pwd; read line; exit 7'
    argv = [sys.executable, "-m", "gpu_platform_cli", "sandbox", "-s", "lab", "--", "sh", "-c", script]
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, cwd=make_project(tmp_path), stdin=pipe, stdout=pipe, stderr=pipe, text=True) as cli:
        root = cli.stdout.readline().strip() or pytest.fail(cli.stderr.read())
        assert len(processes_of(root)) == 6  # four of the control plane, the simulation and the command
        if stop:
            os.kill(cli.pid, stop)
        else:
            cli.stdin.close()
        assert cli.wait(30) == status
        eventually(lambda: (processes_of(root), Path(root).exists()), ([], False))
        assert "declares Kubernetes 1.33, but the sandbox is always 1.34" in cli.stderr.read()
    assert "t4" in advertised(box)
