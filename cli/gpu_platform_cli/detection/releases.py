"""`versions`, `releases` and `values`: what is installed, less what the stack would derive by itself."""

from typing import Any

from gpu_platform.core.blueprint import Release
from gpu_platform.core.source import KeyPath, dotted
from gpu_platform.core.tree import Values, dig, leaves, merge
from gpu_platform.core.versions import CHARTS, DEVICE_PLUGIN, GPU_OPERATOR, NFS_PROVISIONER, PROMETHEUS_STACK
from gpu_platform.desired import Stack
from gpu_platform.gpu_operator.defaults import chart_defaults
from gpu_platform_cli.detection.draft import Draft
from gpu_platform_cli.detection.features import is_ours
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.observation import Observation
from gpu_platform_cli.takeover.obstacles import FIXED_CLASS_FIELDS, SIGNATURES

# The pools say this now, through ConfigMaps and node labels of the stack's own.
_REPLACED_BY_POOLS: dict[str, tuple[KeyPath, ...]] = {
    GPU_OPERATOR.name: (("devicePlugin", "config"), ("migManager", "config")),
    DEVICE_PLUGIN.name: (("config",),),
}
# Here the chart's default stays in force, since ours would restart the driver, rename GPUs, or cannot be applied.
_KEPT_AS_RUNNING: dict[str, tuple[KeyPath, ...]] = {
    GPU_OPERATOR.name: (("driver",), ("daemonsets",), ("cdi",), ("mig",)),
    NFS_PROVISIONER.name: tuple(("storageClass", key) for key in (*FIXED_CLASS_FIELDS, "allowVolumeExpansion")),
    PROMETHEUS_STACK.name: (("prometheus", "prometheusSpec", "retention"),),
}


def draft_identities(draft: Draft, seen: Observation) -> dict[str, Install]:
    """Names and versions come first, since derived values depend on them."""
    installs: dict[str, Install] = {}
    for install in sorted(seen.known_installs, key=lambda one: (list(CHARTS).index(one.chart), one.title)):
        if installs.setdefault(install.chart, install) is not install:
            draft.todo(("releases",), f"a stack has one {install.chart}, so the release {install.title} is left out")
            continue
        draft.put(("versions", install.chart), install.version)
        if (install.name, install.namespace) != (install.chart, CHARTS[install.chart].namespace):
            draft.put(("releases", install.chart), {"name": install.name, "namespace": install.namespace})
    return installs


def draft_values(draft: Draft, stack: Stack, installs: dict[str, Install], seen: Observation) -> None:
    planned = {release.chart: release for release in stack.blueprint.releases}
    for chart in (chart for chart in installs if chart not in planned):
        draft.todo(("versions",), f"no pool needs the release {installs[chart].title}, so it stays outside the stack")
        for section in ("versions", "releases"):
            draft.spec.get(section, {}).pop(chart, None)
    for chart, release in planned.items():
        if chart in installs:
            _own_values(draft, release, installs[chart], seen)
        else:
            draft.put(("versions", chart), release.version)
            draft.todo(("versions", chart), _not_installed(chart, seen))


def _not_installed(chart: str, seen: Observation) -> str:
    if seen.version is None:
        return f"a node list does not show releases. If {chart} is installed, write its version, name and values"
    if any(seen.running(SIGNATURES.get(chart, ""))):
        return f"{chart} runs, but not as a Helm release: write its version; `gpu-platform adopt` gives the steps"
    return f"{chart} is not installed as a Helm release, and `up` will install this version"


def _own_values(draft: Draft, derived: Release, install: Install, seen: Observation) -> None:
    chart, at = install.chart, ("values", install.chart)
    defaults = merge(chart_defaults(install.version) if chart == GPU_OPERATOR.name else {}, install.defaults)
    without_them = merge(defaults, derived.values)
    generated = {one.name for one in seen.of("ConfigMap") if is_ours(one)}
    for path, value in leaves(install.values):
        if not path or value == {} or value == dig(without_them, *path) or _under(path, _REPLACED_BY_POOLS, chart):
            continue
        if str(path[-1]).startswith("gpu-platform/"):
            continue  # A hash of other values.
        if isinstance(value, str) and value in generated:
            draft.todo(at, f"{dotted(path)} came from stack settings that the cluster does not show: add them again")
        else:
            draft.put((*at, *path), value)
    kept = [
        (path, _running(defaults, path, value))
        for path, value in leaves(derived.values)
        if _under(path, _KEPT_AS_RUNNING, chart)
    ]
    for path, running in kept:
        if dig(install.raw_values, *path) is None and running not in (None, dig(derived.values, *path)):
            draft.put((*at, *path), running)
            draft.todo(
                (*at, *path), "kept as it runs. Remove it at a quiet time, to get the value that the stack derives"
            )
    if install.withheld:
        paths = ", ".join(map(dotted, install.withheld))
        draft.todo(at, f"secret values of {chart} are left out: {paths}. Put each in a Secret, and name that instead")


def _running(defaults: Values, path: KeyPath, derived: Any) -> Any:
    default = dig(defaults, *path)
    return type(derived)() if default is None and isinstance(derived, list | str) else default


def _under(path: KeyPath, prefixes: dict[str, tuple[KeyPath, ...]], chart: str) -> bool:
    return any(path[: len(prefix)] == prefix for prefix in prefixes.get(chart, ()))
