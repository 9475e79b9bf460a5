import random

import pytest

from gpu_platform.core.nodes import Node
from gpu_platform.core.placement import Placement, Requirement
from gpu_platform.core.source import Source
from gpu_platform.review.fit import matching, verdicts
from gpu_platform.review.fit.node_index import NodeIndex
from gpu_platform.review.fit.report import MOST_PER_RULE
from tests.fit.samples import GPU, beside, card_with, claimant, container, fit_of, manifest, pod, template, volcano_job
from tests.support import findings, node

POOLS = """
volcano: {enabled: true}
pools:
  big: {gpu: H100-80GB, gpusPerNode: 8, nodes: [h1, h2]}
  sliced: {gpu: A10, gpusPerNode: 4, count: 0, selector: {pool: nb}, sharing: {mode: time-slicing, replicas: 4}}
  claimed: {gpu: L4, gpusPerNode: 2, nodes: [l1], sharing: {mode: dra}}
"""
SIDECAR = container({GPU: 4}, restartPolicy="Always")


def faults(files):
    return [(one.rule, one.severity) for one in findings(files) if one.object and one.severity != "note"]


@pytest.mark.parametrize(
    ("objects", "places"),
    [
        ([pod()], {"big", "sliced"}),
        ([pod({GPU: 8})], {"big"}),
        ([pod({GPU: 9})], set()),
        ([pod(nodeSelector={"pool": "nb"})], {"sliced"}),
        ([pod(nodeSelector={"nvidia.com/gpu.product": "NVIDIA-H100-PCIe"})], {"big"}),
        ([pod(nodeSelector={"kubernetes.io/arch": "arm64"})], set()),
        ([pod(nodeName="h2")], {"big"}),
        ([pod({GPU: 8}, initContainers=[container({GPU: 8})])], {"big"}),
        ([pod({GPU: 5}, initContainers=[SIDECAR])], set()),
        ([pod(initContainers=[SIDECAR, container({GPU: 5})])], set()),
        ([pod(initContainers=[container({GPU: 5}), SIDECAR])], {"big"}),
        ([card_with(count=2), claimant()], {"claimed"}),
        ([card_with(count=3), claimant()], set()),
        ([template(version="v1beta2"), claimant()], set()),
    ],
)
def test_the_pools_that_fit(objects, places):
    fit = fit_of(beside(POOLS, *objects))
    assert (set(fit.places), fit.runs, fit.reason is None) == (places, bool(places), bool(places))


