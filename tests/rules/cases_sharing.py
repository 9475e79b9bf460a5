import yaml

from tests.rules.cases_gpu_operator import operator, policy
from tests.support import Case, node


def slicing(mode="timeSlicing", **entry):
    return {"version": "v1", "sharing": {mode: {"resources": [{"name": "nvidia.com/gpu", "replicas": 4} | entry]}}}


def config_map(config, name="sharing", key="any", **metadata):
    text = config if isinstance(config, str) else yaml.safe_dump(config)
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}, "data": {key: text}}


def wired(config, values=None, **files):
    values = {"devicePlugin": {"config": {"name": "sharing", "default": "any"}}} | (values or {})
    return operator(values, manifests=config_map(config), **files)


def cut(layout, product="NVIDIA-A100-SXM4-80GB"):
    return node(product=product, labels={"nvidia.com/mig.config": layout})


def mig_pool(profiles, gpu="A100-80GB"):
    return f"  cut: {{gpu: {gpu}, nodes: [a], sharing: {{mode: mig, profiles: {profiles}}}}}\n"


GOOD = wired(slicing())
MIXED = {"mig": {"strategy": "mixed"}}
MPS_POOL = "pools:\n  mps: {gpu: L4, nodes: [b], sharing: {mode: mps, replicas: 4}}\n"
SLICED = "pools: {p: {gpu: T4, nodes: [a], sharing: {mode: time-slicing, replicas: 2}}}\n"
NAMED_ONLY = {"devicePlugin": {"config": {"name": "sharing"}}}
LAYOUTS = {
    "version": "v1",
    "mig-configs": {"halves": [{"devices": [0], "mig-enabled": True, "mig-devices": {"3g.40gb": 2}}]},
}
OWN_LAYOUTS = {"migManager": {"config": {"name": "layouts"}}}

