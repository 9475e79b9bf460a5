"""Every alert in promtool: silent on healthy data, the only one to fire on its fault, and gone after it."""

import subprocess

import pytest
import yaml

from gpu_platform.monitoring.spec import ALERTS
from gpu_platform_sandbox.toolchain import program
from tests.support import stack

POOLS = """
volcano: {enabled: true}
pools:
  big: {gpu: A100-80GB, gpusPerNode: 2, nodes: [big.1], sharing: {mode: vgpu}}
  old: {gpu: T4, count: 1, selector: {group: old}}
  spark: {gpu: GB10, nodes: [spark]}
"""
ACK = "profile: ack\npools: {big: {gpu: A10, gpusPerNode: 2, nodes: [big.1]}}"
ON = {"enabled": True}
JOB = 'job="gpu-platform/dcgm-exporter"'
CARDS = {"a": ("big.1", 0), "b": ("big.1", 1), "t": ("old-x", 0), "s": ("spark", 0)}
NODES = {"big.1": "big", "old-x": "old", "spark": "spark"}
BEFORE, DURING, AFTER = "15m", "95m", "170m"


def steady(value):
    return f"{value}x180"


def spell(usual, faulty):
    """The fault lasts from minute 20 to minute 99."""
    return f"{usual}x19 {faulty}x79 {usual}x80"


def gone(usual):
    return f"{usual}x19 stale _x79 {usual}x80"


def rising(step):
    return f"0x19 0+{step}x79 {79 * step}x80"


def only_then(value):
    return f"_x20 {value}x79 stale"


def gpu(field, card="a", more=""):
    node, index = CARDS[card]
    return f'DCGM_{field}{{{JOB},node="{node}",UUID="{card}",gpu="{index}"{more}}}'


def host(metric, node, more=""):
    return f'{metric}{{node="{node}",namespace="monitoring",pod="node-exporter-{node}"{more}}}'


def disk(metric, node="big.1"):
    return host(f"node_filesystem_{metric}", node, ',mountpoint="/"')


def up(node):
    return f'up{{{JOB},node="{node}"}}'


def vgpu(name):
    return f'kube_node_status_allocatable{{node="big.1",resource="volcano_sh_vgpu_{name}"}}'


def xid(code):
    return {gpu("EXP_XID_ERRORS_COUNT", more=f',xid="{code}"'): only_then(1)}


