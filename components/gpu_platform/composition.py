"""How the features fit together. They never import each other, so what one needs of another is passed here."""

from typing import NamedTuple

from gpu_platform.ack import desired as ack
from gpu_platform.core.nodes import GPU_PRESENT_LABEL
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.versions import DEVICE_PLUGIN, GPU_OPERATOR
from gpu_platform.dashboard import desired as dashboard
from gpu_platform.device_plugin import desired as device_plugin
from gpu_platform.dra import desired as dra
from gpu_platform.gpu_operator import desired as gpu_operator
from gpu_platform.hosts import desired as hosts
from gpu_platform.monitoring import desired as monitoring
from gpu_platform.monitoring.exporter import ExporterPlan, plan_exporter
from gpu_platform.monitoring.monitors import Pods
from gpu_platform.pools.desired import PoolPlan, plan_pools
from gpu_platform.profiles import installs_operator
from gpu_platform.sharing import desired as sharing
from gpu_platform.spec import PlatformSpec
from gpu_platform.storage import desired as storage
from gpu_platform.vgpu import desired as vgpu
from gpu_platform.volcano import desired as volcano


class Features(NamedTuple):
    sharing: sharing.SharingPlan
    operator: gpu_operator.OperatorPlan | None
    plugins: device_plugin.DevicePluginPlan | None
    dra: dra.DraPlan | None
    vgpu: vgpu.VgpuPlan | None
    storage: storage.StoragePlan | None
    volcano: volcano.VolcanoPlan | None
    dashboard: dashboard.DashboardPlan | None
    monitoring: monitoring.MonitoringPlan | None
    exporter: ExporterPlan | None
    ack: ack.AckPlan | None
    hosts: dict[str, list[hosts.Step]]


def plan_features(spec: PlatformSpec, site: Site) -> Features:
    with_operator, operators_plugin = installs_operator(spec), site.owners["devicePlugin"] == "operator"
    shared = sharing.plan_sharing(
        site,
        plugin_namespace=site.namespace(GPU_OPERATOR if operators_plugin else DEVICE_PLUGIN),
        mig_manager_namespace=site.namespace(GPU_OPERATOR) if _has_mig_manager(spec, site) else None,
    )
    runtime_class = hosts.runtime_class(spec.hosts, site)
    plugins = device_plugin.plan_device_plugins(
        site,
        plugin_config=shared.plugin_values,
        mig_strategy=shared.mig_strategy,
        runtime_class=runtime_class,
        only_on=ack.freed_nodes(site),
        with_operator=with_operator,
    )
    split = vgpu.plan_vgpu(spec.vgpu, site)
    volumes = storage.plan_storage(spec.storage, site)
    scheduler = volcano.plan_volcano(
        spec.volcano,
        site,
        device_config=split.device_config if split else None,
        vgpu_unit_mib=split.factor if split else 1,
        ignored_provisioners=volumes.provisioners if volumes else (),
    )
    metrics = monitoring.plan_monitoring(
        spec.monitoring,
        site,
        volcano_namespace=scheduler.namespace.name if scheduler else None,
        vgpu=Pods(vgpu.NAMESPACE, vgpu.POD_LABELS) if split else None,
    )
    exporter = plan_exporter(site, metrics.exporter if metrics else None, runtime_class=runtime_class)
    operator = None
    if with_operator:
        operator = gpu_operator.plan_operator(
            site,
            plugin_config=shared.plugin_values if operators_plugin else None,
            mig_config=shared.mig_config.name if shared.mig_config else None,
            mig_strategy=shared.mig_strategy,
            exporter=exporter.operator_values if exporter else None,
            # Feature discovery must read the same config as the plugin, so it comes from the same chart.
            feature_discovery=not (plugins and plugins.nvidia),
        )
    return Features(
        sharing=shared,
        operator=operator,
        plugins=plugins,
        dra=dra.plan_dra(spec.dra, site),
        vgpu=split,
        storage=volumes,
        volcano=scheduler,
        dashboard=dashboard.plan_dashboard(spec.volcano.dashboard, site) if scheduler else None,
        monitoring=metrics,
        exporter=exporter,
        ack=ack.plan_ack(spec.ack, site, alerts=metrics.alerts if metrics else ()),
        hosts=hosts.plan_hosts(spec.hosts, site, nfs=volumes is not None, mig_manager=_has_mig_manager(spec, site)),
    )


def plan_node_pools(spec: PlatformSpec, site: Site) -> dict[str, PoolPlan]:
    with_operator, mig_manager = installs_operator(spec), _has_mig_manager(spec, site)

    def labels(name: str, pool: PoolSpec) -> dict[str, str]:
        if pool.card.vendor != "nvidia":
            return device_plugin.node_labels(pool)
        return {
            # NVIDIA's charts select this label, which only the operator would otherwise write.
            **(gpu_operator.node_labels(site, pool) if with_operator else {GPU_PRESENT_LABEL: "true"}),
            **sharing.node_labels(name, pool, mig_manager=mig_manager),
            **dra.node_labels(pool),
        }

    return plan_pools(site, labels, kept_labels_of=lambda _, pool: ack.kept_labels(site, pool))


def _has_mig_manager(spec: PlatformSpec, site: Site) -> bool:
    return installs_operator(spec) and gpu_operator.runs_mig_manager(site)
