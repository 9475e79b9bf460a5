"""Small files as people write them for Volcano, vGPU and the dashboard."""

import yaml

from tests.support import node

USUAL = ("priority", "gang", "conformance", "drf", "predicates", "proportion", "nodeorder")
WITH_CAPACITY = ("priority", "gang", "predicates", "capacity")
VGPU_ON = {"name": "deviceshare", "arguments": {"deviceshare.VGPUEnable": True}}
H200_NODE = node(product="NVIDIA-H200", gpus=8, labels={"nvidia.com/gpu.memory": "143771"})
FOUR_GPUS = node(gpus=4, allocatable={"nvidia.com/gpu": "4"})


def vgpu_stack(gpu="A100-80GB", cards=8):
    return f"pools: {{main: {{gpu: {gpu}, gpusPerNode: {cards}, nodes: [a], sharing: {{mode: vgpu}}}}}}\n"


def config(*plugins, actions="enqueue, allocate, backfill"):
    entries = [{"name": plugin} if isinstance(plugin, str) else plugin for plugin in plugins]
    return yaml.safe_dump({"actions": actions, "tiers": [{"plugins": entries}]})


def values(*plugins, version=None, **options):
    """A values file, under its name, with the configuration as a block."""
    block = "".join(f"    {line}\n" for line in config(*plugins, **options).splitlines())
    name = f"volcano@{version}.values.yaml" if version else "volcano.values.yaml"
    return {name: f"custom:\n  scheduler_config_override: |\n{block}"}


def thing(api_version, kind, name, namespace=None, **fields):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def scheduler_config_map(*plugins):
    data = {"volcano-scheduler.conf": config(*plugins)}
    return thing("v1", "ConfigMap", "volcano-scheduler-configmap", "volcano-system", data=data)


def queue(name, parent=None, weight=1, **gpus):
    spec = {field: {"nvidia.com/gpu": amount} for field, amount in gpus.items()}
    if "guarantee" in spec:
        spec["guarantee"] = {"resource": spec["guarantee"]}
    spec |= {"weight": weight, **({"parent": parent} if parent else {})}
    return thing("scheduling.volcano.sh/v1beta1", "Queue", name, spec=spec)


def workload(kind, name, *containers, namespace="volcano-system", **pod):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": list(containers), **pod}}
    return thing(
        "apps/v1", kind, name, namespace, spec={"selector": {"matchLabels": {"app": name}}, "template": template}
    )


def volcano_job(limits, replicas=1, **pod):
    template = {"spec": {"containers": [{"name": "main", "image": "x", "resources": {"limits": limits}}], **pod}}
    spec = {"schedulerName": "volcano", "tasks": [{"name": "w", "replicas": replicas, "template": template}]}
    return thing("batch.volcano.sh/v1alpha1", "Job", "train", spec=spec)


def vgpu_plugin(tag="v1.12.0", *args, **more):
    image = f"docker.io/projecthami/volcano-vgpu-device-plugin:{tag}"
    plugin = {"name": "plugin", "image": image, "args": list(args), **more}
    monitor = {"name": "monitor", "image": image, "command": ["/bin/bash", "-c", "volcano-vgpu-monitor"]}
    return workload("DaemonSet", "volcano-device-plugin", plugin, monitor, namespace="kube-system")


def device_config(namespace="kube-system", **nvidia):
    names = {
        "resourceCountName": "volcano.sh/vgpu-number",
        "resourceMemoryName": "volcano.sh/vgpu-memory",
        "resourceCoreName": "volcano.sh/vgpu-cores",
    }
    data = {"device-config.yaml": yaml.safe_dump({"nvidia": {**names, "deviceSplitCount": 10, **nvidia}})}
    return thing("v1", "ConfigMap", "volcano-vgpu-device-config", namespace, data=data)


def service(app, target, **spec):
    ports = [{"port": 80, **({"targetPort": target} if target else {})}]
    return thing("v1", "Service", app, "volcano-system", spec={"selector": {"app": app}, "ports": ports, **spec})


def dashboard(tag, declared, target, *, probe=None, **service_spec):
    frontend = {
        "name": "frontend",
        "image": f"volcanosh/vc-dashboard-frontend:{tag}",
        "ports": [{"name": "frontend", "containerPort": declared}],
        **({"readinessProbe": {"httpGet": {"port": probe}}} if probe else {}),
    }
    deployment = workload("Deployment", "volcano-dashboard", frontend)
    return {"dashboard.yaml": [deployment, service("volcano-dashboard", target, **service_spec)]}
