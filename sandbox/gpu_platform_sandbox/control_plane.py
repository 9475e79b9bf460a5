"""A real etcd, API server, controller-manager and scheduler, reachable only from this machine."""

import base64
import json
import secrets
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.simulation.api import Api, ApiError

_START_SECONDS = 120
# To etcd this is a socket file in its working folder, which only this user can enter.
_ETCD = "unix://localhost:2379"
_ETCD_PEER = "unix://localhost:2380"


class ControlPlane:
    def __init__(self, programs: Path, folder: Path, context: str) -> None:
        self._programs, self._folder, self._context = programs, folder, context
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._token = secrets.token_urlsafe(32)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port: int = probe.getsockname()[1]
        self._certificate = folder / "apiserver.crt"
        self.api = Api(self._port, self._token, self._certificate)

    def start(self) -> None:
        (self._folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        key = ["ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", "accounts.key"]
        subprocess.run([self._programs / "openssl", *key], cwd=self._folder, check=True, capture_output=True)
        self._spawn(
            "etcd",
            f"--listen-client-urls={_ETCD}",
            f"--advertise-client-urls={_ETCD}",
            f"--listen-peer-urls={_ETCD_PEER}",
            f"--initial-advertise-peer-urls={_ETCD_PEER}",
            f"--initial-cluster=default={_ETCD_PEER}",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--heartbeat-interval=20",
            "--election-timeout=100",
            "--log-level=warn",
        )
        self._wait("etcd", (self._folder / _ETCD.removeprefix("unix://")).exists)
        self.start_api_server()

    def start_api_server(self) -> None:
        if "kube-apiserver" in self._processes:
            return
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={_ETCD}",
            f"--secure-port={self._port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.77.0.0/16",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--allow-privileged",
            "--enable-priority-and-fairness=false",
            # No pod can answer a webhook, and no controller would lift the not-ready taint.
            "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition",
        )
        self._wait("kube-apiserver", lambda: self._answers("/readyz"))
        self._write_kubeconfig()
        client = ["--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"]
        client += ["--kube-api-qps=1000", "--kube-api-burst=2000"]
        batches = [f"--{kind}-updates-batch-period=500ms" for kind in ("endpoint", "endpointslice")]
        self._spawn("kube-controller-manager", *client, *batches, "--controllers=*,-node-lifecycle-controller")
        self._spawn("kube-scheduler", *client)

    def wait_for_controllers(self) -> None:
        """No pod is admitted until its namespace has a service account."""
        account = "/api/v1/namespaces/default/serviceaccounts/default"
        self._wait("kube-controller-manager", lambda: self._answers(account))

    def stop_api_server(self) -> None:
        # Its clients go too: they would back off for up to half a minute after it returns.
        self._kill("kube-apiserver", "kube-controller-manager", "kube-scheduler")

    def stop(self) -> None:
        self._kill(*self._processes)

    def _kill(self, *names: str) -> None:
        for name in names:
            if process := self._processes.pop(name, None):
                process.kill()
                process.wait()

    def _spawn(self, name: str, *args: str) -> None:
        with (self._folder / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                [self._programs / name, *args],
                cwd=self._folder,
                env={"GOGC": "300"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _answers(self, path: str) -> bool:
        try:
            self.api.request("GET", path)
        except (ApiError, OSError):
            return False
        return True

    def _wait(self, name: str, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            if self._processes[name].poll() is not None or time.monotonic() > deadline:
                log = (self._folder / f"{name}.log").read_text(errors="replace")
                raise SandboxError(f"{name} did not start. The end of its log:\n{log[-1500:]}")
            time.sleep(0.05)

    def _write_kubeconfig(self) -> None:
        authority = base64.b64encode(self._certificate.read_bytes()).decode()
        cluster = {"server": f"https://127.0.0.1:{self._port}", "certificate-authority-data": authority}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": self._context,
            "clusters": [{"name": "sandbox", "cluster": cluster}],
            "users": [{"name": "sandbox", "user": {"token": self._token}}],
            "contexts": [{"name": self._context, "context": {"cluster": "sandbox", "user": "sandbox"}}],
        }
        path = self._folder / "kubeconfig"
        path.touch(mode=0o600)
        path.write_text(json.dumps(config, indent=2))
