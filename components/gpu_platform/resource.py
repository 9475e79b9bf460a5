"""The whole platform as one Pulumi component."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import pulumi
import pulumi_kubernetes

from gpu_platform.ack.resource import AckMonitoring, missing_extra
from gpu_platform.composition import Features
from gpu_platform.core.chart_source import chart_source
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.mocked import is_mocked
from gpu_platform.core.resource import Component
from gpu_platform.core.rules import Finding, Severity, has_errors
from gpu_platform.core.source import InputError
from gpu_platform.core.text_files import read_text
from gpu_platform.dashboard.resource import VolcanoDashboard
from gpu_platform.desired import Stack, plan_stack
from gpu_platform.device_plugin.resource import DevicePlugins
from gpu_platform.dra.resource import DraDriver
from gpu_platform.gpu_operator.resource import GpuOperator
from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform.monitoring.resource import GpuExporter, GpuMonitoring
from gpu_platform.outputs import stack_outputs
from gpu_platform.pools.resource import NodePools
from gpu_platform.preflight import preflight
from gpu_platform.readiness import wait_for_gpus
from gpu_platform.review.verdict import judge
from gpu_platform.sharing.resource import GpuSharing
from gpu_platform.spec import PlatformSpec
from gpu_platform.stack_file import stack_files, stack_from_config, written_spec
from gpu_platform.storage.resource import SharedStorage
from gpu_platform.vgpu.resource import VgpuPlugin
from gpu_platform.volcano.resource import Volcano

_SHOWN_WHEN_WAIT_FAILS = 20


def configured_stack() -> Stack:
    """The running stack's spec. Pulumi's config is the truth; the stack file adds line numbers."""
    config = pulumi.Config("gpu-platform").require_object("spec")
    try:
        path = stack_files(Path()).get(pulumi.get_stack())
        written, duplicates = written_spec(read_text(path), str(path)) if path else (None, [])
    except InputError:
        written, duplicates = None, []  # The config came from elsewhere, such as an environment or --config-file.
    try:
        # The file also knows that 1.3 was typed as 1.30.
        return stack_from_config(written if written == config else config, written, duplicates)
    except InputError as error:
        _stop(error.mistakes)


class GpuPlatform(pulumi.ComponentResource):
    """Checks the stack, installs it on `cluster.context`, and waits until the GPUs are usable."""

    def __init__(self, name: str, stack: Stack | PlatformSpec, opts: pulumi.ResourceOptions | None = None) -> None:
        stack = stack if isinstance(stack, Stack) else plan_stack(stack)
        forecast = _checked(stack)
        super().__init__("gpu-platform:index:GpuPlatform", name, _intent(stack.spec), opts)

        self.provider = _provider(name, stack.spec.cluster.context, self)
        components = self._install(name, stack.features, NodePools(f"{name}-nodes", stack.pools, self._after()))
        installed = pulumi.Output.all(*(child.id for part in components if part for child in part.children))

        self.outputs = stack_outputs(stack, forecast)
        self.ready: pulumi.Output[bool] = installed.apply(lambda _: self._wait(stack, forecast))
        self.register_outputs({**self.outputs, "ready": self.ready})

    def _install(self, name: str, plans: Features, pools: NodePools) -> list[Component | None]:
        after = self._after
        sharing = GpuSharing(f"{name}-sharing", plans.sharing, after())
        # The operator's exporter reads its counters from a ConfigMap, so that comes first; a standalone one comes last.
        is_standalone = plans.exporter is not None and plans.exporter.release is not None
        counters = (
            None if is_standalone else plans.exporter and GpuExporter(f"{name}-exporter", plans.exporter, after())
        )
        # Labels go first: the operator would otherwise start its plugin on nodes that are meant for another.
        operator = plans.operator and GpuOperator(f"{name}-operator", plans.operator, after(pools, sharing, counters))
        plugins = plans.plugins and DevicePlugins(f"{name}-plugins", plans.plugins, after(pools, sharing, operator))
        runtime = [pools, operator, plugins]
        exporter = counters or (plans.exporter and GpuExporter(f"{name}-exporter", plans.exporter, after(*runtime)))
        dra = plans.dra and DraDriver(f"{name}-dra", plans.dra, after(*runtime))
        vgpu = plans.vgpu and VgpuPlugin(f"{name}-vgpu", plans.vgpu, after(), runtime=runtime)

        # Volcano waits for nothing more: what a protected resource depends on outlives `destroy --exclude-protected`.
        volcano = plans.volcano and Volcano(f"{name}-volcano", plans.volcano, after(vgpu and vgpu.device_config))
        dashboard = plans.dashboard and VolcanoDashboard(f"{name}-dashboard", plans.dashboard, after(volcano))
        storage = plans.storage and SharedStorage(f"{name}-storage", plans.storage, after())

        # On ACK the add-on brings the monitors' CRDs.
        ack = plans.ack and AckMonitoring(f"{name}-ack", plans.ack, after())
        monitoring = plans.monitoring and GpuMonitoring(f"{name}-monitoring", plans.monitoring, after(ack))
        return [*runtime, sharing, exporter, dra, vgpu, volcano, dashboard, storage, ack, monitoring]

    def _after(self, *earlier: pulumi.Resource | None) -> pulumi.ResourceOptions:
        return pulumi.ResourceOptions(
            parent=self, providers=[self.provider], depends_on=[found for found in earlier if found]
        )

    async def _wait(self, stack: Stack, forecast: Forecast) -> bool:
        if pulumi.runtime.is_dry_run() or is_mocked() or not stack.spec.wait.enabled:
            return True
        timeout, progress = stack.spec.wait.timeout_seconds, partial(pulumi.log.info, resource=self, ephemeral=True)
        with LiveCluster(stack.spec.cluster.context) as cluster:
            missing = await wait_for_gpus(forecast, cluster, timeout, progress)
        if missing:
            raise pulumi.RunError(
                f"the GPUs were not usable after {timeout} s:\n  "
                + "\n  ".join(missing[:_SHOWN_WHEN_WAIT_FAILS])
                + f"\nFor the likely cause: gpu-platform verify -s {pulumi.get_stack()}"
                + "\nThe next `pulumi up` waits again, for wait.timeoutSeconds. Add --refresh if a node was rebuilt."
            )
        return True


def _intent(spec: PlatformSpec) -> dict[str, Any]:
    """As the component's inputs, the spec shows in `pulumi preview --diff` above the values that follow from it."""
    dumped = spec.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True, exclude={"values"})
    for name, pool in spec.pools.items():
        dumped["pools"][name].setdefault("sharing", {})["mode"] = pool.mode
    return dumped


