import pytest
import yaml

from gpu_platform.core.source import InputError
from tests.support import findings, stack, stack_text
from tests.volcano.samples import vgpu_stack

DRA_POOL = "pools: {main: {gpu: T4, nodes: [a], sharing: {mode: dra}}}\n"


def values(text):
    return stack(text).features.volcano.release.values


def config(text):
    return yaml.safe_load(values(text)["custom"]["scheduler_config_override"])


def plugins(text):
    return {plugin["name"]: plugin for tier in config(text)["tiers"] for plugin in tier["plugins"]}


@pytest.mark.parametrize(
    ("text", "installed"),
    [
        ("", False),
        ("volcano: {enabled: true}", True),
        ("volcano: {queues: {a: }}", True),
        ("volcano: {enabled: false, queues: {a: }, dashboard: {enabled: true}}", False),
        (vgpu_stack(), True),
    ],
)
def test_it_is_installed_when_it_is_used(text, installed):
    assert (stack(text).features.volcano is not None) == installed


@pytest.mark.parametrize(("kubernetes", "version"), [("1.31", "1.13.3"), ("1.33", "1.13.3"), ("1.34", "1.15.1")])
def test_the_version_suits_the_cluster(kubernetes, version):
    assert (
        stack(volcano={"enabled": True}, cluster={"kubernetes": kubernetes}).features.volcano.release.version == version
    )


@pytest.mark.parametrize(
    ("queues", "plugin", "reclaims"),
    [
        ("{a: {weight: 2, capability: {cpu: 1}}}", {"name": "proportion"}, False),
        ("{a: {deserved: {cpu: 1}}}", {"name": "capacity"}, True),
        ("{a: {}, b: {parent: a}}", {"name": "capacity", "enableHierarchy": True}, True),
        ("{a: {capability: {deviceclass/gpu.nvidia.com: 1}}}", {"name": "capacity"}, True),
    ],
)
def test_the_queue_plugin_follows_from_the_queues(queues, plugin, reclaims):
    text = f"volcano: {{queues: {queues}}}"
    assert [entry for name, entry in plugins(text).items() if name in ("proportion", "capacity")] == [plugin]
    assert ("reclaim" in config(text)["actions"]) == reclaims


def test_placement_covers_gpus_and_vgpus():
    packed, spread = plugins(vgpu_stack()), plugins(vgpu_stack() + "volcano: {scheduler: {placement: spread}}")
    assert packed["binpack"]["arguments"]["binpack.resources"] == "nvidia.com/gpu"
    assert "binpack" not in spread
    assert spread["resource-strategy-fit"]["arguments"]["resources"]["nvidia.com/gpu"]["type"] == "LeastAllocated"
    assert spread["deviceshare"]["arguments"]["deviceshare.SchedulePolicy"] == "spread"
    assert spread["deviceshare"]["arguments"]["deviceshare.ScheduleWeight"] > 0


def test_plugins_can_be_added_changed_and_dropped():
    found = plugins("""
        volcano:
          scheduler:
            plugins:
              sla: {arguments: {sla-waiting-time: 1h}}
              gang: {options: {enablePreemptable: true}}
              overcommit: {enabled: false}
    """)
    assert found["sla"] == {"name": "sla", "arguments": {"sla-waiting-time": "1h"}}
    assert found["gang"]["enablePreemptable"] is True
    assert "overcommit" not in found


def test_an_older_volcano_is_told_to_allocate_claims():
    text = DRA_POOL + "cluster: {kubernetes: '1.33'}\nvolcano: {enabled: true}"
    assert values(text)["custom"]["scheduler_feature_gates"] == "DynamicResourceAllocation=true"
    assert plugins(text)["predicates"]["arguments"] == {"predicate.DynamicResourceAllocationEnable": True}


@pytest.mark.parametrize(
    ("change", "restarts"),
    [
        ("volcano: {scheduler: {placement: spread}}", True),
        ("vgpu: {memoryFactor: 16}", True),
        ("values: {volcano: {custom: {scheduler_config_override: 'actions: allocate'}}}", True),
        ("volcano: {queues: {a: {weight: 2}}}", False),
    ],
)
def test_the_scheduler_restarts_for_what_it_reads_at_start(change, restarts):
    before, after = (values(vgpu_stack() + text)["custom"]["scheduler_podLabels"] for text in ("", change))
    assert (before != after) == restarts


def test_the_order_of_keys_changes_nothing():
    one = "volcano: {scheduler: {plugins: {sla: {arguments: {a: 1, b: 2}}, pdb: }}}"
    other = "volcano: {scheduler: {plugins: {pdb: , sla: {arguments: {b: 2, a: 1}}}}}"
    assert values(one) == values(other)


def test_own_images_win_over_the_mirror():
    mirror = "mirror: {registry: mirror.example.com, pullSecrets: [mirror]}\n"
    assert values(mirror + "volcano: {enabled: true}")["basic"] == {
        "image_registry": "mirror.example.com",
        "image_pull_secret": "mirror",
        "image_pull_policy": "IfNotPresent",
    }
    assert values(mirror + "volcano: {image: {registry: own.example.com/x, tag: dev, pullSecret: own}}")["basic"] == {
        "image_registry": "own.example.com/x",
        "image_tag_version": "dev",
        "image_pull_secret": "own",
        "image_pull_policy": "Always",
    }


@pytest.mark.parametrize("written", ["16Gi", "16 GiB", "16384Mi", "16384MiB"])
def test_amounts_are_strings_and_vgpu_memory_is_in_units(written):
    capability = {"cpu": 1.5, "nvidia.com/gpu": 2, "volcano.sh/vgpu-memory": written}
    planned = stack(vgpu_stack(), vgpu={"memoryFactor": 16}, volcano={"queues": {"a": {"capability": capability}}})
    assert planned.features.volcano.queues["a"].body["spec"]["capability"] == {
        "cpu": "1.5",
        "nvidia.com/gpu": "2",
        "volcano.sh/vgpu-memory": "1024",
    }


@pytest.mark.parametrize(
    ("queues", "says"),
    [
        ("{root: {}}", "Volcano's own"),
        ("{a: {capability: {volcano.sh/vgpu-memory: 300}}}", "MiB or GiB"),
        ("{a: {capability: {cpu: lots}}}", "not an amount"),
        ("{a: {capability: {cpu: -1}}}", "not an amount"),
        ("{a: {weight: 0}}", "weight"),
        ("{Research: {}}", "lower-case"),
    ],
)
def test_a_misshapen_queue_is_refused_with_its_line(queues, says):
    with pytest.raises(InputError, match=says) as refused:
        stack(f"volcano: {{queues: {queues}}}")
    assert refused.value.mistakes[0].at.line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("volcano: {scheduler: {placement: spread, plugins: {sla: {}, binpak: {}}}}", "binpak: {}"),
        ("volcano: {queues: {a: {weight: 1, deserved: {cpu: 1}, guarantee: {cpu: 2}}}}", "guarantee:"),
        (vgpu_stack("H200") + "vgpu: {splitCount: 4, memoryFactor: 10}", "memoryFactor: 10"),
    ],
)
def test_a_finding_points_at_the_line_to_change(text, line):
    (found,) = findings(text)
    assert stack_text(text).splitlines()[found.at.line - 1].strip() == line
