"""GPUs on Kubernetes, checked before anything is applied.

Names load on first use, so that Pulumi is imported only when a component is.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpu_platform.core.blueprint import Blueprint as Blueprint
    from gpu_platform.core.rules import Finding as Finding
    from gpu_platform.core.site import Site as Site
    from gpu_platform.core.source import InputError as InputError
    from gpu_platform.core.spec import SiteSpec as SiteSpec
    from gpu_platform.desired import Stack as Stack
    from gpu_platform.desired import plan_stack as plan_stack
    from gpu_platform.outputs import group_labels as group_labels
    from gpu_platform.resource import GpuPlatform as GpuPlatform
    from gpu_platform.resource import configured_stack as configured_stack
    from gpu_platform.review.verdict import judge as judge
    from gpu_platform.spec import PlatformSpec as PlatformSpec
    from gpu_platform.stack_file import load_stack as load_stack

_HOMES = {
    "Blueprint": "core.blueprint",
    "Finding": "core.rules",
    "GpuPlatform": "resource",
    "InputError": "core.source",
    "PlatformSpec": "spec",
    "Site": "core.site",
    "SiteSpec": "core.spec",
    "Stack": "desired",
    "configured_stack": "resource",
    "group_labels": "outputs",
    "judge": "review.verdict",
    "load_stack": "stack_file",
    "plan_stack": "desired",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
