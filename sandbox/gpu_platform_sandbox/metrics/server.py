"""Serves each simulated exporter on a loopback port of its own, opened when somebody first asks for the targets."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gpu_platform_sandbox.data import dig, labels_of, name_of, namespace_of
from gpu_platform_sandbox.metrics import dcgm, kubernetes, volcano
from gpu_platform_sandbox.metrics.samples import Injection, Sample, exposition
from gpu_platform_sandbox.metrics.target import Target
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.host import Host, Process
from gpu_platform_sandbox.simulation.roles import Role


class Metrics:
    def __init__(self, hosts: dict[str, Host]) -> None:
        self.injections: list[Injection] = []
        self._hosts = hosts
        self._addresses: dict[tuple[str, Role], str] = {}
        self._pages: dict[Role, tuple[int, Callable[[Process], Iterable[Sample]]]] = {
            Role.DCGM_EXPORTER: (9400, dcgm.nvidia_samples),
            Role.ACK_EXPORTER: (9445, dcgm.ack_samples),
            Role.NODE_EXPORTER: (9100, kubernetes.node_samples),
            Role.KUBE_STATE_METRICS: (8080, kubernetes.state_samples),
            Role.VOLCANO_SCHEDULER: (8080, lambda process: volcano.scheduler_samples(process, [*hosts.values()])),
            Role.VOLCANO_CONTROLLERS: (8081, volcano.controller_samples),
            Role.VGPU_MONITOR: (9394, volcano.monitor_samples),
        }

    def targets(self) -> list[Target]:
        running = [entry for host in self._hosts.values() for entry in host.processes if entry[0] in self._pages]
        return [target for role, process in running for target in self._targets(role, process)]

    def page(self, host: Host, uid: str, role: Role) -> str | None:
        """None once the pod has stopped."""
        for running, process in host.processes:
            if running == role and process.pod["metadata"]["uid"] == uid:
                samples = self._pages[role][1](process)
                for injection in self.injections:
                    samples = injection.apply(host.machine.name, samples)
                return exposition(samples)
        return None

    def _targets(self, role: Role, process: Process) -> Iterator[Target]:
        pod, port = process.pod, self._pages[role][0]
        declared = {entry["containerPort"]: entry.get("name", "") for entry in process.container.get("ports", ())}
        target = Target(
            address=self._address(process.host, pod["metadata"]["uid"], role),
            program=role.value,
            node=process.machine.name,
            namespace=namespace_of(pod),
            pod=name_of(pod),
            pod_labels=labels_of(pod),
            container=process.container["name"],
            port=port,
            port_name=declared.get(port, ""),
        )
        yield target
        for service in process.cluster.all(kinds.SERVICE):
            selector = dig(service, "spec", "selector")
            if selector and namespace_of(service) == target.namespace and selector.items() <= labels_of(pod).items():
                behind = replace(target, service=name_of(service), service_labels=labels_of(service))
                for entry in service["spec"].get("ports", ()):
                    if entry["targetPort"] in (port, target.port_name):
                        yield replace(behind, service_port_name=entry.get("name", ""))

    def _address(self, host: Host, uid: str, role: Role) -> str:
        if (uid, role) not in self._addresses:
            self._addresses[uid, role] = _serve(lambda: self.page(host, uid, role))
        return self._addresses[uid, role]


def _serve(page: Callable[[], str | None]) -> str:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            text = page() if self.path.partition("?")[0] == "/metrics" else None
            if text is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            """Scrapes are not news."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    return f"127.0.0.1:{server.server_port}"
