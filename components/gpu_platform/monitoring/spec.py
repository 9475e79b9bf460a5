"""What a user writes under `monitoring`."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from gpu_platform.core.alerts import AlertSeverity
from gpu_platform.core.model import (
    DnsLabel,
    InvalidValueError,
    LabelKey,
    LabelValue,
    Model,
    ObjectName,
    Text,
    Whole,
    matching,
    one_of,
)
from gpu_platform.core.spec import PoolName


class AlertDefaults(NamedTuple):
    severity: AlertSeverity
    minutes: int
    threshold: float | None = None


ALERTS = {
    "GpuXidHardware": AlertDefaults("critical", 0, 0),
    "GpuXidDegrading": AlertDefaults("warning", 0, 0),
    "GpuXidApplication": AlertDefaults("info", 0, 0),
    "GpuEccDoubleBit": AlertDefaults("critical", 0, 0),
    "GpuEccSingleBit": AlertDefaults("warning", 5, 100),
    "GpuRowRemapFailed": AlertDefaults("critical", 0),
    "GpuResetDue": AlertDefaults("warning", 0, 0),
    "GpuHot": AlertDefaults("warning", 5, 85),
    "GpuThrottled": AlertDefaults("warning", 10),
    "GpuLinkErrors": AlertDefaults("warning", 10, 0),
    "GpuExporterDown": AlertDefaults("warning", 5),
    "GpuExporterMissing": AlertDefaults("warning", 15),
    "GpuLost": AlertDefaults("critical", 5, 0),
    "GpuIdleButAllocated": AlertDefaults("info", 60, 5),
    "VgpuUnusable": AlertDefaults("critical", 5),
    "GpuUnifiedMemoryLow": AlertDefaults("critical", 1, 10),
    "GpuNodeDiskLow": AlertDefaults("warning", 5, 20),
}
ALERT_BY_POOL = "GpuHot"

NodePort = Annotated[Whole, Field(ge=30000, le=32767)]
Threshold = Annotated[float, Field(ge=0, le=1e12, strict=True)]


class VolumeSpec(Model):
    """A volume for Prometheus's data."""

    size: Annotated[Text, matching(r"[1-9][0-9]{0,5}[GT]i", "a volume size", "write it like 50Gi")] = Field(
        "50Gi", description="The oldest data is dropped when it is 85% full."
    )
    storage_class: ObjectName | None = Field(None, description="The default is the cluster's. It must not be NFS.")


class PrometheusSpec(Model):
    """The Prometheus that scrapes the GPUs."""

    owner: Literal["stack", "existing", "cloud"] | None = Field(
        None, description="`stack` installs kube-prometheus-stack, and is the default except on ACK."
    )
    retention: Annotated[Text, matching(r"[1-9][0-9]{0,4}[hdwy]", "a duration", "write it like 15d")] = Field(
        "15d", description="How long data is kept."
    )
    volume: VolumeSpec | None = Field(None, description="Without one, the data is lost when the pod moves.")
    namespace: DnsLabel | None = Field(
        None, description="With another owner: where monitors, rules and dashboards go. The default is monitoring."
    )
    labels: dict[LabelKey, LabelValue] | None = Field(
        None, description="The labels by which an existing Prometheus selects monitors and rules."
    )

    @model_validator(mode="after")
    def _selector_is_stated(self) -> Self:
        if self.owner == "existing" and self.labels is None:
            raise InvalidValueError(
                "an existing Prometheus ignores monitors that lack the labels it selects",
                "set `labels`: usually {release: <its Helm release>}, or {} if it selects everything",
            )
        return self


class GrafanaSpec(Model):
    """The Grafana of kube-prometheus-stack."""

    admin_secret: ObjectName | None = Field(
        None, description="An existing Secret with admin-user and admin-password. By default the chart makes one."
    )


class NodePortsSpec(Model):
    """Ports opened on every node. All are off by default."""

    exporter: NodePort | None = Field(None, description="Each node's own GPU metrics, with no login.")
    prometheus: NodePort | None = Field(None, description="Prometheus, with no login.")
    grafana: NodePort | None = Field(None, description="Grafana, over plain HTTP.")


class CounterSpec(Model):
    """One more field for the exporter to collect. Its name alone works too."""

    field: Annotated[
        str, matching(r"DCGM_(FI|EXP)_[A-Z0-9_]{1,80}", "a DCGM field", "write it like DCGM_FI_DEV_FAN_SPEED")
    ] = Field(description="The DCGM field, which is also the metric's name.")
    type: Literal["gauge", "counter", "label"] = Field("gauge", description="`label` adds it to every other series.")
    help: Annotated[
        Text, matching(r'[^,"\x00-\x1f]{1,200}', "a help text", "write one line, with no comma or double quote")
    ] = Field("Added by the stack.", description="The metric's help text.")


def _named_only(counter: Any) -> Any:
    return {"field": counter} if isinstance(counter, str) else counter


class AlertSpec(Model):
    """Changes to one alert. Its runbook gives the defaults and the threshold's unit."""

    enabled: bool = Field(True, description="False leaves it out.")
    severity: AlertSeverity | None = Field(None, description="Its severity label.")
    for_minutes: Whole | None = Field(None, ge=0, le=1440, description="How long the fault must last.")
    threshold: Threshold | None = Field(None, description="The value at which it fires.")
    pools: dict[PoolName, Threshold] = Field({}, description=f"For {ALERT_BY_POOL}: a threshold by pool.")


class MonitoringSpec(Model):
    """Prometheus, alerts and Grafana dashboards for the GPUs."""

    enabled: bool = Field(False, description="Turns monitoring on.")
    prometheus: PrometheusSpec = Field(default_factory=PrometheusSpec.model_construct)
    grafana: GrafanaSpec = Field(default_factory=GrafanaSpec.model_construct)
    node_ports: NodePortsSpec = Field(default_factory=NodePortsSpec.model_construct)
    scrape_interval_seconds: Whole = Field(30, ge=5, le=120, description="The exporter reads the cards every 30 s.")
    extra_counters: tuple[
        Annotated[CounterSpec, BeforeValidator(_named_only, json_schema_input_type=str | CounterSpec)], ...
    ] = Field((), max_length=500, description="Collected beside the fields that the alerts and panels read.")
    alerts: dict[Annotated[str, one_of(ALERTS, "one of the alerts")], AlertSpec] = Field(
        {}, description="By alert name: what differs from its defaults."
    )
    runbook_url: Annotated[str, matching(r"[^\s#{}]{1,500}", "a URL", "write the page's address, with no #")] = Field(
        "docs/runbooks.md", description="Where you publish docs/runbooks.md. Each alert links to its section."
    )

    @model_validator(mode="after")
    def _thresholds_apply(self) -> Self:
        for name, alert in self.alerts.items():
            if alert.threshold is not None and ALERTS[name].threshold is None:
                raise InvalidValueError(f"{name} has no threshold", "remove it; forMinutes and severity apply")
            if alert.pools and name != ALERT_BY_POOL:
                raise InvalidValueError(f"{name} has no threshold by pool", f"only {ALERT_BY_POOL} takes `pools`")
        return self
