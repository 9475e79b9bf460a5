"""The scheduler configuration in effect and the queues, whether they come from chart values or from manifests."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, KubeObject, Release, once_per_plan
from gpu_platform.core.daemons import Container, image_tag
from gpu_platform.core.pod_templates import containers_of_image
from gpu_platform.core.quantity import parse_quantity
from gpu_platform.core.settings import Setting
from gpu_platform.core.source import Mistake, Source
from gpu_platform.core.tree import YamlBlock
from gpu_platform.core.versions import VOLCANO, older, parse_version
from gpu_platform.volcano.names import QUEUE_GROUP, ROOT_QUEUE, VGPU_SWITCH

_CHART_CONFIG = """
actions: enqueue, allocate, backfill
tiers:
- plugins: [{name: priority}, {name: gang}, {name: conformance}]
- plugins: [{name: overcommit}, {name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]
"""


class Plugin(NamedTuple):
    name: str
    tier: int
    entry: Setting
    at: Source


class SchedulerConfig(NamedTuple):
    text: Setting
    actions: tuple[str, ...] = ()
    plugins: tuple[Plugin, ...] = ()
    actions_at: Source | None = None
    mistake: Mistake | None = None  # Why the scheduler cannot read it.

    def plugin(self, name: str) -> Plugin | None:
        return next((plugin for plugin in self.plugins if plugin.name == name), None)

    def argument(self, plugin: str, name: str) -> Setting | None:
        found = self.plugin(plugin)
        return found.entry.get("arguments", name) if found else None

    def switched_on(self, plugin: str, name: str) -> bool:
        """Only a real boolean counts: the scheduler skips a quoted "true"."""
        argument = self.argument(plugin, name)
        return argument is not None and argument.value is True


class Scheduler(NamedTuple):
    version: Setting  # Its text is empty, or no number, when it is not known.
    config: SchedulerConfig | None  # None when the Blueprint does not hold it.
    release: Release | None
    container: Container | None

    def option(self, value: str, flag: str) -> Setting | None:
        """By its key under `custom`, or its flag. None when neither the release nor the Deployment is known."""
        if self.container:
            return self.container.flag(flag) or Setting.fixed(None, f"--{flag}", self.container.spec.at)
        return self.release.settings().get("custom", value) if self.release else None

    @property
    def names(self) -> tuple[str, ...]:
        """The values of schedulerName that it answers to."""
        given = self.option("scheduler_name", "scheduler-name")
        return tuple(given.text.split(",")) if given else ("volcano",)

    def device_switch(self, switch: str) -> tuple[str, str]:
        """The plugin and argument of a deviceshare switch, which `predicates` had before 1.9."""
        if older(self.version.text, "1.9"):
            return "predicates", switch.replace("deviceshare.", "predicate.")
        return "deviceshare", switch

    @property
    def serves_vgpu(self) -> bool:
        return self.config is not None and self.config.switched_on(*self.device_switch(VGPU_SWITCH))


@once_per_plan
def scheduler(plan: Blueprint) -> Scheduler | None:
    """None when nothing of Volcano's scheduler is in the Blueprint. Its ConfigMap wins over the values behind it."""
    releases = plan.releases_of(VOLCANO)
    release = next((one for one in releases if one.settings()["custom.scheduler_enable"].value is not False), None)
    container = next(containers_of_image(plan, "vc-scheduler"), None)
    text = config_map_entry(plan, container)
    if text is None and release:
        text = chart_config(release)
    if text is not None:
        return Scheduler(_version(release, container, text.at), _read(text), release, container)
    return Scheduler(_version(None, container, container.spec.at), None, None, container) if container else None


def configured(plan: Blueprint) -> Iterator[tuple[Scheduler, SchedulerConfig]]:
    """The scheduler with its configuration, if that is known and readable."""
    found = scheduler(plan)
    if found and found.config and not found.config.mistake:
        yield found, found.config


def chart_config(release: Release) -> Setting:
    override = release.settings()["custom.scheduler_config_override"]
    return override or Setting(_CHART_CONFIG, lambda _: override.at, override.path, written=None)


def config_map_entry(plan: Blueprint, container: Container | None) -> Setting | None:
    path = container.flag("scheduler-conf") if container else None
    if container and path and (mounted := container.mounted_config_map(path.text)):
        found = plan.find("ConfigMap", mounted[0].text, container.owner.namespace)
        return (found.get("data", mounted[1]) or None) if found else None
    entries = (entry for found in plan.objects_of("ConfigMap") for entry in found.get("data").entries())
    return next((text for key, text in entries if key.startswith("volcano-scheduler") and key.endswith(".conf")), None)


def _version(release: Release | None, container: Container | None, at: Source) -> Setting:
    if container:
        image = container.spec.get("image")
        if parse_version(image_tag(image.text)) or not release:
            return Setting.fixed(image_tag(image.text), "the image tag", image.at)
    if release is None:
        return Setting.fixed("", "the version", at)
    values = release.settings()
    tag = values["basic.scheduler_image_tag_version"] or values["basic.image_tag_version"]
    # A build of one's own is often tagged with a date or a commit, and is taken to match its chart.
    return tag if len(parse_version(tag.text)) == 3 else release.version_setting


def _read(text: Setting) -> SchedulerConfig:
    if not isinstance(text.value, str):
        return SchedulerConfig(
            text, mistake=Mistake(text.at, "it is not text", "write it as a block: end the key in |")
        )
    document = text.parsed()
    if isinstance(document, Mistake):
        return SchedulerConfig(text, mistake=document)
    if mistake := next(_misshapen(document), None):
        return SchedulerConfig(text, mistake=mistake)

    def line(part: Setting, name: str) -> Source:
        return part.at if isinstance(text.value, YamlBlock) else text.get(name).at

    plugins = tuple(
        Plugin(entry.get("name").text, index, entry, line(entry, entry.get("name").text))
        for index, tier in enumerate(document.get("tiers").elements())
        for entry in tier.get("plugins").elements()
    )
    actions = document.get("actions")
    return SchedulerConfig(text, tuple(map(str.strip, actions.text.split(","))), plugins, line(actions, "actions"))


def _misshapen(document: Setting) -> Iterator[Mistake]:
    def wrong(part: Setting, kind: type, shape: str) -> Iterator[Mistake]:
        if part.value is not None and not isinstance(part.value, kind):
            yield Mistake(part.at, f"{part.key or 'it'} has the wrong shape", f"write {shape}")

    yield from wrong(document, dict, "a map with `actions` and `tiers`")
    yield from wrong(document.get("actions"), str, 'one string: "enqueue, allocate, backfill"')
    yield from wrong(document.get("tiers"), list, "a list of `- plugins:`")
    for tier in document.get("tiers").elements():
        yield from wrong(tier, dict, "`- plugins:`")
        yield from wrong(tier.get("plugins"), list, "a list of `- name: ...`")
        for entry in tier.get("plugins").elements():
            yield from wrong(entry, dict, "`- name: ...`")
            yield from wrong(entry.get("arguments"), dict, "a map of argument to value")


class Queue(NamedTuple):
    """Amounts are in base units: cards, cores, bytes, and for vGPU memory the plugin's units."""

    object: KubeObject
    parent: str
    capability: Mapping[str, Decimal]
    deserved: Mapping[str, Decimal]
    guarantee: Mapping[str, Decimal]

    @property
    def name(self) -> str:
        return self.object.name

    def limit(self, field: str) -> Mapping[str, Decimal]:
        return {"capability": self.capability, "deserved": self.deserved, "guarantee": self.guarantee}[field]

    def written(self, field: str) -> Setting:
        return _written(self.object, field)


def _written(queue: KubeObject, field: str) -> Setting:
    return queue.get("spec", field, "resource") if field == "guarantee" else queue.get("spec", field)


@once_per_plan
def queues(plan: Blueprint) -> dict[str, Queue]:
    """By name. `root` and `default` exist in every cluster, and are here only if the Blueprint mentions them."""
    return {found.name: _queue(found) for found in plan.objects_of("Queue", QUEUE_GROUP)}


def _queue(found: KubeObject) -> Queue:
    def amounts(field: str) -> dict[str, Decimal]:
        parsed = {name: parse_quantity(amount.value) for name, amount in _written(found, field).entries()}
        return {name: amount for name, amount in parsed.items() if amount is not None}

    parent = "" if found.name == ROOT_QUEUE else found.get("spec", "parent").text or ROOT_QUEUE
    return Queue(found, parent, amounts("capability"), amounts("deserved"), amounts("guarantee"))


def ancestors(queue: Queue, known: Mapping[str, Queue]) -> list[Queue]:
    """Nearest first, without root. In a cycle, the queue is its own last ancestor."""
    found: dict[str, Queue] = {}
    while queue.parent != ROOT_QUEUE and queue.parent in known and queue.parent not in found:
        found[queue.parent] = queue = known[queue.parent]
    return list(found.values())
