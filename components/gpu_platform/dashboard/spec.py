"""The `volcano.dashboard` section."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gpu_platform.core.model import InvalidValueError, Model, Port, VersionText
from gpu_platform.core.versions import DASHBOARD_VERSION


class DashboardSpec(Model):
    """Volcano's web page. It has no login."""

    enabled: bool = Field(False, description="Install it beside Volcano.")
    version: VersionText = Field(DASHBOARD_VERSION, description="The tag of its images. The port follows from it.")
    writable: bool = Field(False, description="Let its visitors create and delete Jobs and Queues.")
    service_type: Literal["ClusterIP", "NodePort", "LoadBalancer"] = Field(
        "ClusterIP", description="Anything but ClusterIP shows it to whoever reaches that address."
    )
    node_port: Port | None = Field(None, description="A fixed port on the nodes.")

    @model_validator(mode="after")
    def _node_port_needs_exposure(self) -> Self:
        if self.node_port and self.service_type == "ClusterIP":
            raise InvalidValueError("a ClusterIP Service has no nodePort", "remove it, or set serviceType: NodePort")
        return self
