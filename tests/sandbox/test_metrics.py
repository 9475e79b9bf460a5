import pytest

from gpu_platform_sandbox.metrics.dcgm import nvidia_samples
from gpu_platform_sandbox.metrics.samples import Injection, Sample, exposition
from gpu_platform_sandbox.simulation.roles import Role
from tests.sandbox.rig import Rig

UTIL, USED = "DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_FB_USED"
LIST = f"# a comment\n{UTIL}, gauge, Use.\n{USED}, gauge, Memory.\n"


def exporting(card, counters=LIST, labels=None, **exporter):
    rig = Rig(card, labels=labels)
    rig.config_map("counters", {"dcgm-metrics.csv": counters})
    return rig.operator(dcgmExporter={"config": {"name": "counters"}, **exporter})


def scrape(rig):
    return list(nvidia_samples(dict(rig.run().processes)[Role.DCGM_EXPORTER]))


@pytest.mark.parametrize(
    ("card", "labels", "names"),
    [("A10", {}, [UTIL, USED]), ("GB10", {}, [UTIL]), ("A30", {"nvidia.com/mig.config": "all-2g.12gb"}, [USED] * 2)],
)
def test_only_listed_counters_that_the_device_supports_are_served(card, labels, names):
    assert [sample.name for sample in scrape(exporting(card, labels=labels))] == names


@pytest.mark.parametrize("line", [f"{UTIL}, gauge, Use, in percent.", f"{UTIL}, meter, Use.", "gpu_util, gauge, Use."])
def test_a_malformed_list_crashes_the_exporter(line):
    assert exporting("A10", line).state("nvidia-dcgm-exporter").reason == "CrashLoopBackOff"


@pytest.mark.parametrize(("env", "series"), [([], 1), ([{"name": "KUBERNETES_VIRTUAL_GPUS", "value": "true"}], 4)])
def test_a_shared_card_has_a_series_per_pod_only_when_asked(env, series):
    rig = exporting("GB10", env=env)
    for number in range(4):
        rig.workload(f"job-{number}", {"nvidia.com/gpu": "1"})
    assert len({sample.labels["pod"] for sample in scrape(rig)}) == series


@pytest.mark.parametrize(("tag", "label"), [("4.5.3-4.8.2-distroless", "Hostname"), ("4.6.0-4.8.3", "hostname")])
def test_the_host_label_follows_the_version(tag, label):
    assert scrape(exporting("A10", version=tag))[0].labels[label] == "n1"


def test_an_injection_selects_by_known_labels_and_adds_the_others():
    samples = [Sample("xid", 0, {"gpu": gpu}) for gpu in "01"]
    fault = Injection("xid", 1, "n1", {"gpu": "1", "code": 'a "b"'})
    assert exposition(fault.apply("n1", samples)) == 'xid{gpu="0"} 0\nxid{gpu="1",code="a \\"b\\""} 1\n'
    assert fault.apply("n2", samples) == samples
    assert Injection("xid", None, None, {}).apply("n1", samples) == []
