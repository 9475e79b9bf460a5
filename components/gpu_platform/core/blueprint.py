"""The Blueprint: everything that is, or will be, in a cluster, as plain data that remembers its lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal, NamedTuple, TypeVar

from gpu_platform.core.nodes import Node
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import KeyPath, Locate, Source
from gpu_platform.core.tree import Values, as_text, dig, line_of, merge, text_map
from gpu_platform.core.versions import Chart

Layer = Literal["driver", "toolkit", "devicePlugin", "exporter", "prometheus"]
Origins = Mapping[KeyPath, Source]


def _origin(origins: Origins, path: KeyPath) -> Source | None:
    return next((origins[path[:size]] for size in range(len(path), 0, -1) if path[:size] in origins), None)


@dataclass(frozen=True, eq=False)
class Release:
    """A Helm release. Its name and namespace are None when only a values file is known."""

    chart: str
    version: str
    values: Values
    source: Source
    name: str | None = None
    namespace: str | None = None
    repository: str | None = None  # An https:// or oci:// address, or a folder.
    written: Any = None  # The part of `values` that the user typed, with its lines.
    origins: Origins = field(default_factory=dict)  # The line that each derived value follows from.
    version_source: Source | None = None
    protected: bool | None = None

    def locate(self, path: KeyPath) -> Source:
        written, depth = line_of(self.written, path)
        if written and path and depth == len(path):
            return written
        return _origin(self.origins, path) or (written if depth else None) or self.source

    def settings(self, defaults: Mapping[str, Any] | None = None) -> Setting:
        """The values in effect, over those of the chart's defaults that the caller knows."""
        return Setting(merge(defaults or {}, self.values), self.locate, written=self.values)

    @property
    def version_setting(self) -> Setting:
        return Setting.fixed(self.version, f"the {self.chart} chart version", self.version_source or self.source)


@dataclass(frozen=True, eq=False)
class KubeObject:
    body: Values
    source: Source
    origins: Origins = field(default_factory=dict)
    patch: bool = False  # We set these fields on an object that we never delete.
    retained: bool = False  # It stays in the cluster when it leaves the stack.

    @property
    def api_version(self) -> str:
        return as_text(self.body.get("apiVersion"))

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def kind(self) -> str:
        return as_text(self.body.get("kind"))

    @property
    def name(self) -> str:
        return as_text(dig(self.body, "metadata", "name") or dig(self.body, "metadata", "generateName"))

    @property
    def namespace(self) -> str | None:
        return as_text(dig(self.body, "metadata", "namespace")) or None

    @property
    def labels(self) -> dict[str, str]:
        return text_map(dig(self.body, "metadata", "labels"))

    @property
    def title(self) -> str:
        """How messages and waivers name it."""
        return f"{self.kind}/{self.name}"

    def locate(self, path: KeyPath) -> Source:
        return line_of(self.body, path)[0] or _origin(self.origins, path) or self.source

    def get(self, *path: str | int) -> Setting:
        return Setting(dig(self.body, *path), self.locate, path)


class Cluster(NamedTuple):
    """What is known of the cluster. None means not known."""

    locate: Locate = lambda _: Source("cluster")  # Takes a path of the spec, such as ("cluster", "kubernetes").
    kubernetes: str | None = None
    context: str | None = None
    distribution: str | None = None
    owners: Mapping[Layer, str] = {}
    driver_version: str | None = None  # Of the driver that the host or the cloud supplies.
    complete: bool = False  # The Blueprint is the whole platform, so what it lacks is not installed.
    facts: Mapping[str, Values] = {}  # By spec section: what a feature knows that no object shows.

    def fact(self, *path: str | int) -> Setting:
        return Setting(dig(dict(self.facts), *path), self.locate, path)


class Waiver(NamedTuple):
    rule: str
    reason: str
    source: Source
    pool: str | None = None
    object: str | None = None


@dataclass(frozen=True, eq=False)
class Blueprint:
    releases: tuple[Release, ...] = ()
    objects: tuple[KubeObject, ...] = ()
    nodes: tuple[Node, ...] = ()
    cluster: Cluster = field(default_factory=Cluster)
    waivers: tuple[Waiver, ...] = ()

    def releases_of(self, *charts: Chart) -> list[Release]:
        return [release for release in self.releases if any(release.chart == chart.name for chart in charts)]

    def objects_of(self, kind: str, group: str | None = None) -> list[KubeObject]:
        return [found for found in self._by_kind.get(kind, ()) if group is None or found.group == group]

    def find(self, kind: str, name: str, namespace: str | None = None) -> KubeObject | None:
        """An unknown namespace, on either side, matches any."""
        named = self._by_name.get((kind, name), ())
        return next((found for found in named if not namespace or found.namespace in (None, namespace)), None)

    @cached_property
    def _by_kind(self) -> dict[str, list[KubeObject]]:
        return group_by(self.objects, lambda found: found.kind)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[KubeObject]]:
        return group_by(self.objects, lambda found: (found.kind, found.name))


Plan = TypeVar("Plan", bound=Blueprint)
Item = TypeVar("Item")
Key = TypeVar("Key")


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def once_per_plan(derive: Callable[[Plan], Item]) -> Callable[[Plan], Item]:
    """Keep a derived result on the Blueprint, so that several rules can ask for it."""
    slot = f"{derive.__module__}.{derive.__qualname__}"

    @wraps(derive)
    def cached(plan: Plan) -> Item:
        if slot not in vars(plan):
            vars(plan)[slot] = derive(plan)
        result: Item = vars(plan)[slot]
        return result

    return cached


def parts_of(feature_plan: Any) -> Iterator[Release | KubeObject]:
    """Every release and object in a feature's plan, so that nothing is applied without being checked."""
    if isinstance(feature_plan, Release | KubeObject):
        yield feature_plan
    elif isinstance(feature_plan, tuple | list | dict):
        for item in feature_plan.values() if isinstance(feature_plan, dict) else feature_plan:
            yield from parts_of(item)
