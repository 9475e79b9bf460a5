"""The base of our components: it turns one planned release or object into one Pulumi resource."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import pulumi
from pulumi_kubernetes.helm.v3 import Release as HelmRelease
from pulumi_kubernetes.helm.v3 import RepositoryOptsArgs

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.chart_source import chart_source
from gpu_platform.core.tree import Values, leaves, merge, plain
from gpu_platform.core.yaml_io import dump

HELM_TIMEOUT_SECONDS = 600
# The operator writes some of our labels too, and one `kubectl edit` would otherwise fail every later preview.
_FORCE: Values = {"metadata": {"annotations": {"pulumi.com/patchForce": "true"}}}
_PROVIDER_VERSION = version("pulumi-kubernetes")


def type_token(body: Mapping[str, Any], *, patch: bool = False) -> str:
    api = body["apiVersion"]
    return f"kubernetes:{api if '/' in api else f'core/{api}'}:{body['kind']}{'Patch' if patch else ''}"


class Component(pulumi.ComponentResource):
    """Its type token is `gpu-platform:index:<kind>`, and a child's logical name is `<name>-<part>`."""

    def __init__(
        self, kind: str, name: str, inputs: Mapping[str, Any] | None, opts: pulumi.ResourceOptions | None
    ) -> None:
        super().__init__(f"gpu-platform:index:{kind}", name, inputs, opts)
        self._prefix = name
        self.children: list[pulumi.CustomResource] = []
        # A component's own depends_on does not hold back its children.
        self._after = pulumi.ResourceOptions(depends_on=opts.depends_on if opts else None)

    def child_options(self, after: Sequence[pulumi.Resource | None] = (), **options: Any) -> pulumi.ResourceOptions:
        own = pulumi.ResourceOptions(parent=self, depends_on=[found for found in after if found], **options)
        return pulumi.ResourceOptions.merge(self._after, own)

    def install(self, part: str, release: Release, after: Sequence[pulumi.Resource | None] = ()) -> HelmRelease:
        """helm.v3.Release, because helm.v4.Chart drops the hooks that these charts need."""
        source = chart_source(release)
        has_nulls = any(value is None for _, value in leaves(release.values))
        child = HelmRelease(
            f"{self._prefix}-{part}",
            name=release.name,
            namespace=release.namespace,
            chart=source.chart,
            version=release.version,
            repository_opts=RepositoryOptsArgs(repo=source.repo) if source.repo else None,
            # A null removes a chart default, and only reaches Helm inside a values file.
            values=None if has_nulls else release.values,
            value_yaml_files=[pulumi.StringAsset(dump(release.values))] if has_nulls else None,
            allow_null_values=True,  # Providers before 4.30 otherwise drop empty lists too.
            max_history=10,
            timeout=HELM_TIMEOUT_SECONDS,
            # These charts own cluster-wide objects with fixed names, so two copies cannot overlap.
            opts=self.child_options(after, protect=release.protected or None, delete_before_replace=True),
        )
        self.children.append(child)
        return child

    def apply(
        self, part: str, planned: KubeObject, after: Sequence[pulumi.Resource | None] = (), **options: Any
    ) -> pulumi.CustomResource:
        """By type token: the typed classes add half a second of imports and check nothing more."""
        body = plain(merge(planned.body, _FORCE))
        child = pulumi.CustomResource(
            type_token(body, patch=planned.patch),
            f"{self._prefix}-{part}",
            body,
            self.child_options(after, version=_PROVIDER_VERSION, retain_on_delete=planned.retained or None, **options),
        )
        self.children.append(child)
        return child
