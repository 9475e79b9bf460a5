"""The place that a feature is planned for: the spec's shared parts, with defaults settled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gpu_platform.core.blueprint import Layer, Origins, Release
from gpu_platform.core.placement import tolerations_for
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.source import KeyPath, Source, dotted
from gpu_platform.core.spec import SiteSpec
from gpu_platform.core.tree import Values, dig, line_of, merge, plain
from gpu_platform.core.versions import Chart

OPERATOR_OWNS_ALL: Mapping[Layer, str] = {
    "driver": "operator",
    "toolkit": "operator",
    "devicePlugin": "operator",
    "exporter": "operator",
}


@dataclass(frozen=True, eq=False)
class Site:
    spec: SiteSpec
    default_owners: Mapping[Layer, str] = field(default_factory=lambda: OPERATOR_OWNS_ALL)
    default_distribution: str = "kubeadm"
    written: Any = None  # The spec as it was read from a file, with its lines.

    def at(self, *path: str | int) -> Source:
        """The line of a spec key, or of the nearest key above it that is written."""
        return self.locate(path)

    def locate(self, path: KeyPath) -> Source:
        return line_of(self.written, path)[0] or Source(dotted(("spec", *path)))

    @property
    def kubernetes(self) -> str:
        return self.spec.cluster.kubernetes

    @property
    def distribution(self) -> str:
        return self.spec.cluster.distribution or self.default_distribution

    @property
    def owners(self) -> Mapping[Layer, str]:
        driver = self.spec.driver.owner
        return {**self.default_owners, "driver": driver} if driver else self.default_owners

    @cached_property
    def pools(self) -> dict[str, PoolSpec]:
        """By name, so that reordering a stack file changes nothing."""
        return dict(sorted(self.spec.pools.items()))

    def nvidia_pools(self, *modes: str) -> dict[str, PoolSpec]:
        """Those in one of these sharing modes, or all of them."""
        return {
            name: pool
            for name, pool in self.pools.items()
            if pool.card.vendor == "nvidia" and (not modes or pool.mode in modes)
        }

    def tolerations(self, pools: Iterable[PoolSpec] | None = None) -> list[Values]:
        """For a pod that must reach these pools, or all of them."""
        reached = self.pools.values() if pools is None else pools
        return tolerations_for(taint for pool in reached for taint in pool.node_taints)

    def image(self, reference: str) -> str:
        """An image or a repository, given with its registry host, through the mirror if there is one."""
        registry = self.spec.mirror.registry
        return "/".join([registry, *reference.split("/")[1:]]) if registry else reference

    @property
    def pull_secrets(self) -> list[dict[str, str]]:
        return [{"name": name} for name in self.spec.mirror.pull_secrets]

    def version(self, chart: Chart) -> str:
        return chart.spell(self.spec.versions.get(chart.name) or chart.default_version(self.kubernetes))

    def release_name(self, chart: Chart) -> str:
        named = self.spec.releases.get(chart.name)
        return (named and named.name) or chart.name

    def namespace(self, chart: Chart) -> str:
        named = self.spec.releases.get(chart.name)
        return (named and named.namespace) or chart.namespace

    def mentions(self, chart: Chart) -> bool:
        return any(chart.name in section for section in (self.spec.versions, self.spec.releases, self.spec.values))

    def release(
        self, chart: Chart, values: Values, *, at: Source, origins: Origins | None = None, protected: bool = False
    ) -> Release:
        """The release of `chart` with our derived values, and the user's raw ones merged last."""
        return Release(
            chart=chart.name,
            version=self.version(chart),
            values=plain(merge(values, self.spec.values.get(chart.name, {}))),
            source=at,
            name=self.release_name(chart),
            namespace=self.namespace(chart),
            repository=self.spec.mirror.charts or chart.repository,
            written=dig(self.written, "values", chart.name),
            origins=origins or {},
            version_source=self.at("versions", chart.name) if chart.name in self.spec.versions else None,
            protected=protected,
        )
