"""Where the standalone plugins and their discovery programs run, whether a chart or a manifest deploys them."""

from collections.abc import Iterator
from dataclasses import replace

from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.daemons import (
    NFD_IMAGE,
    ConfigRef,
    Container,
    Daemon,
    Program,
    containers_running,
    image_name,
    image_tag,
)
from gpu_platform.core.forecast import Forecast, Offer
from gpu_platform.core.nodes import Node
from gpu_platform.core.placement import Placement
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import AMD_PLUGIN, DEVICE_PLUGIN, parse_version
from gpu_platform.device_plugin.defaults import (
    AMD_DEFAULTS,
    AMD_NFD_LABEL,
    NVIDIA_IMAGE,
    gfd_is_a_subchart,
    nvidia_defaults,
)

AMD_RESOURCE = "amd.com/gpu"
_GFD = "gpu-feature-discovery"
# Each variable that the chart sets: the value behind it, and the flag that overrides it in a manifest.
_VARIABLES = {
    "MIG_STRATEGY": ("migStrategy", "mig-strategy"),
    "FAIL_ON_INIT_ERROR": ("failOnInitError", "fail-on-init-error"),
    "PASS_DEVICE_SPECS": ("compatWithCPUManager", "pass-device-specs"),
    "DEVICE_LIST_STRATEGY": ("deviceListStrategy", "device-list-strategy"),
    "DEVICE_ID_STRATEGY": ("deviceIDStrategy", "device-id-strategy"),
    "DEVICE_DISCOVERY_STRATEGY": ("deviceDiscoveryStrategy", "device-discovery-strategy"),
    "NVIDIA_DRIVER_ROOT": ("nvidiaDriverRoot", "nvidia-driver-root"),
}


def nvidia_releases(plan: Blueprint) -> list[tuple[Release, Setting]]:
    """Each release of NVIDIA's chart, with the values in effect."""
    return [(one, one.settings(nvidia_defaults(one.version))) for one in plan.releases_of(DEVICE_PLUGIN)]


def daemons(plan: Blueprint) -> Iterator[Daemon]:
    for release, values in nvidia_releases(plan):
        yield from _of_nvidia_chart(release, values)
    for release in plan.releases_of(AMD_PLUGIN):
        yield from _of_amd_chart(release, release.settings(AMD_DEFAULTS))
    for container in containers_running(plan, image_name(NVIDIA_IMAGE), _GFD, image_name(NFD_IMAGE)):
        program = _program_in(container)
        if program in (Program.DEVICE_PLUGIN, Program.GFD):
            yield container.daemon(program, _config_of(container), **_overrides(container))
        elif program:
            yield replace(container.daemon(program), runtime_class=None)
    for container in containers_running(plan, "hami"):
        if _runs(container, "nvidia-device-plugin"):
            yield replace(container.daemon(Program.HAMI_PLUGIN), runtime_class=None)


def amd_offers(plan: Forecast, node: Node, plugin: Daemon) -> list[Offer] | None:
    return None if node.gpus is None else [Offer(AMD_RESOURCE, node.gpus, "whole", plugin)]


def _of_nvidia_chart(release: Release, values: Setting) -> Iterator[Daemon]:
    config, old = values["config"], gfd_is_a_subchart(release.version)
    reference = ConfigRef(
        config["name"],
        config["default"],
        inline=config["map"] if config["map"] and not config["name"] else None,
        fallbacks=tuple(strategy.text for strategy in config["fallbackStrategies"].elements()),
    )
    plugin = Daemon(
        Program.DEVICE_PLUGIN,
        "standalone",
        f"chart {release.chart}",
        settings=values,
        version=values["image.tag"] or release.version_setting,
        placement=Placement.of(values.value),
        tolerations=values["tolerations"],
        namespace=values["namespaceOverride"].text or release.namespace,
        env={name: values[key] for name, (key, _) in _VARIABLES.items() if values[key].given},
        runtime_class=values["runtimeClassName"],
        config=reference,
        off_switch=f"uninstall the {release.chart} release",
    )
    if values["devicePlugin.enabled"] or old:
        yield plugin
    if values["gfd.enabled"]:
        pod = {key: (values[key] or values["gfd"][key]).value for key in ("nodeSelector", "affinity")}
        placement = Placement.of({**pod, "tolerations": values["tolerations"].value}) if old else plugin.placement
        yield replace(plugin, program=Program.GFD, placement=placement, off_switch="set gfd.enabled: false")
    # Helm follows the first of the subchart's two conditions that is a boolean.
    switch = values["nfd.enabled"] if isinstance(values["nfd.enabled"].value, bool) else values["gfd.enabled"]
    if switch:
        yield _bundled_nfd(release, values["nfd"], switch)


