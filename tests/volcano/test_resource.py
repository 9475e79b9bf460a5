import pytest

from gpu_platform.live import ClusterError
from gpu_platform.resource import GpuPlatform
from gpu_platform.volcano.admission import wait_for_admission
from tests.mocks import registered
from tests.support import stack
from tests.volcano.samples import vgpu_stack


@pytest.fixture(scope="module")
def resources():
    planned = stack(vgpu_stack() + "volcano: {queues: {a: {parent: b}, b: {}, default: {}}}")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GPU_PLATFORM_OFFLINE")
        return registered(lambda: GpuPlatform("p", planned))


def test_the_protected_release_holds_on_to_nothing_but_what_it_reads(resources):
    release = resources["p-volcano-release"]
    assert release.protect
    assert release.after == {"p-volcano-namespace", "p-vgpu-device-config"}
    assert resources["p-vgpu-device-config"].after == set()


def test_a_child_follows_its_parent_and_default_is_only_patched(resources):
    assert {"p-volcano-release", "p-volcano-queue-b"} <= resources["p-volcano-queue-a"].after
    assert resources["p-volcano-queue-default"].type.endswith(":QueuePatch")


class Starting:
    """Refuses in turn with each of `refusals`, and has no `default` queue for the first `looks`."""

    def __init__(self, *refusals, looks=0):
        self.refusals, self.looks = list(refusals), looks

    def request(self, method, path, params, json):
        assert params == {"dryRun": "All"}
        if self.refusals:
            raise ClusterError(self.refusals.pop(0))

    def get(self, path):
        self.looks -= 1
        return None if self.looks >= 0 else {}


def test_the_wait_ends_when_the_webhook_answers_and_default_exists():
    cluster = Starting("failed calling webhook: connection refused", looks=1)
    assert wait_for_admission(cluster, ["default"], timeout=30) is None
    assert (cluster.refusals, cluster.looks) == ([], -1)


def test_the_wait_says_what_it_gave_up_on():
    assert "x509" in wait_for_admission(Starting("failed calling webhook: x509"), [], timeout=0)
    assert "'default'" in wait_for_admission(Starting(looks=1), ["default"], timeout=0)
    assert wait_for_admission(Starting("denied by a policy"), [], timeout=0) is None
