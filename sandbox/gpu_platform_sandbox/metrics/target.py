"""What service discovery would tell Prometheus about one place to scrape."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    """A pod's metrics port. It is listed once without a Service, and again for each Service port that leads to it."""

    address: str
    program: str
    node: str
    namespace: str
    pod: str
    pod_labels: dict[str, str]
    container: str
    port: int
    port_name: str  # empty where the container does not declare the port
    service: str | None = None
    service_labels: dict[str, str] = field(default_factory=dict)
    service_port_name: str = ""