HELD = ',namespace="ml",pod="train"'
HEALTHY = {
    **{gpu("FI_DEV_GPU_TEMP", card): steady(60) for card in CARDS},
    gpu("FI_DEV_GPU_TEMP", "a", HELD): steady(60),
    gpu("FI_DEV_GPU_UTIL", "a"): steady(90),
    gpu("FI_DEV_GPU_UTIL", "a", HELD): steady(0),  # One pod's own share of a busy card.
    gpu("FI_DEV_GPU_UTIL", "b"): steady(0),
    gpu("EXP_XID_ERRORS_COUNT"): steady(0),
    gpu("FI_DEV_ECC_SBE_VOL_TOTAL"): steady(500),
    gpu("FI_DEV_THERMAL_VIOLATION"): steady(7000),
    gpu("FI_DEV_ECC_DBE_VOL_TOTAL"): steady(0),
    gpu("FI_DEV_ROW_REMAP_FAILURE"): steady(0),
    **{up(node): steady(1) for node in NODES},
    **{
        f'kube_node_labels{{node="{node}",label_gpu_platform_pool="{pool}"}}': steady(1) for node, pool in NODES.items()
    },
    vgpu("number"): steady(20),
    vgpu("memory"): steady(16384),
    **{host("node_memory_MemTotal_bytes", node): steady(100) for node in NODES},
    host("node_memory_MemAvailable_bytes", "spark"): steady(50),
    host("node_memory_MemAvailable_bytes", "big.1"): steady(1),
    disk("size_bytes"): steady(100),
    disk("avail_bytes"): steady(60),
    disk("files"): steady(100),
    disk("files_free"): steady(60),
    disk("size_bytes", "cpu-1"): steady(100),
    disk("avail_bytes", "cpu-1"): steady(1),
}
FAULTS = [
    ("GpuXidHardware", xid(79)),
    ("GpuXidDegrading", xid(63)),
    ("GpuXidDegrading", xid(179)),
    ("GpuXidApplication", xid(31)),
    ("GpuEccDoubleBit", {gpu("FI_DEV_ECC_DBE_VOL_TOTAL"): spell(0, 1)}),
    ("GpuEccSingleBit", {gpu("FI_DEV_ECC_SBE_VOL_TOTAL"): rising(10)}),
    ("GpuRowRemapFailed", {gpu("FI_DEV_ROW_REMAP_FAILURE"): spell(0, 1)}),
    ("GpuResetDue", {gpu("FI_DEV_UNCORRECTABLE_REMAPPED_ROWS"): "2x59 3x120"}),
    ("GpuResetDue", {gpu("FI_DEV_RETIRED_PENDING", "t"): spell(0, 1)}),
    ("GpuHot", {gpu("FI_DEV_GPU_TEMP"): spell(60, 86), gpu("FI_DEV_GPU_TEMP", "a", HELD): spell(60, 86)}),
    ("GpuThrottled", {gpu("FI_DEV_THERMAL_VIOLATION"): rising(1000)}),
    ("GpuLinkErrors", {gpu("FI_DEV_PCIE_REPLAY_COUNTER"): rising(3)}),
    ("GpuLinkErrors", {gpu("FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL"): rising(3)}),
    ("GpuExporterDown", {up("spark"): spell(1, 0), gpu("FI_DEV_GPU_TEMP", "s"): gone(60)}),
    ("GpuExporterMissing", {up("old-x"): gone(1), gpu("FI_DEV_GPU_TEMP", "t"): gone(60)}),
    ("GpuLost", {gpu("FI_DEV_GPU_TEMP", "b"): gone(60)}),
    ("GpuLost", {gpu("FI_DEV_GPU_TEMP", "t"): gone(60)}),
    ("GpuIdleButAllocated", {gpu("FI_DEV_GPU_UTIL"): spell(90, 1)}),
    ("VgpuUnusable", {vgpu("memory"): spell(16384, 0)}),
    ("GpuUnifiedMemoryLow", {host("node_memory_MemAvailable_bytes", "spark"): spell(50, 5)}),
    ("GpuNodeDiskLow", {disk("avail_bytes"): spell(60, 18)}),
    ("GpuNodeDiskLow", {disk("files_free"): spell(60, 6)}),
]


