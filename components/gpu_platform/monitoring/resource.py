import pulumi

from gpu_platform.core.resource import Component
from gpu_platform.monitoring.desired import MonitoringPlan
from gpu_platform.monitoring.exporter import ExporterPlan


class GpuExporter(Component):
    """The standalone exporter, or what the operator's reads. In that case it goes before the operator."""

    def __init__(self, name: str, plan: ExporterPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("GpuExporter", name, None, opts)
        namespace = self.apply("namespace", plan.namespace)
        if plan.counters:
            self.apply("counters", plan.counters, after=[namespace])
        if plan.slice_reader and plan.slice_reader_binding:
            role = self.apply("slice-reader", plan.slice_reader)
            self.apply("slice-reader-binding", plan.slice_reader_binding, after=[role])
        self.release = self.install("release", plan.release, after=[namespace]) if plan.release else None
        if plan.node_port:
            self.apply("node-port", plan.node_port, after=[namespace])
        self.register_outputs({"namespace": plan.namespace.name})


class GpuMonitoring(Component):
    """Prometheus, monitors, alerts and dashboards. It waits for nothing: a monitor may precede what it selects."""

    def __init__(self, name: str, plan: MonitoringPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("GpuMonitoring", name, None, opts)
        namespace = self.apply("namespace", plan.namespace)
        self.release = self.install("release", plan.release, after=[namespace]) if plan.release else None
        # The release brings the CRDs.
        for part, monitor in plan.monitors.items():
            self.apply(f"monitor-{part}", monitor, after=[namespace, self.release])
        if plan.rules:
            self.apply("alerts", plan.rules, after=[namespace, self.release])
        for part, dashboard in plan.dashboard_maps.items():
            self.apply(f"dashboard-{part}", dashboard, after=[namespace])
        self.register_outputs({"namespace": plan.namespace.name, "alerts": [alert.name for alert in plan.alerts]})
