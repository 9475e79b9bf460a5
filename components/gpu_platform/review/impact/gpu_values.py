"""What each value of the GPU charts reaches, as the operator's controllers and the charts' templates have it."""

from gpu_platform.core.daemons import Program
from gpu_platform.core.versions import at_least
from gpu_platform.review.impact.effects import (
    EVERY_PROGRAM,
    IMAGE,
    POD,
    Effect,
    harmless,
    restarts,
    switches,
    under,
)
from gpu_platform.review.impact.model import EVICT, RESTART

DRIVER_RELOAD = "The operator evicts each node's GPU pods in turn to reload the driver."
_PLUGIN = (Program.DEVICE_PLUGIN, Program.GFD)
_VALIDATED = (Program.TOOLKIT, *_PLUGIN, Program.MIG_MANAGER, Program.EXPORTER)
# Off unless raw values turn them on, and then that key is unclassified.
_UNUSED_OPERANDS = (
    "dcgm nodeStatusExporter gds gdrcopy sandboxDevicePlugin kataSandboxDevicePlugin kataManager ccManager "
    "vgpuManager vgpuManager.driverManager vgpuDeviceManager vfioManager vfioManager.driverManager"
)
_ALL_OPERANDS = under("daemonsets", "tolerations labels annotations priorityClassName")


def operator_effects(version: str) -> tuple[Effect, ...]:
    return (*_OPERATOR, _driver_pod(version))


def _driver_pod(version: str) -> Effect:
    """From 26.7 a driver pod whose install settings are unchanged restarts in place, with no drain."""
    keys = f"{_ALL_OPERANDS} {under('driver', 'imagePullSecrets imagePullPolicy resources')}"
    summary = "the driver's pod changes, but not the driver"
    if at_least(version, "26.7"):
        reason = "The operator restarts the pod in place and leaves the driver loaded."
        return Effect(keys, "driver", RESTART, summary, reason, (Program.DRIVER,))
    return Effect(keys, "driver", EVICT, summary, DRIVER_RELOAD, (Program.DRIVER,))


_OPERATOR = (
    Effect("driver.version", "driver", EVICT, "the driver version changes", DRIVER_RELOAD, (Program.DRIVER,)),
    Effect(
        under("driver", "repository image manager env kernelModuleType usePrecompiled rdma repoConfig certConfig"),
        "driver",
        EVICT,
        "the driver's image or install settings change",
        DRIVER_RELOAD,
        (Program.DRIVER,),
    ),
    Effect(
        f"{under('toolkit', f'{IMAGE} env resources')} cdi.enabled",
        "toolkit",
        RESTART,
        "the container toolkit changes",
        "It rewrites the runtime's config and restarts containerd on each node; running containers stay.",
        (Program.TOOLKIT,),
    ),
    restarts("cdi.enabled", "toolkit", "CDI is turned on or off", Program.DEVICE_PLUGIN, Program.MIG_MANAGER),
    restarts("devicePlugin.config", "sharing-config", "the sharing config changes", *_PLUGIN),
    restarts("mig.strategy", "mig-strategy", "the MIG strategy changes", *_PLUGIN),
    restarts("migManager.config", "mig-config", "the list of MIG layouts changes", Program.MIG_MANAGER),
    restarts(under("devicePlugin", f"{IMAGE} env resources"), "device-plugin", "the plugin's pod changes", *_PLUGIN),
    restarts(under("gfd", f"{IMAGE} env resources"), "discovery", "feature discovery's pod changes", Program.GFD),
    restarts(
        under("migManager", f"{IMAGE} env resources"), "mig-config", "the MIG manager changes", Program.MIG_MANAGER
    ),
    restarts(
        under("dcgmExporter", f"{IMAGE} env resources config hostPID enablePodLabels enablePodUID"),
        "exporter",
        "the exporter's counters or pod change",
        Program.EXPORTER,
    ),
    restarts(under("draDriver", IMAGE), "dra-driver", "the DRA driver's image changes", Program.DRA_PLUGIN),
    restarts(_ALL_OPERANDS, "operands", "the tolerations or labels of every operand change", *EVERY_PROGRAM),
    Effect(
        under("validator", IMAGE),
        "operands",
        RESTART,
        "the validator's image changes",
        "Every operand but the driver starts with it, so they restart; GPU workloads keep running.",
        _VALIDATED,
    ),
    restarts(
        under("node-feature-discovery", "image imagePullSecrets worker.tolerations"),
        "discovery",
        "node feature discovery's pods change",
        Program.NFD,
    ),
    restarts(under("operator", f"{IMAGE} {POD} initContainer logging"), "operator", "the operator's own pod changes"),
    Effect(
        "devicePlugin.enabled validator.plugin.env",
        "operands",
        RESTART,
        "the validator's check of the device plugin changes",
        "Only the validator restarts, on every GPU node.",
        (Program.GFD,),  # It runs where feature discovery does.
    ),
    switches(under("driver toolkit gfd migManager dcgmExporter nfd", "enabled")),
    harmless(under("dcgmExporter", "service serviceMonitor"), "scraping", "the exporter's Service or monitor changes"),
    harmless("operator.upgradeCRD", "operator", "the hook that upgrades the CRDs is turned on or off"),
    harmless(under(_UNUSED_OPERANDS, "repository imagePullSecrets"), "mirror", "unused operands get other images"),
)

DRA_DRIVER = (
    restarts(
        "image imagePullSecrets nvidiaDriverRoot resources.computeDomains " + under("kubeletPlugin", POD),
        "dra-driver",
        "the DRA driver's pods change",
        Program.DRA_PLUGIN,
    ),
    harmless("resourceApiVersion gpuResourcesEnabledOverride", "dra-driver", "the DeviceClasses are written anew"),
    switches("resources.gpus.enabled"),
)
DEVICE_PLUGIN = (
    restarts("config", "sharing-config", "the sharing config changes", *_PLUGIN),
    restarts("migStrategy", "mig-strategy", "the MIG strategy changes", *_PLUGIN),
    restarts(
        f"image imagePullSecrets runtimeClassName nvidiaDriverRoot deviceListStrategy failOnInitError {POD}",
        "device-plugin",
        "the plugin's pod changes",
        *_PLUGIN,
    ),
    restarts(
        f"{under('gfd nfd', 'enabled image imagePullSecrets')} {under('nfd.worker', POD)}",
        "discovery",
        "feature discovery's pods change",
        Program.NFD,
        Program.GFD,
    ),
)
DCGM_EXPORTER = (
    restarts(
        f"image imagePullSecrets runtimeClassName customMetrics extraEnv arguments kubernetes kubernetesDRA {POD} "
        "kubeletPath extraConfigMapVolumes extraVolumeMounts",
        "exporter",
        "the exporter's counters or pod change",
        Program.EXPORTER,
    ),
    harmless("serviceMonitor service.type", "scraping", "the exporter's Service or monitor changes"),
)
AMD_PLUGIN = (
    restarts(
        f"dp lbl labeller nfd imagePullSecrets node_selector node_selector_enabled {POD}",
        "device-plugin",
        "the pods of AMD's plugin change",
        Program.AMD_PLUGIN,
    ),
)
