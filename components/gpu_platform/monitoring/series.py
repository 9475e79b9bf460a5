"""PromQL building blocks for one stack: its cards, its exporter's dialect, and what runs beside them.

A card appears once per pod that shares it, once per MIG instance, and twice while its exporter is replaced.
So each block reduces to one series per card or instance, and sums, counts and means are taken only of those.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gpu_platform.core.nodes import POOL_LABEL
from gpu_platform.core.pools import PoolSpec
from gpu_platform.monitoring.counters import fields_in

EXPORTER_JOB = "gpu-platform/dcgm-exporter"
WINDOW = "5m"  # Two scrapes at the longest interval allowed.
GPU_RESOURCES = "nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem"
_NVIDIA_RESOURCES = GPU_RESOURCES.replace("|amd_com_gpu", "")
_POOL = "label_" + POOL_LABEL.replace("-", "_").replace("/", "_")
_PRESENCE = "DCGM_FI_DEV_GPU_TEMP"  # Every card and MIG instance has it, and it names every pod that shares one.
_MIB = 2**20


class Dialect(NamedTuple):
    """An exporter's names for the node and the workload."""

    node: str
    namespace: str
    pod: str


NVIDIA = Dialect("node", "namespace", "pod")
ACK = Dialect("NodeName", "NamespaceName", "PodName")


def one_of(names: Iterable[str]) -> str:
    """Kubernetes names as a regular expression. A dot is the only special character that they can have."""
    return "|".join(sorted(names)).replace(".", "[.]")


def either(*queries: str) -> str:
    """`or` binds weakest, so the parts need no brackets and the whole does."""
    parts = [query for query in queries if query]
    return f"({' or '.join(parts)})" if len(parts) > 1 else "".join(parts)


def _selector(metric: str, *matchers: str) -> str:
    inside = ", ".join(matcher for matcher in matchers if matcher)
    return f"{metric}{{{inside}}}" if inside else metric


