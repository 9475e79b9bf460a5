"""Volcano, vGPU and storage on one 8 x H200 node. The tests share a sandbox, and each builds on the one before."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.e2e.harness import eventually, sandboxed
from tests.support import stack_text
from tests.volcano.samples import queue, thing

STACK = """
pools:
  big: {gpu: H200, gpusPerNode: 8, nodes: [h200-1], sharing: {mode: vgpu}}
volcano:
  queues:
    default: {capability: {cpu: 4}}
    science: {deserved: {volcano.sh/vgpu-memory: 200Gi}}
    biology: {parent: science, deserved: {volcano.sh/vgpu-memory: 100Gi}}
  dashboard: {enabled: true}
storage:
  nfs: {server: nas.example.com, path: /exports/jobs}
  volumes:
    datasets: {server: nas.example.com, path: /exports/datasets, readOnly: true}
"""
MEMORY = "volcano.sh/vgpu-memory"
POLICIES = "admissionregistration.k8s.io/v1"
# The sandbox calls no webhooks. This policy refuses every Queue in the words that an unready one would cause.
UNREADY_WEBHOOK = [
    thing(
        POLICIES,
        "ValidatingAdmissionPolicy",
        "unready",
        spec={
            "matchConstraints": {
                "resourceRules": [
                    {
                        "apiGroups": ["scheduling.volcano.sh"],
                        "apiVersions": ["*"],
                        "operations": ["CREATE"],
                        "resources": ["queues"],
                    }
                ]
            },
            "validations": [
                {
                    "expression": "object.metadata.name in ['root', 'default']",
                    "message": "failed calling webhook: connection refused",
                }
            ],
        },
    ),
    thing(
        POLICIES,
        "ValidatingAdmissionPolicyBinding",
        "unready",
        spec={"policyName": "unready", "validationActions": ["Deny"]},
    ),
]


def volcano_is_installed(cluster):
    return "volcano" in cluster.box.run("helm", "list", "--deployed", "--all-namespaces", "--short").stdout.split()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """After a first `up` during which queues were refused until well after Helm had finished."""
    with (
        sandboxed("h200", tmp_path_factory.mktemp("volcano"), stack_text(STACK)) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        cluster.apply(*UNREADY_WEBHOOK)
        up = pool.submit(cluster.up)
        while not (up.done() or volcano_is_installed(cluster)):
            time.sleep(1)
        time.sleep(3)
        cluster.box.run("kubectl", "delete", "validatingadmissionpolicybinding", "unready")
        up.result()
        yield cluster


def queues(cluster):
    return {one["metadata"]["name"]: one["spec"] for one in cluster.items("queues")}


def test_the_queues_survive_a_webhook_that_is_not_ready(cluster):
    found = queues(cluster)
    assert set(found) == {"root", "default", "science", "biology"}
    assert (found["biology"]["parent"], found["biology"]["deserved"]) == ("science", {MEMORY: "5120"})
    assert found["default"]["capability"] == {"cpu": "4"}


def test_eight_h200_advertise_their_memory_with_the_derived_factor(cluster):
    expected = {"volcano.sh/vgpu-number": 80, MEMORY: 57504, "volcano.sh/vgpu-cores": 800}
    eventually(cluster.advertised, {"big": expected})
    assert cluster.outputs()["usage"]["big"]["memoryUnitMiB"] == 20


def test_the_dashboard_has_an_endpoint_on_its_images_port_and_cannot_write(cluster):
    def endpoints():
        found = cluster.items("endpointslices", "-A", "-l", "kubernetes.io/service-name=volcano-dashboard")
        return [port["port"] for piece in found for port in piece["ports"] or ()]

    def may(*action):
        account = "--as=system:serviceaccount:volcano-system:volcano-dashboard"
        return cluster.box.run("kubectl", "auth", "can-i", *action, account, check=False).stdout.strip()

    eventually(endpoints, [8080])
    assert (may("list", "jobs.batch.volcano.sh"), may("create", "jobs.batch.volcano.sh")) == ("yes", "no")


def test_a_volume_outlives_its_claim(cluster):
    request = {
        "accessModes": ["ReadWriteMany"],
        "storageClassName": "nfs-client",
        "resources": {"requests": {"storage": "1Gi"}},
    }

    def phases():
        return {one["spec"]["claimRef"]["name"]: one["status"]["phase"] for one in cluster.items("pv")}

    cluster.apply(thing("v1", "PersistentVolumeClaim", "results", spec=request))
    eventually(phases, {"datasets": "Bound", "results": "Bound"})
    cluster.box.run("kubectl", "delete", "pvc", "results")
    eventually(phases, {"datasets": "Bound", "results": "Released"})


def test_the_guides_factor_is_refused_before_any_change(cluster):
    before = cluster.pod_templates()
    with cluster.spec() as spec:
        spec["vgpu"] = {"memoryFactor": 10}
    refused = cluster.up(check=False)
    assert refused.returncode
    assert "vgpu-memory-factor" in refused.stdout
    assert cluster.pod_templates() == before


@pytest.fixture(scope="module")
def before_edits(cluster):
    """One update makes the edits of the next tests. Gives the pod templates from before it."""
    before = cluster.pod_templates()
    with cluster.spec() as spec:
        spec["vgpu"] = {"memoryFactor": 10}
        spec["waivers"] = [{"rule": "vgpu-memory-factor", "reason": "to see what the guides' factor does"}]
        spec["storage"]["volumes"]["datasets"]["path"] = "/exports/moved"
        del spec["volcano"]["queues"]["biology"], spec["volcano"]["queues"]["default"]
    cluster.up()
    return before


def test_that_factor_forced_by_a_waiver_gives_no_memory_and_restarts_the_scheduler(cluster, before_edits):
    eventually(cluster.advertised, {"big": {"volcano.sh/vgpu-number": 80, "volcano.sh/vgpu-cores": 800}})
    assert cluster.pod_templates()["volcano-scheduler"] != before_edits["volcano-scheduler"]


def test_a_removed_queue_goes_but_default_only_loses_our_fields(cluster, before_edits):
    assert set(queues(cluster)) == {"root", "default", "science"}
    assert "capability" not in queues(cluster)["default"]


def test_a_static_volume_can_move(cluster, before_edits):
    bound = [one["spec"]["nfs"]["path"] for one in cluster.items("pv") if one["status"]["phase"] == "Bound"]
    assert bound == ["/exports/moved"]


def test_queues_survive_a_destroy_even_with_no_preview(cluster):
    cluster.apply(queue("mine"))
    before = set(queues(cluster))
    assert {"mine", "science"} < before

    refused = cluster.pulumi("destroy", "--yes", "--skip-preview", check=False)
    assert refused.returncode
    assert "protected" in refused.stdout
    assert set(queues(cluster)) == before

    cluster.pulumi("destroy", "--yes", "--skip-preview", "--exclude-protected")
    assert set(queues(cluster)) == before
    assert cluster.box.run("helm", "list", "--all", "--all-namespaces", "--short").stdout.split() == ["volcano"]
