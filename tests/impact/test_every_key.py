"""Every key of the spec has a class, so that `unclassified` is left for raw values. A new key needs a line here."""

from functools import cache
from typing import get_args

import pytest
import yaml
from pydantic import BaseModel

from gpu_platform.core.tree import leaves, merge
from gpu_platform.review.impact.compare import compare
from gpu_platform.spec import PlatformSpec
from tests.support import stack

BASES = {
    "operator": """
        pools:
          whole: {gpu: {name: Custom, memoryMiB: 8000}, nodes: [a]}
          sliced: {gpu: A10, count: 2, selector: {group: a}, sharing: {mode: time-slicing, replicas: 2}}
          cut: {gpu: A30, nodes: [b], sharing: {mode: mig, profiles: {1g.6gb: 4}}}
          claims: {gpu: L4, nodes: [c], sharing: {mode: dra}}
          vgpu: {gpu: A10, nodes: [d], sharing: {mode: vgpu}}
        volcano: {queues: {a: {}, b: {}}, dashboard: {enabled: true}}
        storage: {nfs: {server: nas, path: /a}, volumes: {data: {server: nas, path: /b}}}
        monitoring: {enabled: true, prometheus: {volume: {size: 50Gi}}}
    """,
    "standalone": """
        operator: {enabled: false}
        pools:
          sliced: {gpu: A10, nodes: [a], sharing: {mode: time-slicing, replicas: 2}}
          amd: {gpu: {name: MI300X, memoryMiB: 196608, vendor: amd}, nodes: [b]}
        monitoring: {enabled: true, prometheus: {owner: existing, labels: {release: theirs}}}
    """,
    "ack": """
        profile: ack
        ack: {clusterId: c0123456789, region: cn-hangzhou}
        pools: {whole: {gpu: A10, count: 2, selector: {group: a}}}
        monitoring: {enabled: true}
    """,
}
# By base and by disruption. Each edit is applied to the base alone.
EDITS = yaml.safe_load("""
operator:
  none:
    - cluster: {kubernetes: "1.35"}
    - pools: {whole: {os: ubuntu24.04, hostReserveGiB: 8, gpu: {memoryMiB: 9000}}}
    - pools: {sliced: {count: 3}}
    - dra: {claimTemplate: one, namespaces: [research]}
    - volcano: {protect: false}
    - volcano: {queues: {a: {weight: 2, capability: {cpu: 4}, reclaimable: false, priority: 1}}}
    - volcano: {dashboard: {writable: true}}
    - volcano: {dashboard: {serviceType: NodePort, nodePort: 30080}}
    - storage: {nfs: {defaultClass: true}}
    - storage: {volumes: {data: {mountOptions: [hard]}}}
    - monitoring: {nodePorts: {exporter: 32410}}
    - monitoring: {scrapeIntervalSeconds: 60}
    - monitoring: {runbookUrl: "https://example.com/runbooks"}
    - monitoring: {alerts: {GpuHot: {severity: critical, forMinutes: 1, threshold: 80, pools: {cut: 70}}}}
    - monitoring: {alerts: {GpuExporterDown: {enabled: false}}}
    - wait: {enabled: false, timeoutSeconds: 60}
    - waivers: [{rule: node-not-found, reason: soon}]
  restart:
    - cluster: {distribution: rke2}
    - mirror: {pullSecrets: [login]}
    - mirror: {charts: ./charts}
    - pools: {whole: {taints: ["team=a:NoSchedule"]}}
    - pools: {sliced: {sharing: {replicas: 4, onePerContainer: false}}}
    - exporter: {owner: standalone}
    - dra: {computeDomains: true}
    - vgpu: {splitCount: 20, version: v1.12.1}
    - versions: {volcano: 1.15.0, kube-prometheus-stack: 88.5.4, nfs-subdir-external-provisioner: 4.0.17}
    - volcano: {queues: {a: {deserved: {cpu: 2}, guarantee: {cpu: 1}, parent: b}}}
    - volcano: {scheduler: {placement: spread, actions: [allocate]}}
    - volcano: {scheduler: {plugins: {sla: {enabled: true, arguments: {a: 1}, options: {enableJobOrder: true}}}}}
    - volcano: {image: {registry: example.com, tag: mine, pullSecret: login}}
    - volcano: {dashboard: {version: v0.1.1}}
    - volcano: {dashboard: {enabled: false}}
    - storage: {nfs: {server: other, path: /c, mountOptions: [hard]}}
    - monitoring: {enabled: false}
    - monitoring: {prometheus: {retention: 3w, volume: {size: 1Ti, storageClass: fast}}}
    - monitoring: {nodePorts: {prometheus: 30909, grafana: 30300}}
    - monitoring: {grafana: {adminSecret: login}}
    - monitoring: {extraCounters: [DCGM_FI_DEV_FAN_SPEED]}
  evict:
    - profile: dgx-spark
    - driver: {version: "580.126.20"}
    - driver: {owner: host}
    - toolkit: {owner: host}
    - devicePlugin: {owner: standalone}
    - operator: {enabled: false}
    - mirror: {registry: example.com}
    - releases: {dra-driver-nvidia-gpu: {name: dra, namespace: dra}}
    - pools: {whole: {gpu: {name: Other, vendor: amd}, gpusPerNode: 2}}
    - pools: {whole: {nodes: [z]}}
    - pools: {sliced: {selector: {group: b}}}
    - pools: {sliced: {sharing: {rename: true}}}
    - pools: {cut: {sharing: {profiles: {1g.6gb: 2, 2g.12gb: 1}}}}
    - vgpu: {memoryFactor: 8}
    - storage: {volumes: {data: {size: 2Ti, readOnly: true}}}
  data-loss:
    - cluster: {context: other}
    - volcano: {enabled: false}
    - storage: {nfs: {className: shared, provisioner: example.com/nfs}}
    - storage: {volumes: {data: {server: other, path: /c}}}
    - storage: {volumes: {data: {namespace: research}}}
    - monitoring: {prometheus: {retention: 1w}}
    - monitoring: {prometheus: {volume: {size: 10Gi}}}
standalone:
  none:
    - hosts: {toolkitVersion: 1.18.1, eviction: {enabled: false, hard: {nodefs.available: 5%}}}
    - monitoring: {prometheus: {namespace: metrics, labels: {release: other}}}
  restart:
    - hosts: {runtime: docker}
    - mirror: {registry: example.com, pullSecrets: [login]}
    - pools: {sliced: {taints: ["a:NoSchedule"]}, amd: {taints: ["b:NoSchedule"]}}
    - pools: {sliced: {sharing: {replicas: 4}}}
    - monitoring: {extraCounters: [DCGM_FI_DEV_FAN_SPEED]}
    - versions: {nvidia-device-plugin: 0.19.3, dcgm-exporter: 4.8.1, amd-gpu: 0.20.0}
ack:
  none:
    - ack: {exporter: {version: 2.3.0, dcgmVersion: 3.3.5}}
    - ack: {notificationPolicyId: "12"}
    - monitoring: {alerts: {GpuHot: {threshold: 80}}}
    - monitoring: {prometheus: {owner: existing, labels: {}}}
  restart:
    - ack: {addon: {name: other, version: 1.1.33}}
    - ack: {addon: {config: {a: b}}}
    - ack: {clusterId: c9876543210, region: cn-beijing}
    - ack: {exporter: {enabled: false}}
  evict:
    - pools: {whole: {sharing: {mode: cgpu}}}
    - pools: {whole: {sharing: {mode: time-slicing, replicas: 2}}}
""")
CASES = [(base, level, edit) for base, levels in EDITS.items() for level, edits in levels.items() for edit in edits]


@cache
def base_plan(base):
    return stack(yaml.safe_load(BASES[base])).blueprint


@pytest.mark.parametrize(("base", "level", "edit"), CASES, ids=[f"{base} {edit}" for base, _, edit in CASES])
def test_an_edit_is_reported_with_its_class(base, level, edit):
    impact = compare(base_plan(base), stack(merge(yaml.safe_load(BASES[base]), edit)).blueprint)

    assert impact.changes
    assert [change.keys for change in impact.changes if change.kind == "unclassified"] == []
    assert str(impact.disruption) == level


def keys_of(annotation, section):
    """Each field, as its top-level section and its own name. A list is edited whole."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            key = field.alias or name
            yield section or key, key
            yield from keys_of(field.annotation, section or key)
    elif Ellipsis not in get_args(annotation):
        for argument in get_args(annotation):
            yield from keys_of(argument, section)


def test_every_key_has_an_edit():
    edited = {(path[0], key) for *_, edit in CASES for path, _ in leaves(edit) for key in path}
    assert set(keys_of(PlatformSpec, None)) - edited == {("values", "values")}