class Series(NamedTuple):
    pools: Mapping[str, PoolSpec]
    fields: frozenset[str]  # Those that can have data here.
    dialect: Dialect = NVIDIA
    own_prometheus: bool = True  # Then node-exporter's series name their node, and kube_node_labels its pool.
    volcano: bool = False
    vgpu: bool = False
    node_filter: str = ""  # A dashboard's variable.

    @property
    def node(self) -> str:
        return self.dialect.node

    @property
    def card(self) -> str:
        return f"{self.node}, UUID, gpu"

    @property
    def device(self) -> str:
        return f"{self.card}, GPU_I_ID"

    @property
    def workload(self) -> str:
        return f"{self.dialect.namespace}, {self.dialect.pod}"

    @property
    def nvidia_pools(self) -> dict[str, PoolSpec]:
        return {name: pool for name, pool in self.pools.items() if pool.card.vendor == "nvidia"}

    @property
    def unified_pools(self) -> list[str]:
        return [name for name, pool in self.pools.items() if pool.card.unified_memory]

    def has(self, query: str) -> bool:
        return bool(query) and self.fields.issuperset(fields_in(query))

    def any_of(self, *queries: str) -> str:
        """Those that can have data here; empty when none can."""
        return either(*filter(self.has, queries))

    def on_node(self, label: str) -> str:
        return f'{label}=~"{self.node_filter}"' if self.node_filter else ""

    def raw(self, field: str, *matchers: str) -> str:
        """The job keeps out a second scrape of the same exporter, which would lack our labels."""
        job = f'job="{EXPORTER_JOB}"' if self.dialect is NVIDIA else ""
        return _selector(field, job, self.on_node(self.node), *matchers)

    def per_card(self, field: str) -> str:
        return f"max by ({self.card}) ({self.raw(field)})"

    def per_device(self, field: str) -> str:
        return f"max by ({self.device}) ({self.raw(field)})"

    def rise(self, field: str, window: str = WINDOW, function: str = "increase") -> str:
        return f"max by ({self.card}) ({function}({self.raw(field)}[{window}]))"

    def cards(self, *matchers: str, also_by: str = "") -> str:
        return f"group by ({self.card}{also_by and ', '}{also_by}) ({self.raw(_PRESENCE, *matchers)})"

    def holders(self, *matchers: str) -> str:
        """1 for each pod on each card or instance."""
        by, named = f"{self.device}, {self.workload}", f'{self.dialect.pod}!=""'
        field = "DCGM_CUSTOM_PROCESS_MEM_USED" if self.dialect is ACK else _PRESENCE
        exported = f"group by ({by}) ({self.raw(field, named, *matchers)})"
        if not self.vgpu or self.dialect is ACK:
            return exported
        # The kubelet does not know which card a vGPU pod was given. The vGPU monitor does.
        limits = _selector("vGPU_device_memory_limit_in_bytes", self.on_node(self.node), *matchers)
        booked = f"group by (UUID, {self.workload}) ({limits}) * on (UUID) group_left (node, gpu) {self.cards()}"
        return either(exported, booked)

    def allocated_cards(self) -> str:
        if self.dialect is ACK:
            return f"({self.cards()} and {self.per_card('DCGM_CUSTOM_ALLOCATE_MODE')} > 0)"
        return f"group by ({self.card}) ({self.holders()})"

    def device_busy(self) -> str:
        """In percent. A MIG instance has only the profiling counter."""
        engine = self.per_device("DCGM_FI_PROF_GR_ENGINE_ACTIVE")
        return self.any_of(self.per_device("DCGM_FI_DEV_GPU_UTIL"), f"100 * {engine}")

    def card_busy(self) -> str:
        return self.device_busy() and f"avg by ({self.card}) ({self.device_busy()})"

    def device_memory(self, part: str) -> str:
        """USED or FREE, in bytes."""
        return f"{_MIB} * {self.per_device(f'DCGM_FI_DEV_FB_{part}')}"

    def memory_used(self) -> str:
        """In bytes, by node."""
        total, available = self.unified("MemTotal"), self.unified("MemAvailable")
        return self.any_of(f"sum by ({self.node}) ({self.device_memory('USED')})", total and f"({total} - {available})")

    def memory_total(self) -> str:
        both = f"{self.device_memory('USED')} + {self.device_memory('FREE')}"
        return self.any_of(f"sum by ({self.node}) ({both})", self.unified("MemTotal"))

    def unified(self, name: str) -> str:
        """A /proc/meminfo figure of the nodes whose GPU has no memory of its own; empty when there are none."""
        if not self.unified_pools:
            return ""
        # Two ways to know those nodes, since pods die first when the memory runs out.
        nodes = self.any_of(self.nodes(self.unified_pools), self.cards('modelName=~".*GB10.*"'))
        return f"(max by ({self.node}) ({self.host(f'node_memory_{name}_bytes')}) and on ({self.node}) {nodes})"

    def host(self, metric: str, *matchers: str) -> str:
        """A series of node-exporter, with the node's name."""
        if self.own_prometheus:
            return self.renamed(_selector(metric, *matchers, self.on_node("node")))
        pods = f"group by (namespace, pod, node) ({_selector('kube_pod_info', self.on_node('node'))})"
        return self.renamed(f"({_selector(metric, *matchers)} * on (namespace, pod) group_left (node) {pods})")

    def state(self, metric: str, *matchers: str, also_by: str = "") -> str:
        """A series of kube-state-metrics, once per node however many replicas serve it."""
        found = self.renamed(_selector(metric, *matchers, self.on_node("node")))
        return f"max by ({self.node}{also_by and ', '}{also_by}) ({found})"

    def renamed(self, query: str) -> str:
        return query if self.node == "node" else f'label_replace({query}, "{self.node}", "$1", "node", "(.*)")'

    def nodes(self, pools: Iterable[str]) -> str:
        """1 for each node of these pools. Another Prometheus may not export node labels, so there names help."""
        chosen = list(pools)
        names = [] if self.own_prometheus else [node for pool in chosen for node in self.pools[pool].nodes]
        return either(
            self.state("kube_node_labels", f'{_POOL}=~"{one_of(chosen)}"'),
            self.state("kube_node_info", f'node=~"{one_of(names)}"') if names else "",
        )

    def gpu_nodes(self, *, nvidia_only: bool = False) -> str:
        pools = self.nvidia_pools if nvidia_only else self.pools
        resources = f'resource=~"{_NVIDIA_RESOURCES if nvidia_only else GPU_RESOURCES}"'
        advertising = f"{self.state('kube_node_status_capacity', resources)} > 0"
        return either(self.nodes(pools), advertising if self.has_unnamed_nodes else "")

    @property
    def has_unnamed_nodes(self) -> bool:
        """Whether `nodes` may miss some: autoscaled ones, in a Prometheus that is not ours."""
        return not self.own_prometheus and any(not pool.nodes for pool in self.pools.values())
