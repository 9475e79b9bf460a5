"""The process that owns the control plane and runs the simulation.

It serves its parent until their pipe closes. That happens however the parent ends, so it always cleans up.
"""

import logging
import os
import shutil
import signal
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from gpu_platform_sandbox.control_plane import ControlPlane
from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.hardware.machines import Site
from gpu_platform_sandbox.metrics.samples import Injection
from gpu_platform_sandbox.metrics.server import Metrics
from gpu_platform_sandbox.metrics.target import Target
from gpu_platform_sandbox.simulation.api import ApiError
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.distributions import preinstalled
from gpu_platform_sandbox.simulation.engine import Engine
from gpu_platform_sandbox.simulation.fleet import Fleet, GroupLabels
from gpu_platform_sandbox.strays import kill_strays


class Supervisor:
    def __init__(self, root: Path, programs: Path, context: str) -> None:
        (root / "cluster").mkdir()
        self.control_plane = ControlPlane(programs, root / "cluster", context)
        self._cluster = Cluster(self.control_plane.api)
        self._fleet = Fleet(self._cluster)
        self._metrics = Metrics(self._fleet.hosts)

    def start(self, site: Site, groups: GroupLabels) -> None:
        self.control_plane.start()
        for kind, obj in preinstalled(site.distribution):
            self._cluster.create(kind, obj, site.distribution)
        self.update(site, groups, True)
        Engine(self._cluster, self._fleet.hosts).start()
        self.control_plane.wait_for_controllers()

    def update(self, site: Site, groups: GroupLabels, named: bool) -> None:
        self._fleet.update(site.machines, groups, named)

    def metrics_targets(self) -> list[Target]:
        return self._metrics.targets()

    def inject(self, injections: list[Injection]) -> None:
        self._metrics.injections = injections

    def stop_api_server(self) -> None:
        self.control_plane.stop_api_server()

    def start_api_server(self) -> None:
        self.control_plane.start_api_server()


def _serve(supervisor: Supervisor, parent: Connection) -> NoReturn:
    while True:
        method, args = parent.recv()
        try:
            answer = getattr(supervisor, method)(*args)
        except (SandboxError, ApiError, OSError) as error:
            answer = SandboxError(str(error))
        parent.send(answer)


def main(descriptor: str, session: str, folder: str, programs: str, context: str) -> NoReturn:
    root = Path(folder)
    logging.basicConfig(filename=root / "simulation.log", format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    supervisor = Supervisor(root, Path(programs), context)
    try:
        _serve(supervisor, Connection(int(descriptor)))
    except (EOFError, OSError):
        pass
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        supervisor.control_plane.stop()
        kill_strays(root, int(session))
        shutil.rmtree(root, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
