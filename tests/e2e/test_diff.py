"""Each kind of change is predicted by `diff`, then applied, on one sandbox. Each edit builds on those before it."""

import json
import shutil

import pytest

from gpu_platform.core.tree import merge
from tests.e2e.harness import eventually, sandboxed
from tests.support import cli, stack_text

START = """
driver: {version: "580.126.20"}
values: {gpu-operator: {operator: {upgradeCRD: false}}}  # Its hook would add seconds to each step.
pools:
  whole: {gpu: A10, gpusPerNode: 2, nodes: [a10-1]}
  sliced: {gpu: A10, gpusPerNode: 2, nodes: [a10-2], sharing: {mode: time-slicing, replicas: 4}}
  cut: {gpu: A100-80GB, nodes: [a100-1], sharing: {mode: mig, profiles: {1g.10gb: 7}}}
  group: {gpu: L4, count: 1, selector: {group: l4}}
"""
OWN_POLICY = """
from pulumi_policy import EnforcementLevel, StackValidationPolicy

own_policy = StackValidationPolicy(
    "frozen", "A change freeze", lambda _, report: report("no changes this week"), EnforcementLevel.MANDATORY
)
PolicyPack("""


def pools(**edits):
    return lambda spec: spec["pools"].update(merge({name: spec["pools"].get(name, {}) for name in edits}, edits))


def sharing(pool, **settings):
    return lambda spec: spec["pools"][pool].update(sharing=settings)


def section(**sections):
    return lambda spec: spec.update(sections)


# The kind that `diff` must name, the disruption, and the edit.
CHANGES = [
    ("node-added", "none", pools(whole={"nodes": ["a10-1", "a10-3"]}, group={"count": 2})),
    ("node-facts", "none", pools(whole={"os": "ubuntu24.04"}, extra={"gpu": "L4", "nodes": ["l4-1"]})),
    ("waivers", "none", section(waivers=[{"rule": "cluster-version-mismatch", "reason": "an upgrade"}])),
    ("node-pool", "evict", pools(whole={"nodes": ["a10-1"]}, sliced={"nodes": ["a10-2", "a10-3"]})),
    ("node-removed", "evict", pools(sliced={"nodes": ["a10-2"]})),
    ("more-slices", "restart", sharing("sliced", mode="time-slicing", replicas=8)),
    ("fewer-slices", "evict", sharing("sliced", mode="time-slicing", replicas=2)),
    ("mig-layout", "evict", sharing("cut", mode="mig", profiles={"3g.40gb": 2})),
    ("driver", "evict", section(driver={"version": "595.91.07"})),
    ("advertiser", "evict", sharing("extra", mode="dra")),
    ("claim-template", "none", section(dra={"namespaces": ["default", "research"]})),
    ("program-stopped", "restart", section(exporter={"owner": "none"})),
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with sandboxed("review", tmp_path_factory.mktemp("review"), stack_text(START)) as deployment:
        deployment.up()
        yield deployment


def edit(cluster, change):
    """Returns the two files to compare."""
    old = shutil.copy(cluster.stack_file, cluster.project / "old.yaml")
    with cluster.spec() as spec:
        change(spec)
    return old, cluster.stack_file


def capacity(report, side):
    return {name: pool[side] for name, pool in report["pools"].items() if pool[side]}


def pods_by_pool(cluster):
    found = cluster.items("nodes,pods", "--all-namespaces")
    nodes = {one["metadata"]["name"]: one["metadata"]["labels"] for one in found if one["kind"] == "Node"}
    pods = {}
    for pod in (one for one in found if one["kind"] == "Pod"):
        if any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", ())):
            pool = nodes.get(pod["spec"].get("nodeName"), {}).get("gpu-platform/pool")
            pods.setdefault(pool, set()).add(pod["metadata"]["uid"])
    return pods


@pytest.mark.parametrize(("kind", "disruption", "change"), CHANGES, ids=[kind for kind, *_ in CHANGES])
def test_the_cluster_does_what_was_predicted(cluster, kind, disruption, change):
    advertised, templates, pods = cluster.advertised(), cluster.pod_templates(), pods_by_pool(cluster)
    report = json.loads(cli("diff", *edit(cluster, change), "--format", "json").stdout)
    assert report["disruption"] == disruption
    assert kind in [found["kind"] for found in report["changes"]]
    assert capacity(report, "before") == advertised

    cluster.box.join_nodes()
    cluster.up()

    if kind == "driver":  # `up` is not green until the new driver runs everywhere.
        drivers = cluster.items("pods", "--all-namespaces", "--selector", "app=nvidia-driver-daemonset")
        running = [pod for pod in drivers if "deletionTimestamp" not in pod["metadata"]]
        assert {pod["spec"]["containers"][0]["image"].split(":")[1].split("-")[0] for pod in running} == {"595.91.07"}
    eventually(cluster.advertised, capacity(report, "after"))
    if disruption == "none":
        assert cluster.pod_templates() == templates
    if disruption == "restart" or kind == "driver":
        eventually(lambda: cluster.pod_templates() != templates, True)
    # A pod of an earlier step may still be rolling, but only where that step changed a template.
    if kind in ("node-added", "node-facts", "waivers", "node-pool", "node-removed"):
        survivors = pods_by_pool(cluster)
        calm = [name for name, pool in report["pools"].items() if pool["disruption"] == "none" and name in pods]
        assert calm
        assert all(pods[name] <= survivors[name] for name in calm)


def test_a_real_preview_is_summarised(cluster):
    files, events = edit(cluster, sharing("sliced", mode="mps", replicas=4)), cluster.project / "events.jsonl"
    pack = cluster.project / "policy" / "__main__.py"
    pack.write_text(
        pack.read_text().replace("[*policies(", "[own_policy, *policies(").replace("\nPolicyPack(", OWN_POLICY)
    )
    preview = "PULUMI_ENABLE_STREAMING_JSON_PREVIEW=true pulumi preview --refresh --policy-pack policy --json"
    cluster.box.run("sh", "-c", f"{preview} > {events.name} 2>&1", check=False)

    result = cli("diff", *files, "--preview", events, "--format", "markdown")

    assert result.exit_code == 1
    assert "- Policy frozen (mandatory): " in result.stdout
    assert "no changes this week" in result.stdout
    assert "the preview failed; the preview deletes or replaces 1 resource" in result.stdout.splitlines()[0]
    assert "**replace** gpu-sharing-plugin-config (kubernetes:core/v1:ConfigMap)" in result.stdout
    assert "values.devicePlugin.config.name" in result.stdout
