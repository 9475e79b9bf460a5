"""The class of each kind of change, and the pools that it touches."""

from dataclasses import replace

import pytest
import yaml

from gpu_platform.core.blueprint import Blueprint
from gpu_platform.core.tree import merge
from gpu_platform.core.versions import NFS_PROVISIONER
from gpu_platform.review.impact.compare import compare
from tests.support import blueprint, node, stack

BASE = yaml.safe_load("""
driver: {version: "580.126.20"}
versions: {gpu-operator: v26.7.0}
pools:
  whole: {gpu: H100-80GB, gpusPerNode: 8, nodes: [h-1, h-2]}
  sliced: {gpu: A10, gpusPerNode: 2, count: 3, selector: {group: a}, sharing: {mode: time-slicing, replicas: 4}}
  cut: {gpu: A100-80GB, nodes: [a-1], sharing: {mode: mig, profiles: {1g.10gb: 7}}}
  claims: {gpu: L4, nodes: [l-1], sharing: {mode: dra}}
""")
EVERY_POOL = "whole sliced cut claims"
HOST_DRIVER = "driver: {owner: host}"
MPS = "pools: {mps: {gpu: T4, nodes: [t-1], sharing: {mode: mps, replicas: 2}}}"
VGPU = "pools: {vgpu: {gpu: A10, nodes: [v-1], sharing: {mode: vgpu}}}"
QUEUES = "volcano: {queues: {a: {weight: 1}, default: {weight: 1}}}"
NFS = "storage: {nfs: {server: nas, path: /a}, volumes: {data: {server: nas, path: /b}}}"
TAINT = "pools: {whole: {taints: ['team=a:NoSchedule']}}"
LINE = "versions: {{gpu-operator: {}}}".format


def without_nulls(tree):
    return {k: without_nulls(v) for k, v in tree.items() if v is not None} if isinstance(tree, dict) else tree


def plan(*edits):
    """BASE under these edits, in which a null removes a key."""
    return stack(without_nulls(merge(BASE, *(yaml.safe_load(edit) or {} for edit in edits)))).blueprint


def case(edit, kind, disruption, *, given="", restart="", evict="", loss=""):
    levels = {"restart": restart, "evict": evict, "data-loss": loss}
    pools = {pool: level for level, names in levels.items() for pool in names.split()}
    return pytest.param(given, edit, kind, disruption, pools, id=f"{kind} {edit}")