@pytest.mark.parametrize(
    ("api_kind", "wrap"),
    [
        *((f"apps/v1/{kind}", lambda one: one) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")),
        ("batch/v1/Job", lambda one: one),
        ("batch/v1/CronJob", lambda one: {"jobTemplate": {"spec": one}}),
        ("batch.volcano.sh/v1alpha1/CronJob", lambda one: {"jobTemplate": {"spec": {"tasks": [one]}}}),
        ("kubeflow.org/v1/PyTorchJob", lambda one: {"pytorchReplicaSpecs": {"Worker": one}}),
        ("ray.io/v1/RayCluster", lambda one: {"workerGroupSpecs": [one]}),
    ],
)
def test_every_kind_is_read(api_kind, wrap):
    found = manifest(api_kind, **wrap({"template": {"spec": pod({GPU: 9})["spec"]}}))
    assert faults(beside(POOLS, found)) == [("pod-larger-than-any-node", "error")]


def test_the_reason_covers_each_pool():
    reason = fit_of(beside(POOLS, pod({GPU: 9}))).reason
    for words in ("big has insufficient", "sliced refuses", "claimed advertises gpu.nvidia.com"):
        assert words in reason


def test_slices_within_reach_are_a_warning_until_a_selector_rules_them_out():
    assert faults(beside(POOLS, pod({GPU: 2}))) == [("shared-gpu-request-above-one", "warning")]
    assert faults(beside(POOLS, pod({GPU: 2}, nodeSelector={"gpu-platform/pool": "big"}))) == []


@pytest.mark.parametrize(
    ("pool", "severity"),
    [("nodes: [a]", "error"), ("count: 1, selector: {a: b}", "warning"), ("count: 0, selector: {a: b}", "warning")],
)
def test_a_gang_may_outgrow_only_an_autoscaled_pool(pool, severity):
    spec = f"volcano: {{enabled: true}}\npools: {{p: {{gpu: T4, gpusPerNode: 4, {pool}}}}}"
    assert faults(beside(spec, volcano_job((3, 2)))) == [("gang-above-capacity", severity)]


def test_a_gang_cannot_join_the_spare_cards_of_two_nodes():
    spec = "volcano: {enabled: true}\npools: {p: {gpu: T4, gpusPerNode: 3, nodes: [a, b]}}"
    assert (fit_of(beside(spec, volcano_job((2, 2)))).runs, fit_of(beside(spec, volcano_job((3, 2)))).runs) == (
        True,
        False,
    )


def test_a_label_that_a_stack_cannot_show_is_a_condition():
    files = beside("", pod(nodeSelector={"topology.kubernetes.io/zone": "a"}))
    assert faults(files) == []
    assert "if the nodes carry topology.kubernetes.io/zone=a" in findings(files, "workload-fits")[0].message
    assert faults(beside("", pod(nodeSelector={"rack": "a"}))) == [("workload-selects-no-node", "warning")]


@pytest.mark.parametrize(
    "files",
    [
        {"w.yaml": [pod({GPU: 64}), claimant(), volcano_job((99, 8), queue="q")]},
        {"w.yaml": pod({GPU: 64}), "n.yaml": [node(allocatable={GPU: "2"}), node("not-known")]},
        {"w.yaml": [template(), claimant()], "n.yaml": node(allocatable={GPU: "2"})},
        {"w.yaml": pod(), "gpu-operator.values.yaml": "devicePlugin: {config: {name: elsewhere, default: a}}"},
    ],
)
def test_a_missing_fact_gives_no_verdict(files):
    assert (faults(files), fit_of(files).runs) == ([], None)


def test_many_workloads_are_judged_once_and_reported_briefly(monkeypatch):
    calls = []
    monkeypatch.setattr(verdicts, "match", lambda *given: calls.append(given) or matching.match(*given))
    pods = [pod({GPU: 1 + number % 2 * 2}, f"p{number}") for number in range(200)]
    waiver = "waivers: [{rule: pod-larger-than-any-node, object: p199, reason: it runs in another cluster}]"
    found = findings(beside(waiver, *pods))
    assert len(calls) == 2
    assert [one.rule for one in found] == ["pod-larger-than-any-node"] * (MOST_PER_RULE + 1) + ["workload-fits"]
    assert f"{100 - MOST_PER_RULE - 1} more" in found[-2].message


def test_the_index_selects_what_a_plain_loop_selects():
    chance = random.Random(1)
    labels = [{key: chance.choice("123") for key in "abc" if chance.random() < 0.7} for _ in range(70)]
    nodes = [Node(f"n{number}", Source(""), found) for number, found in enumerate(labels)]
    index, operators = NodeIndex(nodes), ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")

    def some():
        count = chance.randrange(3)
        return tuple(
            Requirement(chance.choice("abcd"), chance.choice(operators), tuple(chance.sample("1234", 2)))
            for _ in range(count)
        )

    for _ in range(300):
        placement = Placement(some(), tuple(some() for _ in range(chance.randrange(3))))
        assert list(index.members(index.selected(placement))) == [one for one in nodes if placement.selects(one)]


def test_mig_instances_under_a_cards_name_are_not_taken_for_cards():
    spec = "pools: {cut: {gpu: A100-80GB, nodes: [a], sharing: {mode: mig, profiles: {1g.10gb: 7}}}}"
    assert "MIG instances" in findings(beside(spec, pod({GPU: 2})), "shared-gpu-request-above-one")[0].message


def test_a_variable_is_not_taken_for_a_quantity():
    assert faults(beside("", pod({GPU: "${GPUS}"}))) == []
