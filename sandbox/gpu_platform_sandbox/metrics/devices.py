"""A node's cards and MIG instances, and the containers that use each."""

from dataclasses import dataclass, field
from itertools import cycle

from gpu_platform_sandbox.data import Obj, dig, name_of, namespace_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.host import Process
from gpu_platform_sandbox.simulation.node_model import is_active, limits_of
from gpu_platform_sandbox.simulation.programs.device_plugin import GPU, mig_resource
from gpu_platform_sandbox.simulation.programs.dra import device_name


@dataclass(frozen=True)
class User:
    namespace: str
    pod: str
    container: str
    resource: str  # empty for a DRA claim
    limits: dict[str, int] = field(default_factory=dict)


@dataclass
class Device:
    index: int
    uuid: str
    memory_mib: int
    instance: int | None = None
    profile: str = ""
    users: list[User] = field(default_factory=list)


def devices_of(process: Process) -> list[Device]:
    card, devices = process.machine.card, []
    for index in range(process.gpus):
        uuid = process.machine.gpu_uuid(index)
        instances = enumerate(process.host.mig.get(index, ()))
        parts = [Device(index, uuid, card.mig[name].memory_gb * 1024, number, name) for number, name in instances]
        devices += parts or [Device(index, uuid, card.memory_mib or 0)]
    pods = [pod for pod in process.cluster.pods_on(process.machine.name) if is_active(pod)]
    _hand_out(devices, pods)
    _attach_claims(process, devices, pods)
    return devices


def _hand_out(devices: list[Device], pods: list[Obj]) -> None:
    """In turn, as the device plugin spreads replicas over the cards."""
    takers = {GPU: [device for device in devices if not device.profile] or devices}
    for device in devices:
        takers.setdefault(mig_resource(device.profile), []).append(device)
    takers["volcano.sh/vgpu-number"] = takers["aliyun.com/gpu-mem"] = devices
    turns = {resource: cycle(candidates) for resource, candidates in takers.items() if candidates}
    for pod in sorted(pods, key=lambda pod: (pod["metadata"].get("creationTimestamp", ""), name_of(pod))):
        for container in pod["spec"]["containers"]:
            limits = limits_of(container)
            for resource, amount in limits.items():
                turn = turns.get(resource.removesuffix(".shared"))
                cards = min(amount, 1 if resource == "aliyun.com/gpu-mem" else len(devices))
                for device in [next(turn) for _ in range(cards)] if turn else ():
                    device.users.append(User(namespace_of(pod), name_of(pod), container["name"], resource, limits))


def _attach_claims(process: Process, devices: list[Device], pods: list[Obj]) -> None:
    by_name = {device_name(device.index, device.instance): device for device in devices}
    by_uid = {pod["metadata"]["uid"]: pod for pod in pods}
    for claim in process.cluster.all(kinds.RESOURCE_CLAIM):
        holders = [
            by_uid[held["uid"]] for held in dig(claim, "status", "reservedFor", default=[]) if held["uid"] in by_uid
        ]
        for result in dig(claim, "status", "allocation", "devices", "results", default=[]):
            if device := by_name.get(result["device"]):
                device.users += [
                    User(namespace_of(pod), name_of(pod), pod["spec"]["containers"][0]["name"], "") for pod in holders
                ]