CASES = [
    Case("sharing-replicas-below-two", wired(slicing(replicas=1)), wired({"version": "v1"}), "at least 2"),
    Case(
        "sharing-replicas-below-two",
        bad={"map.yaml": config_map(slicing("mps", replicas=0))},
        good={"map.yaml": config_map(slicing("mps"))},
        says="replicas is 0",
    ),
    Case("sharing-config-invalid", wired(slicing(replicas="4")), GOOD, "without quotes"),
    Case("sharing-config-invalid", wired(slicing() | {"version": "v2"}), GOOD, "'v2'"),
    Case("sharing-config-invalid", wired({"sharing": {"timeSlicing": {"replicas": 4}}}), GOOD, "no list of resources"),
    Case("sharing-config-invalid", wired("sharing: [a\nb: c"), GOOD, "cannot be read"),
    Case("sharing-field-ignored", wired(slicing() | {"flags": {"renameByDefault": True}}), GOOD, "sharing.timeSlicing"),
    Case("sharing-field-ignored", wired(slicing("time-slicing")), GOOD, "did you mean 'timeSlicing'?"),
    Case("sharing-field-ignored", wired(slicing(devices=[0])), wired(slicing(devices="all")), "every card"),
    Case("sharing-field-ignored", wired(slicing(rename="nvidia.com/half")), GOOD, "rename"),
    Case("sharing-field-ignored", wired(slicing(name="nvidia.com/t4")), wired(slicing(name="gpu")), "shares nothing"),
    Case(
        "sharing-field-ignored",
        bad=wired(slicing() | {"flags": {"migStrategy": "mixed"}}),
        good=wired(slicing() | {"flags": {"migStrategy": "mixed"}}, MIXED),
        says="mig.strategy",
    ),
    Case("sharing-config-not-loaded", operator(manifests=config_map(slicing())), GOOD, "devicePlugin.config.name"),
    Case(
        "sharing-config-not-loaded",
        bad={"all.yaml": [policy(devicePlugin={"config": {"name": "sharng"}}), config_map(slicing())]},
        good={
            "all.yaml": [policy(devicePlugin={"config": {"name": "sharing", "default": "any"}}), config_map(slicing())]
        },
        says="did you mean 'sharing'?",
    ),
    Case(
        "sharing-config-not-loaded",
        bad=wired(slicing(), NAMED_ONLY, nodes=node()),
        good=wired(slicing(), NAMED_ONLY, nodes=node(labels={"nvidia.com/device-plugin.config": "any"})),
        says="nothing is shared",
    ),
    Case(
        "sharing-config-not-loaded",
        bad=wired(slicing(), nodes=node(labels={"nvidia.com/device-plugin.config": "a100"})),
        good=wired(slicing(), nodes=node()),
        says="device-plugin.config=a100",
    ),
    Case("sharing-config-not-loaded", wired(slicing(), {"devicePlugin": {"enabled": False}}), GOOD, "plugin is off"),
    Case(
        "sharing-not-applied",
        bad=SLICED + "values: {gpu-operator: {devicePlugin: {config: {name: '', default: ''}}}}",
        good=SLICED,
        says="asks for time-slicing",
    ),
    Case(
        "sharing-not-applied",
        bad=wired(slicing(), MIXED, nodes=cut("all-1g.10gb")),
        good=wired(slicing(name="nvidia.com/mig-1g.10gb"), MIXED, nodes=cut("all-1g.10gb")),
        says="name nvidia.com/mig-1g.10gb",
    ),
    Case(
        "mps-unsupported",
        bad=MPS_POOL + mig_pool("{3g.40gb: 1, 1g.10gb: 4}"),
        good=MPS_POOL + mig_pool("{1g.10gb: 7}"),
        says="mig.strategy is mixed",
    ),
    Case("mps-unsupported", MPS_POOL.replace("L4", "V100").replace("4}", "17}"), MPS_POOL, "at most 16"),
    Case("mps-unified-memory", "profile: dgx-spark\n" + MPS_POOL.replace("L4", "GB10"), MPS_POOL, "no memory limit"),
    Case("mig-layout-invalid", "pools:\n" + mig_pool("{1g.10gb: 7}", "GB10"), SLICED, "GB10 has no MIG"),
    Case(
        "mig-layout-invalid",
        bad="pools:\n" + mig_pool("{3g.40gb: 2, 1g.10gb: 1}"),
        good="pools:\n" + mig_pool("{3g.40gb: 1, 4g.40gb: 1}"),
        says="does not fit",
    ),
    Case(
        "mig-layout-invalid",
        bad=operator(nodes=cut("all-1g.10gb", "NVIDIA-H200")),
        good=operator(nodes=cut("all-1g.18gb", "NVIDIA-H200")),
        says="did you mean '1g.18gb'?",
    ),
    Case("mig-strategy", operator(nodes=cut("all-balanced")), operator(MIXED, nodes=cut("all-balanced")), "mixed"),
    Case(
        "mig-strategy",
        bad=operator(OWN_LAYOUTS, map=config_map(LAYOUTS, "layouts", "config.yaml"), nodes=cut("halves")),
        good=operator(OWN_LAYOUTS | MIXED, map=config_map(LAYOUTS, "layouts", "config.yaml"), nodes=cut("halves")),
        says="leaves some cards whole",
    ),
    Case("mig-config-not-loaded", operator("migManager: {config: {default: all-1g.10gb}}"), operator(), "label each"),
    Case(
        "mig-config-not-loaded",
        bad=operator(OWN_LAYOUTS, map=config_map(LAYOUTS, "layouts", "layouts.yaml")),
        good=operator(OWN_LAYOUTS, map=config_map(LAYOUTS, "layouts", "config.yaml")),
        says="no key config.yaml",
    ),
    Case(
        "mig-config-not-loaded",
        bad="pools:\n" + mig_pool("{1g.10gb: 7}") + "values: {gpu-operator: {migManager: {enabled: false}}}",
        good="pools:\n" + mig_pool("{1g.10gb: 7}"),
        says="MIG manager is off",
    ),
]
