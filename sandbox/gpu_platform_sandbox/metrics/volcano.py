"""The series of Volcano's scheduler and controllers, and of the vGPU monitor."""

from collections import Counter
from collections.abc import Iterator

from gpu_platform_sandbox.data import Obj, dig, name_of
from gpu_platform_sandbox.metrics.devices import Device, devices_of
from gpu_platform_sandbox.metrics.kubernetes import amount
from gpu_platform_sandbox.metrics.samples import Sample
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.host import Host, Process
from gpu_platform_sandbox.simulation.node_model import is_active, limits_of
from gpu_platform_sandbox.simulation.programs.vgpu import VgpuConfig
from gpu_platform_sandbox.simulation.roles import Role

_MIB = 2**20


def _pods_of(process: Process, queue: Obj) -> list[Obj]:
    return [
        pod
        for pod in process.cluster.all(kinds.POD)
        if is_active(pod)
        and pod["spec"].get("schedulerName") == "volcano"
        and dig(pod, "metadata", "annotations", "scheduling.volcano.sh/queue-name", default="default") == name_of(queue)
    ]


def _total(pods: list[Obj]) -> Counter[str]:
    return sum((Counter(limits_of(container)) for pod in pods for container in pod["spec"]["containers"]), Counter())


def scheduler_samples(process: Process, hosts: list[Host]) -> Iterator[Sample]:
    yield Sample("volcano_unschedule_job_count", 0)
    for queue in process.cluster.all(kinds.QUEUE):
        own, pods = {"queue_name": name_of(queue)}, _pods_of(process, queue)
        for name, value in {"weight": dig(queue, "spec", "weight", default=1), "share": 0, "overused": 0}.items():
            yield Sample(f"volcano_queue_{name}", value, own)
        amounts: dict[str, Obj] = {
            "request": _total(pods),
            "allocated": _total([pod for pod in pods if pod["spec"].get("nodeName")]),
            "deserved": dig(queue, "spec", "deserved", default={}),
            "capacity": dig(queue, "spec", "capability", default={}),
        }
        for name, resources in amounts.items():
            yield Sample(f"volcano_queue_{name}_milli_cpu", 1000 * amount(resources.get("cpu", 0)), own)
            yield Sample(f"volcano_queue_{name}_memory_bytes", amount(resources.get("memory", 0)), own)
            # Volcano counts extended resources in thousandths.
            for resource in (resource for resource in resources if "/" in resource):
                labels = own | {"resource": resource}
                yield Sample(f"volcano_queue_{name}_scalar_resources", 1000 * amount(resources[resource]), labels)
    for host in hosts:
        yield from _vgpu_bookings(host)


def controller_samples(process: Process) -> Iterator[Sample]:
    for queue in process.cluster.all(kinds.QUEUE):
        counts = Counter("running" if pod["spec"].get("nodeName") else "pending" for pod in _pods_of(process, queue))
        for state in ("inqueue", "pending", "running", "unknown", "completed"):
            yield Sample(f"volcano_queue_pod_group_{state}_count", counts[state], {"queue_name": name_of(queue)})


def _plugin(host: Host) -> Process | None:
    return next((process for role, process in host.processes if role == Role.VGPU_PLUGIN), None)


def _units(device: Device, config: VgpuConfig) -> list[int]:
    """Each user's memory. One that names none has the whole card."""
    return [user.limits.get(config.memory_resource, device.memory_mib // config.factor) for user in device.users]


def _vgpu_bookings(host: Host) -> Iterator[Sample]:
    if plugin := _plugin(host):
        config = plugin.memory["config"]
        for device in devices_of(plugin):
            values = {
                "shared_number": len(device.users),
                "allocated_memory": sum(_units(device, config)),
                "allocated_cores": sum(user.limits.get(config.cores_resource, 0) for user in device.users),
                "memory_limit": device.memory_mib // config.factor,
            }
            for name, value in values.items():
                yield Sample(
                    f"volcano_vgpu_device_{name}", value, {"devID": device.uuid, "NodeName": host.machine.name}
                )


def monitor_samples(process: Process) -> Iterator[Sample]:
    if plugin := _plugin(process.host):
        config = plugin.memory["config"]
        for device in devices_of(plugin):
            limits = [units * config.factor * _MIB for units in _units(device, config)]
            card = {"deviceidx": str(device.index), "deviceuuid": device.uuid, "zone": "vGPU"}
            yield Sample("HostGPUMemoryUsage", sum(limits) / 2, card)
            yield Sample("HostCoreUtilization", 80 if limits else 0, card)
            for user, limit in zip(device.users, limits, strict=True):
                labels = {"podnamespace": user.namespace, "podname": user.pod, "ctrname": user.container}
                labels |= {"vdeviceid": "0", "deviceuuid": device.uuid, "zone": "vGPU"}
                yield Sample("vGPU_device_memory_limit_in_bytes", limit, labels)
                yield Sample("vGPU_device_memory_usage_in_bytes", limit / 2, labels)
                yield Sample("Device_utilization_desc_of_container", 80 / len(limits), labels)
