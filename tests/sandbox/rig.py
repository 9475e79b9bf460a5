"""One simulated node with no API server: put pods and ConfigMaps on it, and see what the model makes of them."""

import itertools

import yaml

from gpu_platform_sandbox.hardware.cards import CARDS
from gpu_platform_sandbox.hardware.machines import Machine
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cache
from gpu_platform_sandbox.simulation.controllers.operands import Operands
from gpu_platform_sandbox.simulation.host import Host
from gpu_platform_sandbox.simulation.node_model import run_node

_serial = itertools.count(1)


def policy(**sections):
    versions = {"driver": "580.126.20", "toolkit": "v1.19.1", "devicePlugin": "v0.19.3", "gfd": "v0.19.3"}
    versions |= {"dcgmExporter": "4.5.3-4.8.2-distroless", "migManager": "v0.14.2", "validator": "v26.3.3"}
    spec = {name: {"repository": "example.com", "image": name, "version": tag} for name, tag in versions.items()}
    spec |= {"mig": {"strategy": "single"}, "cdi": {"enabled": True}}
    return spec | {name: spec.get(name, {}) | section for name, section in sections.items()}


def templates(**sections):
    objects = Operands(policy(**sections), "ns", "ubuntu24.04").objects(monitors_served=False)
    return {obj["metadata"]["name"]: obj["spec"]["template"] for kind, obj in objects if kind == kinds.DAEMON_SET}


def sharing(mode="timeSlicing", replicas=4, name="nvidia.com/gpu", **options):
    return yaml.safe_dump({"sharing": {mode: {"resources": [{"name": name, "replicas": replicas}], **options}}})


class Rig:
    def __init__(self, card="A10", gpus=1, labels=None, **machine):
        self.cache, self.labels, self.annotations = Cache(), labels or {}, {}
        self.host = Host.booted(Machine("n1", card=CARDS[card], gpus=gpus, **machine))

    @classmethod
    def prepared(cls, *args, **kwargs):
        """With a driver and a default runtime that the host installed."""
        return cls(*args, driver="580.126.20", runtime_handler=True, runtime_default=True, **kwargs)

    def put(self, kind, name, namespace="ns", metadata=None, **fields):
        serial = str(next(_serial))
        meta = {"uid": serial, "resourceVersion": serial, **(metadata or {})}
        self.cache.store(kind, kind.new(name, namespace, meta, **fields))

    def config_map(self, name, data, namespace="ns"):
        self.put(kinds.CONFIG_MAP, name, namespace, data=data)

    def pod(self, name, *containers, metadata=None, **spec):
        self.put(kinds.POD, name, metadata=metadata, spec={"containers": list(containers), **spec, "nodeName": "n1"})

    def workload(self, name, limits, **spec):
        self.pod(name, {"name": "main", "image": "work", "resources": {"limits": limits}}, **spec)

    def remove(self, name):
        self.cache.store(kinds.POD, self.cache.get(kinds.POD, name, "ns"), deleted=True)

    def operator(self, **sections):
        """Starts, or replaces, the pod of every operand."""
        for name, template in templates(**sections).items():
            self.pod(name, metadata=template["metadata"], **template["spec"])
        return self

    def run(self, now=0):
        node = kinds.NODE.new("n1", metadata={"labels": self.labels, "annotations": self.annotations})
        return run_node(self.cache, self.host, node, now)

    def resources(self):
        return self.run().effects.resources

    def state(self, name, now=0):
        return next(state for pod, state in self.run(now).pods if pod["metadata"]["name"] == name)
