"""What the standalone plugins and their charts refuse."""

from collections.abc import Iterator

from gpu_platform.core.blueprint import Release
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import SHARING_LABEL
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_list, as_map
from gpu_platform.core.versions import AMD_PLUGIN, older
from gpu_platform.device_plugin.effect import AMD_RESOURCE, nvidia_releases


@rule("plugin-values-refused", Severity.ERROR)
def plugin_chart_renders(plan: Forecast) -> Iterator[Problem]:
    """NVIDIA's device plugin chart refuses the namespace `default`, a `namespace` value, `config.name` together with
    `config.map`, and a map of configs from which it cannot pick a default.

    Fix: Change the setting that the finding names.
    """
    for release, values in nvidia_releases(plan):
        yield from _namespace_refused(plan, release, values)
        config = values["config"]
        if config["name"] and config["map"]:
            fix = "keep config.name for a ConfigMap of your own, or config.map to have the chart make one"
            yield Problem(config["map"].at, "the chart refuses config.name and config.map together", fix)
        elif (entries := as_map(config["map"].value)) and not _has_default(config):
            message = "the chart refuses config.map, since config.default is not set and no fallback picks an entry"
            yield Problem(config["map"].at, message, f"set config.default to one of {', '.join(entries)}")


def _namespace_refused(plan: Forecast, release: Release, values: Setting) -> Iterator[Problem]:
    if values["namespace"]:
        fix = "remove it, and install the release into that namespace"
        yield Problem(values["namespace"].at, f"chart {release.chart} refuses the value `namespace`", fix)
    moved = values["namespaceOverride"] and older(release.version, "0.15")
    if release.namespace == "default" and not values["allowDefaultNamespace"] and not moved:
        yield Problem(
            at=plan.cluster.locate(("releases", release.chart, "namespace"))
            if plan.cluster.complete
            else release.source,
            message=f"chart {release.chart} refuses the namespace default",
            fix="use another namespace, or set allowDefaultNamespace: true",
        )


def _has_default(config: Setting) -> bool:
    entries = as_map(config["map"].value)
    works = {"named": "default" in entries, "single": len(entries) == 1, "empty": True}
    fallbacks = as_list(config["fallbackStrategies"].value)
    return bool(config["default"]) or any(picks and name in fallbacks for name, picks in works.items())


@rule("amd-sharing-unsupported", Severity.ERROR)
def amd_cards_stay_whole(plan: Forecast) -> Iterator[Problem]:
    """Every sharing mode belongs to a program for NVIDIA's cards. AMD's plugin hands out whole cards only.

    Fix: Remove the pool's `sharing`.
    """
    for node in plan.nodes:
        mode = node.labels.get(SHARING_LABEL, "whole")
        if node.card and node.card.vendor == "amd" and mode != "whole":
            message = f"{node.title} asks for {mode}, and AMD's {node.card.name} is only handed out whole"
            fix = f"remove `sharing`; pods ask for whole cards as {AMD_RESOURCE}"
            yield Problem(node.source_of(SHARING_LABEL), message, fix, node=node)


@rule("amd-labeller-pull-secret", Severity.WARNING)
def amd_labeller_can_pull(plan: Forecast) -> Iterator[Problem]:
    """AMD's chart gives `imagePullSecrets` to the plugin and not to the node labeller.

    Fix: Let the nodes pull the labeller's image without a Secret, or turn the labeller off.
    """
    for values in (release.settings() for release in plan.releases_of(AMD_PLUGIN)):
        if values["labeller.enabled"] and values["imagePullSecrets"] and values["lbl.image.repository"]:
            message = "chart amd-gpu passes no pull Secret to the node labeller, which may then not get its image"
            fix = "give the nodes' runtime the registry's login, or set labeller.enabled: false in the amd-gpu values"
            yield Problem(values["imagePullSecrets"].at, message, fix)


RULES = (plugin_chart_renders, amd_cards_stay_whole, amd_labeller_can_pull)
