"""A part of the wrong shape anywhere in a file gives findings or silence, never a crash."""

import copy

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import findings
from tests.volcano import samples

OBJECTS = [
    samples.queue("a", guarantee=1, deserved=2, capability=3),
    samples.queue("b", "a", deserved=1),
    samples.scheduler_config_map(*samples.USUAL, samples.VGPU_ON),
    samples.vgpu_plugin("v1.12.0", "--device-cores-scaling=2"),
    samples.device_config(gpuMemoryFactor=20),
    samples.volcano_job({"volcano.sh/vgpu-number": 1}, replicas=2),
    samples.thing("storage.k8s.io/v1", "StorageClass", "nfs", provisioner="nfs", parameters={"onDelete": "delete"}),
    *samples.dashboard("v0.2.0", 8080, "frontend", probe=8080, type="NodePort")["dashboard.yaml"],
]


def places(data, path=()):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


PLACES = [path for path in places(OBJECTS) if len(path) > 1 and path[1] not in ("apiVersion", "kind", "metadata")]


@settings(max_examples=100)
@given(st.sampled_from(PLACES), st.sampled_from([None, "", "a", "[", -1, 0, 1e99, True, [], [1], {"a": {"b": 1}}]))
def test_no_shape_crashes_a_rule(path, odd):
    objects = part = copy.deepcopy(OBJECTS)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = odd
    assert all(found.message and found.fix for found in findings({"all.yaml": [*objects, samples.H200_NODE]}))


def test_a_config_map_alone_may_name_a_custom_plugin_but_not_a_misspelt_one():
    given = {"config.yaml": samples.scheduler_config_map(*samples.USUAL, "magic", "binpak")}
    assert [found.severity for found in findings(given, "volcano-plugin-unknown")] == ["error", "warning"]