CASES = [
    case("pools: {whole: {nodes: [h-1, h-2, h-3]}}", "node-added", "none"),
    case("pools: {more: {gpu: T4, nodes: [t-1]}}", "node-added", "none"),
    case("pools: {sliced: {count: 9}}", "node-added", "none"),
    case("pools: {sliced: {count: 2}}", "node-removed", "evict", evict="sliced"),
    case("pools: {whole: null}", "node-removed", "evict", evict="whole"),
    case(
        "pools: {whole: {nodes: [h-1]}, b: {gpu: H100-80GB, gpusPerNode: 8, nodes: [h-2]}}",
        "node-pool",
        "evict",
        evict="whole b",
    ),
    case("pools: {sliced: {selector: {group: b}}}", "node-selector", "evict", evict="sliced"),
    case("pools: {whole: {gpu: H200}}", "hardware", "evict", evict="whole"),
    case("pools: {whole: {sharing: {mode: dra}}}", "advertiser", "evict", evict="whole"),
    # Feature discovery reads the sharing config too, and also runs on DRA nodes.
    case("pools: {sliced: {sharing: {replicas: 8}}}", "more-slices", "restart", restart=EVERY_POOL),
    case(
        "pools: {sliced: {sharing: {replicas: 2}}}", "fewer-slices", "evict", restart="whole cut claims", evict="sliced"
    ),
    case(
        "pools: {sliced: {sharing: {rename: true}}}",
        "resource-removed",
        "evict",
        restart="whole cut claims",
        evict="sliced",
    ),
    case("pools: {sliced: {sharing: {mode: mps}}}", "mps", "evict", restart="whole cut claims", evict="sliced"),
    case("pools: {sliced: {sharing: {replicas: 8}}}", "mps", "evict", given=MPS, restart=EVERY_POOL, evict="mps"),
    # As many devices as before, under the same name.
    case(
        "pools: {cut: {sharing: {profiles: {3g.40gb: null, 2g.20gb: 2}}}}",
        "mig-layout",
        "evict",
        given="pools: {cut: {sharing: {profiles: {1g.10gb: null, 3g.40gb: 2}}}}",
        restart="whole",
        evict="cut",
    ),
    case("driver: {version: '595.91.07'}", "driver", "evict", evict=EVERY_POOL),
    case("driver: {version: '595.91.07'}", "driver", "evict", given=HOST_DRIVER, evict=EVERY_POOL),
    case(HOST_DRIVER, "driver", "evict", evict=EVERY_POOL),
    case("mirror: {registry: mirror.example.com}", "driver", "evict", evict=EVERY_POOL),
    case("mirror: {registry: mirror.example.com}", "operands", "restart", given=HOST_DRIVER, restart=EVERY_POOL),
    case("mirror: {charts: ./charts}", "mirror", "none"),
    case(TAINT, "driver", "restart", restart=EVERY_POOL),
    case(TAINT, "driver", "evict", given=LINE("v26.3.3"), evict=EVERY_POOL),
    case("cluster: {distribution: rke2}", "toolkit", "restart", restart=EVERY_POOL),
    case("exporter: {owner: none}", "program-stopped", "restart", restart=EVERY_POOL),
    case(LINE("v26.7.0"), "driver", "evict", given=LINE("v26.3.3"), evict=EVERY_POOL),
    case(LINE("v26.7.0"), "upgrade", "restart", given=f"{HOST_DRIVER}\n{LINE('v26.3.3')}", restart=EVERY_POOL),
    case(LINE("v26.7.0"), "operator-line", "evict", given=f"{HOST_DRIVER}\n{LINE('v25.10.1')}", evict=EVERY_POOL),
    case(LINE("v26.3.3"), "operator-line", "evict", given=HOST_DRIVER, evict=EVERY_POOL),
    case("versions: {dra-driver-nvidia-gpu: 0.4.1}", "upgrade", "restart", restart="claims"),
    case("versions: {nvidia-dra-driver-gpu: 25.12.0}", "dra-renumbering", "evict", evict="claims"),
    case("releases: {gpu-operator: {namespace: nvidia}}", "release-removed", "evict", evict=EVERY_POOL),
    case("cluster: {context: other}", "cluster-context", "evict", evict=EVERY_POOL),
    case("cluster: {context: other}", "cluster-context", "data-loss", given=QUEUES, loss=EVERY_POOL),
    case("cluster: {kubernetes: '1.35'}", "cluster-facts", "none"),
    case("waivers: [{rule: node-not-found, reason: soon}]", "waivers", "none"),
    case("vgpu: {memoryFactor: 4}", "vgpu-factor", "evict", given=VGPU, evict="vgpu"),
    case(
        "pools: {big: {gpu: H200, gpusPerNode: 8, nodes: [v-2], sharing: {mode: vgpu}}}",
        "vgpu-factor",
        "evict",
        given=VGPU,
        evict="vgpu",
    ),
    case("vgpu: {splitCount: 20}", "more-slices", "restart", given=VGPU, restart="vgpu"),
    case(QUEUES, "release-added", "none"),
    case("volcano: {queues: {a: {weight: 3}, b: {}}}", "queue", "none", given=QUEUES),
    case("volcano: {queues: {default: null}}", "queue", "none", given=QUEUES),
    case("volcano: {queues: {a: null}}", "queue-removed", "data-loss", given=QUEUES),
    case("volcano: null", "volcano-removed", "data-loss", given=QUEUES, loss=EVERY_POOL),
    case("releases: {volcano: {name: batch}}", "volcano-removed", "data-loss", given=QUEUES, loss=EVERY_POOL),
    case("volcano: {scheduler: {placement: spread}}", "scheduler", "restart", given=QUEUES),
    case("volcano: {protect: false}", "protection", "none", given=QUEUES),
    case("volcano: {dashboard: {enabled: true}}", "platform-pods", "none", given=QUEUES),
    case("storage: {nfs: null}", "storage-removed", "data-loss", given=NFS),
    case("storage: {nfs: {className: shared}}", "storage-removed", "data-loss", given=NFS),
    case("storage: {volumes: {data: {path: /c}}}", "storage-replaced", "data-loss", given=NFS),
    case("storage: {volumes: {data: {size: 2Ti}}}", "storage-replaced", "evict", given=NFS),
    case("values: {gpu-operator: {devicePlugin: {versoin: v1}}}", "unclassified", "evict", evict=EVERY_POOL),
    case("values: {gpu-operator: {gds: {enabled: true}}}", "unclassified", "evict", evict=EVERY_POOL),
]