def _checked(stack: Stack) -> Forecast:
    verdict = judge(stack.blueprint)
    findings = list(verdict.findings)
    if mistake := missing_extra(stack.features.ack):
        findings.append(Finding.of_mistake(mistake))
    try:
        if not verdict.failed and not is_mocked():
            for release in stack.blueprint.releases:
                chart_source(release)
            with LiveCluster(stack.spec.cluster.context) as cluster:
                findings += preflight(stack, cluster)
    except InputError as error:
        findings += map(Finding.of_mistake, error.mistakes)
    except ClusterError as error:
        _stop([f"{stack.site.at('cluster', 'context')}: {error}"])
    for finding in (finding for finding in findings if finding.severity is Severity.WARNING):
        pulumi.log.warn(str(finding))
    if has_errors(findings):
        _stop([finding for finding in findings if finding.severity is Severity.ERROR])
    return verdict.forecast


def _stop(errors: Sequence[object]) -> NoReturn:
    """RunError is the one exception that Pulumi prints without a traceback."""
    raise pulumi.RunError("\n".join([*map(str, errors), "Nothing was changed."]))


def _provider(name: str, context: str, parent: pulumi.Resource) -> pulumi_kubernetes.Provider:
    def without_kubeconfig_path(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
        # The SDK copies $KUBECONFIG into the state, where a laptop's path then breaks CI. The provider reads it itself.
        props = args.props if isinstance(args.props, dict) else vars(args.props)
        props.pop("kubeconfig", None)
        return pulumi.ResourceTransformationResult(args.props, args.opts)

    return pulumi_kubernetes.Provider(
        name,
        context=context,
        # Without this a changed context shows no diff, and the next update goes to the other cluster.
        cluster_identifier=context,
        enable_config_map_mutable=True,
        opts=pulumi.ResourceOptions(parent=parent, transformations=[without_kubeconfig_path]),
    )
