"""A profile is a small set of defaults: the distribution, and who owns each layer."""

from collections.abc import Mapping
from typing import NamedTuple

from gpu_platform.core.blueprint import Layer
from gpu_platform.core.site import OPERATOR_OWNS_ALL
from gpu_platform.spec import PlatformSpec

_WITHOUT_OPERATOR: Mapping[Layer, str] = {
    "driver": "host",
    "toolkit": "host",
    "devicePlugin": "standalone",
    "exporter": "standalone",
}


class Profile(NamedTuple):
    distribution: str
    owners: Mapping[Layer, str]


PROFILES = {
    "generic-nvidia": Profile("kubeadm", OPERATOR_OWNS_ALL),
    "dgx-spark": Profile("k3s", {**OPERATOR_OWNS_ALL, "driver": "host"}),
    "ack": Profile("ack", dict.fromkeys(OPERATOR_OWNS_ALL, "cloud")),
}


def owners_of(spec: PlatformSpec) -> dict[Layer, str]:
    owners = dict(PROFILES[spec.profile].owners)
    if spec.operator.enabled is False:
        owners |= {layer: _WITHOUT_OPERATOR[layer] for layer, owner in owners.items() if owner == "operator"}
    chosen: dict[Layer, str | None] = {
        "driver": spec.driver.owner,
        "toolkit": spec.toolkit.owner,
        "devicePlugin": spec.device_plugin.owner,
        "exporter": spec.exporter.owner,
    }
    return owners | {layer: owner for layer, owner in chosen.items() if owner}


def installs_operator(spec: PlatformSpec) -> bool:
    if spec.operator.enabled is not None:
        return spec.operator.enabled
    return "operator" in owners_of(spec).values() and any(pool.card.vendor == "nvidia" for pool in spec.pools.values())