def _of_amd_chart(release: Release, values: Setting) -> Iterator[Daemon]:
    selector = values["node_selector"].value if values["node_selector_enabled"] else None
    placement = Placement.of({"nodeSelector": selector, "tolerations": values["tolerations"].value})
    # A node list does not say which nodes discovery will find AMD's cards on, so the card stands in for its label.
    kept = tuple(need for need in placement.selector if need.key != AMD_NFD_LABEL or not values["nfd.enabled"])
    yield Daemon(
        Program.AMD_PLUGIN,
        "standalone",
        f"chart {release.chart}",
        settings=values,
        version=values["dp.image.tag"] or release.version_setting,
        placement=placement._replace(selector=kept),
        tolerations=values["tolerations"],
        namespace=release.namespace,
        off_switch=f"uninstall the {release.chart} release",
    )
    if values["nfd.enabled"]:
        yield _bundled_nfd(release, values["node-feature-discovery"], values["nfd.enabled"])


def _bundled_nfd(release: Release, subchart: Setting, switch: Setting) -> Daemon:
    return Daemon(
        Program.NFD,
        "standalone",
        f"chart {release.chart}",
        settings=switch,
        version=subchart["image.tag"],
        placement=Placement.of(subchart["worker"].value),
        tolerations=subchart["worker.tolerations"],
        namespace=release.namespace,
        off_switch=f"set nfd.enabled: false in the {release.chart} values",
    )


def _program_in(container: Container) -> Program | None:
    """One image holds several programs, and AMD's image has the same name as NVIDIA's."""
    image, command = container.spec["image"].text, " ".join(container.words)
    if image_name(image) == image_name(NFD_IMAGE):
        return Program.NFD if "nfd-worker" in command else None
    if "aliyuncs.com/acs/" in image:
        return None  # ACK's own build, which counts as the cloud's plugin.
    tag = image_tag(image)
    if "rocm" in image or "labeller" in tag or len(parse_version(tag)) == 4:
        return None if "labeller" in tag + command else Program.AMD_PLUGIN
    if _runs(container, "config-manager") or _runs(container, "mps-control-daemon"):
        return None
    return Program.GFD if image_name(image) == _GFD or _runs(container, _GFD) else Program.DEVICE_PLUGIN


def _runs(container: Container, program: str) -> bool:
    words = [word for text in container.words for word in text.split()]
    return any(word.rpartition("/")[2] == program and not word.startswith("-") for word in words)


def _option(container: Container, flag: str, *variables: str) -> Setting | None:
    """A flag beats the environment."""
    env = container.spec["env"].variables()
    return container.flag(flag) or next((env[name] for name in variables if env.get(name)), None)


def _overrides(container: Container) -> dict[str, Setting]:
    options = {name: _option(container, flag, f"GFD_{name}", name) for name, (_, flag) in _VARIABLES.items()}
    return {name: option for name, option in options.items() if option}


def _config_of(container: Container) -> ConfigRef | None:
    file = _option(container, "config-file", "GFD_CONFIG_FILE", "CONFIG_FILE")
    if file is None:
        return None
    if mounted := container.mounted_config_map(file.text):
        name, entry = mounted
        return ConfigRef(name, Setting.fixed(entry, file.key, file.at), follows_label=False)
    # A file of the host is named like a ConfigMap that we were not given, so that nothing is predicted from it.
    return _managed_config(container) or ConfigRef(file, follows_label=False)


def _managed_config(container: Container) -> ConfigRef | None:
    """The config manager, beside the program or before it, links one entry of a ConfigMap to the program's file."""
    for spec in (*container.pod["containers"].elements(), *container.pod["initContainers"].elements()):
        manager = container._replace(spec=spec)
        folder = _option(manager, "config-file-srcdir", "CONFIG_FILE_SRCDIR")
        if folder and (mounted := manager.mounted_config_map(folder.text.rstrip("/"))):
            fallbacks = _option(manager, "fallback-strategies", "FALLBACK_STRATEGIES")
            return ConfigRef(
                mounted[0],
                _option(manager, "default-config", "DEFAULT_CONFIG"),
                fallbacks=tuple(fallbacks.text.replace(",", " ").split()) if fallbacks else (),
            )
    return None
