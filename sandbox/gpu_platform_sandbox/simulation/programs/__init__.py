"""What each program does to the node that it runs on. A program raises when the real one would not start."""

from collections.abc import Callable

from gpu_platform_sandbox.simulation.host import Process
from gpu_platform_sandbox.simulation.programs import device_plugin, dra, exporter, mig_manager, node_setup, others, vgpu
from gpu_platform_sandbox.simulation.roles import Role

PROGRAMS: dict[Role, Callable[[Process], None]] = {
    Role.NFD_WORKER: node_setup.nfd_worker,
    Role.DRIVER: node_setup.driver,
    Role.TOOLKIT: node_setup.toolkit,
    Role.VALIDATOR: node_setup.validator,
    Role.MIG_MANAGER: mig_manager.mig_manager,
    Role.FEATURE_DISCOVERY: device_plugin.feature_discovery,
    Role.MPS_DAEMON: device_plugin.mps_daemon,
    Role.DEVICE_PLUGIN: device_plugin.device_plugin,
    Role.DRA_PLUGIN: dra.kubelet_plugin,
    Role.VGPU_PLUGIN: vgpu.vgpu_plugin,
    Role.DCGM_EXPORTER: exporter.dcgm_exporter,
    Role.AMD_PLUGIN: others.amd_plugin,
    Role.AMD_LABELLER: others.amd_labeller,
    Role.ACK_PLUGIN: others.ack_plugin,
    Role.ACK_SHARE_PLUGIN: others.ack_share_plugin,
}