def firing(at, *names):
    samples = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names]
    return {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": at, "exp_samples": samples}


def story(series, *checks):
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    return {"interval": "1m", "input_series": inputs, "promql_expr_test": list(checks)}


def faults(healthy, listed):
    return [story(healthy | fault, firing(BEFORE), firing(DURING, name), firing(AFTER)) for name, fault in listed]


@pytest.fixture
def promtool(tmp_path):
    def run(planned, stories):
        plan = planned.features.monitoring
        plain = [{"alert": one.name, "expr": one.expr, "for": f"{one.duration}m"} for one in plan.alerts]
        rules = plan.rules.body["spec"] if plan.rules else {"groups": [{"name": "cloud", "rules": plain}]}
        (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules))
        suite = {"rule_files": ["rules.yaml"], "evaluation_interval": "5m", "tests": stories}
        (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite))
        command = [program("promtool"), "test", "rules", "suite.yaml"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


def test_every_alert_has_a_fault():
    assert {name for name, _ in FAULTS} == set(ALERTS)


def test_each_alert_fires_once_on_its_fault_and_clears(promtool):
    promtool(stack(POOLS, monitoring=ON), [story(HEALTHY, firing(DURING)), *faults(HEALTHY, FAULTS)])


def test_an_alert_names_its_card_and_its_runbook(promtool):
    labels = {"severity": "critical", "node": "big.1", "UUID": "a", "gpu": "0", "xid": "79"}
    notes = {
        "summary": "GPU 0 of big.1 reported XID 79, a hardware fault.",
        "runbook_url": "https://example.com/gpu#gpuxidhardware",
    }
    expected = {"eval_time": DURING, "alertname": "GpuXidHardware"}
    expected["exp_alerts"] = [{"exp_labels": labels, "exp_annotations": notes}]
    planned = stack(POOLS, monitoring=ON | {"runbookUrl": "https://example.com/gpu"})
    promtool(planned, [story(HEALTHY | xid(79)) | {"alert_rule_test": [expected]}])


def test_thresholds_follow_the_spec(promtool):
    planned = stack(POOLS, monitoring=ON | {"alerts": {"GpuHot": {"threshold": 90, "pools": {"old": 70}}}})
    warm = {card: {gpu("FI_DEV_GPU_TEMP", card): spell(60, 88)} for card in "bt"}
    promtool(planned, [story(HEALTHY | warm["b"], firing(DURING)), *faults(HEALTHY, [("GpuHot", warm["t"])])])


def test_an_existing_prometheus_needs_no_node_labels(promtool):
    healthy = {name: values for name, values in HEALTHY.items() if not name.startswith(("kube_node_labels", "node_"))}
    healthy |= {f'kube_node_info{{node="{node}"}}': steady(1) for node in NODES}
    healthy['kube_node_status_capacity{node="old-x",resource="nvidia_com_gpu"}'] = steady(1)
    healthy[host("kube_pod_info", "spark")] = steady(1)
    memory = 'node_memory_Mem{}_bytes{{namespace="monitoring",pod="node-exporter-spark"}}'.format
    healthy |= {memory("Total"): steady(100), memory("Available"): steady(50)}
    listed = [(name, fault) for name, fault in FAULTS if name in ("GpuLost", "GpuExporterMissing")]
    listed.append(("GpuUnifiedMemoryLow", {memory("Available"): spell(50, 5)}))
    planned = stack(POOLS, monitoring=ON | {"prometheus": {"owner": "existing", "labels": {}}})
    promtool(planned, faults(healthy, listed))


def test_on_ack_a_stuck_xid_clears_and_a_restart_changes_nothing(promtool):
    def ack(field, card="a", instance="one", more=""):
        return f'DCGM_{field}{{NodeName="big.1",UUID="{card}",gpu="{card}",instance="{instance}"{more}}}'

    healthy = {ack("FI_DEV_GPU_TEMP", card): steady(60) for card in "ab"} | {'kube_node_info{node="big.1"}': steady(1)}
    stuck = {
        ack("FI_DEV_XID_ERRORS", more=',err_code="0"'): "0x89 stale",
        ack("FI_DEV_XID_ERRORS", more=',err_code="79"'): "_x90 79x75",
        ack("FI_DEV_XID_ERRORS", instance="two", more=',err_code="79"'): "_x164 79x20",
    }
    lost_while_replaced = {ack("FI_DEV_GPU_TEMP", "b"): gone(60), ack("FI_DEV_GPU_TEMP", "a", "two"): steady(60)}
    listed = [
        ("GpuXidHardware", stuck),
        ("GpuXidDegrading", {ack("FI_DEV_XID_ERRORS"): "0x89 63x90"}),
        ("GpuLost", lost_while_replaced),
        ("GpuIdleButAllocated", {ack("FI_DEV_GPU_UTIL"): steady(0), ack("CUSTOM_ALLOCATE_MODE"): spell(0, 1)}),
    ]
    promtool(stack(ACK, monitoring=ON), faults(healthy, listed))
