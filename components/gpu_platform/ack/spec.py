from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from gpu_platform.core.model import DnsLabel, InvalidValueError, Model, Text, VersionText, matching


class AddonSpec(Model):
    """The ARMS Prometheus add-on."""

    name: DnsLabel = Field("arms-prometheus", description="As the cluster's list of add-ons spells it.")
    version: VersionText | None = Field(None, description="The version to install, or the one that the cluster has.")
    config: dict[str, Any] = Field({}, description="Its settings. ACK merges them, so removing a key resets nothing.")


class AckExporterSpec(Model):
    """What is known of ACK's GPU exporter, which comes with the add-on. These keys change nothing in the cluster."""

    enabled: bool = Field(True, description="False says that you have turned it off in ARMS.")
    version: VersionText | None = Field(None, description="The version of ack-gpu-exporter.")
    dcgm_version: VersionText | None = Field(None, description="The version of DCGM inside it.")


class AckSpec(Model):
    """Alibaba Cloud's ACK."""

    cluster_id: (
        Annotated[Text, matching(r"[a-z0-9]{8,64}", "an ACK cluster's id", "copy it from the cluster's page")] | None
    ) = Field(None, description="Declares the add-on and the alert rules through pulumi-alicloud, the `ack` extra.")
    region: Annotated[Text, matching(r"[a-z]{2,4}(-[a-z0-9]+)+", "a region", "write it like cn-hangzhou")] | None = (
        Field(None, description="The cluster's region.")
    )
    addon: AddonSpec = Field(default_factory=AddonSpec.model_construct, description="The ARMS Prometheus add-on.")
    exporter: AckExporterSpec = Field(default_factory=AckExporterSpec.model_construct, description="ACK's exporter.")
    notification_policy_id: (
        Annotated[Text, matching(r"[0-9]{1,20}", "a notification policy's id", "copy the number from ARMS")] | None
    ) = Field(None, description="The ARMS notification policy that gets the alerts. The default is ARMS's own routing.")

    @model_validator(mode="after")
    def _cluster_has_a_region(self) -> Self:
        if self.cluster_id and not self.region:
            raise InvalidValueError("ack.clusterId needs the cluster's region", "add one, like `region: cn-hangzhou`")
        return self