@pytest.mark.parametrize(("given", "edit", "kind", "disruption", "pools"), CASES)
def test_class_and_pools(given, edit, kind, disruption, pools):
    impact = compare(plan(given), plan(given, edit))
    kinds = {change.kind for change in impact.changes}

    assert kind in kinds
    assert ("unclassified" in kinds) == (kind == "unclassified")
    assert str(impact.disruption) == disruption
    assert {
        name: str(pool.disruption) for name, pool in impact.pools.items() if str(pool.disruption) != "none"
    } == pools


def test_pinning_what_was_the_default_changes_nothing():
    assert compare(plan("driver: null"), plan("driver: {version: '595.91.07'}")).changes == ()


def test_writing_out_the_storage_class_that_the_chart_chose_changes_nothing():
    by_us = plan("storage: {nfs: {server: nas, path: /a}}")
    (release,) = by_us.releases_of(NFS_PROVISIONER)
    kept = {key: value for key, value in release.values["storageClass"].items() if "name" not in key.lower()}
    by_hand = replace(release, values={**release.values, "storageClass": kept})
    assert compare(Blueprint((by_hand,)), Blueprint((release,))).changes == ()


def test_an_upgrade_lists_the_versions_that_it_moves():
    versions = compare(plan("driver: null", LINE("v26.3.3")), plan("driver: null")).versions
    assert {("gpu-operator", "v26.3.3", "v26.7.0"), ("driver", "580.126.20", "595.91.07")} <= set(versions)


def test_only_the_nodes_that_go_count_as_affected():
    impact = compare(plan(), plan("pools: {sliced: {count: 1}, whole: {nodes: [h-2, h-3]}}"))
    assert (impact.pools["sliced"].node_count, impact.pools["whole"].node_names) == (2, ["h-1"])


def test_an_object_that_no_rule_knows_is_unclassified():
    def with_limit(limit):
        quota = {"apiVersion": "example.com/v1", "kind": "Budget", "metadata": {"name": "a"}, "spec": {"limit": limit}}
        return blueprint({"budget.yaml": quota, "nodes.yaml": node()})

    (change,) = compare(with_limit(1), with_limit(2)).changes
    assert (change.kind, str(change.disruption), change.keys) == ("unclassified", "evict", ("spec.limit",))


def test_live_nodes_with_no_pool_count_under_the_one_that_they_join():
    nodes = [node(name, "NVIDIA-A10", labels={"group": "a"}) for name in ("ip-1", "ip-2")]
    wanted = stack("pools: {group: {gpu: A10, gpusPerNode: 2, count: 2, selector: {group: a}}}").blueprint
    live = blueprint({"nodes.yaml": nodes, "gpu-operator@v26.7.0.values.yaml": wanted.releases[0].values})

    impact = compare(live, wanted)

    assert {name: (pool.before, pool.after) for name, pool in impact.pools.items()} == {
        "group": ({"nvidia.com/gpu": 4}, {"nvidia.com/gpu": 4})
    }
    assert (str(impact.disruption), impact.pools["group"].node_names) == ("none", ["ip-1", "ip-2"])
