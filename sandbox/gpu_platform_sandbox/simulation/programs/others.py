"""AMD's and ACK's device plugins, which have no config to read."""

from gpu_platform_sandbox.simulation.host import Process

ACK_MODE = "ack.node.gpu.schedule"


def amd_plugin(process: Process) -> None:
    if process.machine.card.vendor == "amd":
        process.effects.resources["amd.com/gpu"] = process.gpus


def amd_labeller(process: Process) -> None:
    card = process.machine.card
    if card.vendor == "amd":
        process.effects.labels |= {
            "amd.com/gpu.family": card.family,
            "amd.com/gpu.product-name": card.product.replace(" ", "_"),
            "amd.com/gpu.vram": f"{(card.memory_mib or 0) // 1024}G",
        }


def ack_plugin(process: Process) -> None:
    process.load_nvml()
    process.effects.resources["nvidia.com/gpu"] = process.gpus


def ack_share_plugin(process: Process) -> None:
    process.load_nvml()
    mode, resources = process.label(ACK_MODE), process.effects.resources
    if mode == "topology":
        resources["aliyun.com/gpu"] = process.gpus
        return
    resources["aliyun.com/gpu-mem"] = process.gpus * ((process.machine.card.memory_mib or 0) // 1024)
    if mode == "core_mem":
        resources["aliyun.com/gpu-core.percentage"] = process.gpus * 100
