"""Turns changes in the cluster into work for the simulated kubelets and controllers."""

import logging
import threading
import time

from gpu_platform_sandbox.data import Obj, name_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import ApiError, Kind
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.controllers import CONTROLLERS
from gpu_platform_sandbox.simulation.host import Host
from gpu_platform_sandbox.simulation.kubelet import sync_node
from gpu_platform_sandbox.simulation.roles import Role, roles_of
from gpu_platform_sandbox.simulation.work_queue import WorkQueue

_WORKERS = 6
# Controllers look at the whole cluster, so a burst of changes is handled as one.
_CONTROLLER_DELAY = 0.05

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, cluster: Cluster, hosts: dict[str, Host]) -> None:
        self._cluster, self._hosts = cluster, hosts
        self._queue = WorkQueue()
        cluster.on_change = self._changed

    def start(self) -> None:
        for kind in kinds.WATCHED:
            threading.Thread(target=self._cluster.follow, args=(kind,), daemon=True).start()
        for _ in range(_WORKERS):
            threading.Thread(target=self._work, daemon=True).start()

    def _changed(self, kind: Kind, obj: Obj) -> None:
        for name in self._affected_nodes(kind, obj):
            self._queue.add(f"node/{name}")
        for name in CONTROLLERS:
            self._queue.add(name, _CONTROLLER_DELAY)

    def _affected_nodes(self, kind: Kind, obj: Obj) -> list[str]:
        if kind == kinds.NODE:
            return [name_of(obj)]
        if kind == kinds.CONFIG_MAP:
            return [name for name, host in self._hosts.copy().items() if host.stuck]
        if kind == kinds.POD and roles_of(obj).keys() & {Role.NFD_MASTER, Role.NFD_PRUNE}:
            hosts = self._hosts.copy()
            for host in hosts.values() if self._cluster.running(Role.NFD_PRUNE) else ():
                host.features = {}
            return list(hosts)
        if kind in (kinds.POD, kinds.RESOURCE_SLICE) and "nodeName" in obj["spec"]:
            return [obj["spec"]["nodeName"]]
        return []

    def _work(self) -> None:
        while True:
            with self._queue.take() as name:
                try:
                    self._handle(name)
                except OSError:
                    self._queue.add(name, 0.5)
                except ApiError as error:
                    stale = error.status in (404, 409)
                    self._queue.add(name, 0.1 if stale else 1)
                    log.log(logging.DEBUG if stale else logging.WARNING, "%s: %s", name, error)
                except Exception:  # one odd object must not stop the other nodes
                    log.exception("%s failed", name)

    def _handle(self, name: str) -> None:
        if controller := CONTROLLERS.get(name):
            controller(self._cluster)
        elif host := self._hosts.get(name.removeprefix("node/")):
            self._queue.add(name, sync_node(self._cluster, host) - time.monotonic())
