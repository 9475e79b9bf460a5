"""A cluster that was set up by hand: `detect`, `adopt` and `up`; then drift, and what a destroy leaves.

The tests share one sandbox and run in order.
"""

import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from gpu_platform.core.tree import leaves
from tests.e2e.harness import eventually, sandboxed
from tests.e2e.test_day_two import verify
from tests.support import node, stack_text

HARDWARE = stack_text(
    pools={
        "a": {"gpu": "A10", "gpusPerNode": 2, "nodes": ["sliced"]},
        "b": {"gpu": "L4", "gpusPerNode": 2, "nodes": ["claimed"]},
        "c": {"gpu": "A10", "gpusPerNode": 4, "nodes": ["split"]},
    }
)
TOKEN = "tok-5f1d0c9a"
BY_HAND = """
apiVersion: v1
kind: Namespace
metadata: {name: gpu}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: slicing, namespace: gpu}
data:
  any: |
    version: v1
    sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 3}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: volcano-vgpu-device-config, namespace: kube-system}
data:
  device-config.yaml: |
    nvidia:
      resourceCountName: volcano.sh/vgpu-number
      resourceMemoryName: volcano.sh/vgpu-memory
      resourceCoreName: volcano.sh/vgpu-cores
      deviceSplitCount: 5
      gpuMemoryFactor: 10
"""
VALUES = {
    "gpu-operator": {
        "cdi": {"enabled": False},
        "driver": {"version": "580.126.20"},
        "devicePlugin": {"config": {"name": "slicing", "default": "any"}},
        "dcgmExporter": {"env": [{"name": "UPLOAD_TOKEN", "value": TOKEN}]},
        "operator": {"logging": {"level": "debug"}},
    },
    "dra-driver-nvidia-gpu": {
        "gpuResourcesEnabledOverride": True,
        "nvidiaDriverRoot": "/run/nvidia/driver",
        "resources": {"computeDomains": {"enabled": False}},
        "kubeletPlugin": {"nodeSelector": {"kubernetes.io/hostname": "claimed"}},
    },
    "volcano": {},
}
RELEASES = {"gpu-operator": ("nvidia", "gpu"), "dra-driver-nvidia-gpu": ("dra", "gpu"), "volcano": ("volcano", "batch")}
CAPACITY = {
    "a10-time-slicing": {"nvidia.com/gpu": 2 * 3},
    "l4-dra": {"gpu.nvidia.com": 2},
    "a10-vgpu": {"volcano.sh/vgpu-number": 4 * 5, "volcano.sh/vgpu-memory": 4 * 2302, "volcano.sh/vgpu-cores": 400},
}
QUEUE = {"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": "research"}}
CLAIM = {
    "apiVersion": "resource.k8s.io/v1",
    "kind": "ResourceClaim",
    "metadata": {"name": "mine"},
    "spec": {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com"}}]}},
}


def plugin(name, image, on, selector=None):
    labels = selector or {"name": name}
    spec = {"nodeSelector": {"kubernetes.io/hostname": on}, "containers": [{"name": name, "image": image}]}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": "kube-system"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}},
    }


def vgpu_plugin(selector=None):
    return plugin("volcano-device-plugin", "projecthami/volcano-vgpu-device-plugin:v1.12.0", "split", selector)


def pod(name, limits=None, **claim):
    resources = {"claims": [{"name": "gpu"}]} if claim else {"limits": limits}
    spec = {"containers": [{"name": "work", "image": "cuda", "resources": resources}]}
    claims = {"resourceClaims": [{"name": "gpu", **claim}]} if claim else {}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec | claims}


def kubectl(deployment, line):
    return deployment.box.run("kubectl", *shlex.split(line)).stdout


def chart(deployment, name):
    return f"{deployment.box.env['GPU_PLATFORM_CHARTS']}/{name}"


def adopt(deployment):
    return deployment.box.run("gpu-platform", "adopt", "-s", deployment.stack, check=False)


def users_objects(deployment):
    found = deployment.items("pods,resourceclaims,queues")
    return {one["metadata"]["uid"]: one.get("status", {}).get("phase") for one in found}


def driver_settings(deployment):
    """What the driver's pods follow from. To the operator an empty list is the same as none."""
    spec = deployment.items("clusterpolicies")[0]["spec"]
    return {path: value for path, value in leaves({key: spec[key] for key in ("driver", "daemonsets")}) if value != []}


