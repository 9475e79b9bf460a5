from pydantic import Field

from gpu_platform.core.model import DnsLabel, Model, ObjectName


class DraSpec(Model):
    """Settings for the pools whose sharing mode is `dra`."""

    claim_template: ObjectName = Field("single-gpu", description="The name of the template that asks for one card.")
    namespaces: tuple[DnsLabel, ...] = Field(("default",), description="Each gets a copy of that template.")
    compute_domains: bool = Field(False, description="Run the controller for multi-node NVLink too.")
