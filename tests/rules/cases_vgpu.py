from tests.support import Case, node
from tests.volcano.samples import H200_NODE, device_config, vgpu_plugin, vgpu_stack

SERVED = {"volcano.sh/vgpu-number": "80", "volcano.sh/vgpu-cores": "800"}
FINE = {"all.yaml": [vgpu_plugin(), device_config(gpuMemoryFactor=20)]}
CDI_MODE = vgpu_plugin(env=[{"name": "DEVICE_LIST_STRATEGY", "value": "cdi-annotations"}])
NO_PLUGIN = "devicePlugin: {enabled: false}\n"
BESIDE = "pools: {a: {gpu: T4, nodes: [a], sharing: {mode: vgpu}}, b: {gpu: T4, nodes: [b], sharing: {mode: %s}}}"


def on_h200(*objects):
    return {"all.yaml": [*objects, H200_NODE]}


CASES = [
    Case(
        "vgpu-memory-factor",
        bad=vgpu_stack("H200") + "vgpu: {memoryFactor: 10}",
        good=vgpu_stack("H200"),
        says="vgpu.memoryFactor (the plugin's gpuMemoryFactor) to 20",
    ),
    Case(
        "vgpu-memory-factor", vgpu_stack("T4") + "vgpu: {memoryFactor: 16384}", vgpu_stack("T4"), "larger than a card"
    ),
    Case(
        "vgpu-memory-factor",
        bad=on_h200(vgpu_plugin(), device_config(gpuMemoryFactor=10)),
        good=on_h200(vgpu_plugin(), device_config(gpuMemoryFactor=20)),
        says="set nvidia.gpuMemoryFactor to 20",
    ),
    Case(
        "vgpu-memory-factor",
        bad=on_h200(vgpu_plugin("v1.12.0", "--gpu-memory-factor", "10"), device_config(gpuMemoryFactor=20)),
        good=on_h200(vgpu_plugin("v1.12.0", "--gpu-memory-factor", "20"), device_config(gpuMemoryFactor=1)),
        says="overrides gpuMemoryFactor",
    ),
    Case(
        "vgpu-memory-factor",
        bad=on_h200(vgpu_plugin("v1.11.0"), device_config(gpuMemoryFactor=20)),
        good=on_h200(vgpu_plugin("v1.11.0", "--gpu-memory-factor=20"), device_config()),
        says="v1.11.0 does not read gpuMemoryFactor",
    ),
    Case(
        "vgpu-memory-factor",
        bad=on_h200(device_config(gpuMemoryFactor=10)),
        good=on_h200(vgpu_plugin()),
        says="would advertise 0",
    ),
    Case(
        "vgpu-memory-factor",
        bad={"nodes.yaml": node(gpus=8, allocatable=SERVED | {"volcano.sh/vgpu-memory": "0"})},
        good={"nodes.yaml": node(gpus=8, allocatable=SERVED | {"volcano.sh/vgpu-memory": "59576"})},
        says="to 11 or more",
    ),
    Case("vgpu-memory-factor", vgpu_stack("H200") + "vgpu: {memoryFactor: 18}", FINE, "while cards are healthy"),
    Case("vgpu-config-invalid", {"all.yaml": [vgpu_plugin(), device_config()]}, FINE, "gpuMemoryFactor is missing"),
    Case("vgpu-config-invalid", {"all.yaml": [vgpu_plugin(), device_config("gpu")]}, FINE, "move it to kube-system"),
    Case("vgpu-config-invalid", {"all.yaml": device_config() | {"data": {"config.yaml": "a: 1"}}}, FINE, "no entry"),
    Case("vgpu-unified-memory", "profile: dgx-spark\n" + vgpu_stack("GB10", 1), vgpu_stack("T4", 1), "time-slicing"),
    Case("vgpu-plugin-too-old", vgpu_stack() + "vgpu: {version: v1.11.0}", vgpu_stack(), "v1.12.0"),
    Case("vgpu-operator-cdi", vgpu_stack() + "values: {gpu-operator: {cdi: {enabled: true}}}", vgpu_stack(), "false"),
    Case(
        "vgpu-operator-cdi",
        bad=FINE | {"gpu-operator@v25.10.0.values.yaml": NO_PLUGIN},
        good=FINE | {"gpu-operator@v25.3.4.values.yaml": NO_PLUGIN},
        says="by default",
    ),
    Case(
        "vgpu-operator-cdi",
        bad=FINE | {"gpu-operator.values.yaml": NO_PLUGIN},
        good={"plugin.yaml": CDI_MODE, "gpu-operator.values.yaml": NO_PLUGIN},
        says="cdi.enabled: false",
    ),
    Case("vgpu-beside-dra", BESIDE % "dra", BESIDE % "whole", "pool b"),
]