def phases(deployment):
    return [one["status"]["phase"] for one in deployment.items("pods")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with sandboxed("prod", tmp_path_factory.mktemp("adopt"), HARDWARE) as deployment:

        def install(name):
            release, home = RELEASES[name]
            command = ["helm", "install", release, chart(deployment, name), "-n", home, "--create-namespace", "-f", "-"]
            deployment.box.run(*command, input=json.dumps(VALUES[name]))

        kubectl(deployment, "label node claimed split nvidia.com/gpu.deploy.device-plugin=false")
        deployment.apply(*yaml.safe_load_all(BY_HAND), vgpu_plugin())
        with ThreadPoolExecutor() as threads:
            list(threads.map(install, RELEASES))
        workloads = pod("slice", {"nvidia.com/gpu": 1}), pod("share", {"volcano.sh/vgpu-number": 1})
        deployment.apply(QUEUE, CLAIM, pod("claim", resourceClaimName="mine"), *workloads)
        eventually(lambda: phases(deployment), ["Running"] * 3)
        deployment.stack_file.write_text(deployment.box.run("gpu-platform", "detect").stdout)
        yield deployment


def test_detect_describes_what_runs_and_leaves_secrets_out(site):
    text = site.stack_file.read_text()
    spec = yaml.safe_load(text)["config"]["gpu-platform:spec"]
    assert site.predicted() == CAPACITY
    assert spec["releases"]["gpu-operator"] == {"name": "nvidia", "namespace": "gpu"}
    assert spec["values"]["gpu-operator"]["operator"] == {"logging": {"level": "debug"}}
    assert set(spec["versions"]) == set(RELEASES)
    assert TOKEN not in text
    assert "dcgmExporter.env[0]" in text


def test_a_plugin_from_kubectl_is_refused_with_a_step_that_works(site):
    site.apply(plugin("old-plugin", "nvcr.io/nvidia/k8s-device-plugin:v0.17.4", "sliced"))
    refused = adopt(site)
    assert (refused.returncode, "both hand out the GPUs of node sliced" in refused.stdout) == (1, True), refused
    site.box.run("sh", "-c", next(line for line in refused.stdout.splitlines() if "kubectl patch" in line))


def test_adopt_and_up_reinstall_nothing(site):
    with site.spec() as spec:
        spec["volcano"]["queues"] = {"research": {"weight": 2}}
    before, daemon_set = users_objects(site), "get daemonset volcano-device-plugin -n kube-system -o jsonpath={..uid}"
    plugin_before, driver_before = kubectl(site, daemon_set), driver_settings(site)

    adopted = adopt(site)
    assert adopted.returncode == 0, adopted
    assert "secret values that the next `up` removes: dcgmExporter.env[0]" in adopted.stdout
    assert TOKEN not in adopted.stdout + adopted.stderr + site.pulumi("stack", "export", "--show-secrets").stdout
    site.up()

    releases = json.loads(site.box.run("helm", "list", "-A", "-o", "json").stdout)
    found = {(one["name"], one["namespace"]): (one["revision"], one["status"]) for one in releases}
    assert found == dict.fromkeys(RELEASES.values(), ("2", "deployed"))
    assert (users_objects(site), kubectl(site, daemon_set)) == (before, plugin_before)
    assert driver_settings(site) == driver_before
    assert site.advertised() == CAPACITY
    site.pulumi("preview", "--expect-no-changes")
    kubectl(site, "delete daemonset old-plugin -n kube-system")
    assert "Nothing to adopt" in adopt(site).stdout
    status, report, _ = verify(site, "--wait", "--timeout", "30")
    assert status == 0, [one["message"] for one in report["findings"]]
    assert "Disruption: restart" in adopted.stdout, adopted.stdout


def test_verify_names_each_drift(site):
    config = json.loads(kubectl(site, "get configmap volcano-vgpu-device-config -n kube-system -o json"))["data"]
    config = {key: text.replace("gpuMemoryFactor: 10", "gpuMemoryFactor: 1") for key, text in config.items()}
    for line in (
        "label node sliced nvidia.com/device-plugin.config-",
        "annotate node claimed sandbox.gpu-platform.dev/lost-gpus=1",
        f"patch configmap volcano-vgpu-device-config -n kube-system -p {shlex.quote(json.dumps({'data': config}))}",
        "delete pods -n kube-system -l name=volcano-device-plugin",
        """patch clusterpolicy cluster-policy --type=merge -p '{"spec": {"dcgmExporter": {"enabled": false}}}'""",
        "delete queue research",
        "scale deployment volcano-scheduler -n batch --replicas 0",
        "cordon split",
    ):
        kubectl(site, line)
    upgrade = ["dra", chart(site, "dra-driver-nvidia-gpu"), "-n", "gpu", "--reuse-values", "--set", "logVerbosity=7"]
    site.box.run("helm", "upgrade", *upgrade)
    site.apply(node("stray"), pod("mig", {"nvidia.com/mig-1g.10gb": 1}), pod("lost", resourceClaimTemplateName="gone"))
    expected = [
        ("node-labels-differ", "sliced", "lacks the label nvidia.com/device-plugin.config"),
        ("node-capacity-differs", "sliced", "2 nvidia.com/gpu, not 6. Likely cause: it lacks the label"),
        ("node-capacity-differs", "claimed", "1 gpu.nvidia.com, not 2. Likely cause: it shows 1 x L4"),
        ("node-capacity-differs", "split", "0 volcano.sh/vgpu-memory, not 9208. Likely cause: the plugin's memory"),
        ("object-differs", None, "ConfigMap/volcano-vgpu-device-config"),
        ("object-differs", None, "spec.dcgmExporter.enabled is false, not true"),
        ("object-differs", None, "spec.replicas is 0, not 1"),
        ("object-missing", None, "Queue/research"),
        ("node-unavailable", "split", "cordoned"),
        ("release-differs", None, "logVerbosity is 7"),
        ("node-in-no-pool", "stray", "has GPUs"),
        ("gpu-pod-pending", None, "no node advertises 1 nvidia.com/mig-1g.10gb"),
        ("claim-pending", None, "no ResourceClaimTemplate gone"),
        ("vgpu-memory-factor", None, ""),
    ]

    def unreported():
        status, report, _ = verify(site)
        found = [(one["rule"], one.get("node"), one["message"]) for one in report["findings"]]

        def reported(rule, on, words):
            return any(rule == name and on in (None, where) and words in said for name, where, said in found)

        return status, [drift for drift in expected if not reported(*drift)]

    eventually(unreported, (1, []), seconds=20)


def test_the_commands_that_verify_gives_undo_the_edits(site):
    kubectl(site, "annotate node claimed sandbox.gpu-platform.dev/lost-gpus-")
    kubectl(site, "delete node stray")
    kubectl(site, "delete pods mig lost")
    with site.spec() as spec:
        spec["wait"] = {"enabled": False}
    site.pulumi("up", "--refresh", "--yes")
    for fix in (one["fix"] for one in verify(site)[1]["findings"] if ": helm " in one["fix"]):
        site.box.run("sh", "-c", fix[fix.index("helm ") :])
    kubectl(site, "delete pods -n kube-system -l name=volcano-device-plugin")
    status, report, _ = verify(site, "--wait", "--timeout", "20")
    assert status == 0, [one["message"] for one in report["findings"]]


def test_verify_lists_what_a_destroy_leaves(site):
    site.pulumi("state", "unprotect", "--all", "--yes")
    site.pulumi("destroy", "--yes", "--skip-preview")
    status, report, _ = verify(site)
    first, *left = report["findings"]
    assert (status, first["rule"], {one["rule"] for one in left}) == (1, "stack-not-deployed", {"left-behind"})
    said = " ".join(one["message"] for one in left)
    assert "clusterpolicies.nvidia.com" in said
    assert "Namespace batch, gpu remains" in said


@pytest.mark.skipif(not os.environ.get("GPU_PLATFORM_TEST_THOROUGH"), reason="set GPU_PLATFORM_TEST_THOROUGH=1")
def test_a_volcano_from_kubectl_is_handed_over_and_an_immutable_field_is_refused(site):
    kubectl(site, "uncordon split")
    render = ["helm", "template", "volcano", chart(site, "volcano"), "-n", "batch", "-a", "sandbox.gpu-platform.dev/v1"]
    (site.project / "MANIFEST").write_text(site.box.run(*render).stdout)
    kubectl(site, "apply -n batch -f MANIFEST")
    kubectl(site, "wait --for condition=established crd/queues.scheduling.volcano.sh")
    site.apply(QUEUE, vgpu_plugin(selector={"app": "other"}))
    identities = "get queue/research deployment/volcano-scheduler -n batch -o jsonpath={..metadata.uid}"
    before = kubectl(site, identities)

    refused = adopt(site)
    assert (refused.returncode, "volcano was installed without Helm" in refused.stdout) == (1, True), refused
    for step in (line for line in refused.stdout.splitlines() if "-f MANIFEST" in line):
        site.box.run("sh", "-c", step)
    refused = adopt(site)
    assert "DaemonSet/volcano-device-plugin: spec.selector" in refused.stderr, refused
    assert not json.loads(site.pulumi("stack", "export").stdout)["deployment"].get("resources")
    kubectl(site, "delete daemonset volcano-device-plugin -n kube-system")
    assert adopt(site).returncode == 0
    site.up()
    assert kubectl(site, identities) == before
