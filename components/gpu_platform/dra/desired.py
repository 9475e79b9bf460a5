"""The DRA driver on the pools that use it, and a claim template in the form that the cluster accepts."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.forecast import DRA_CLASS
from gpu_platform.core.nodes import DRA_NODE_LABEL
from gpu_platform.core.objects import kube_object, namespace
from gpu_platform.core.pools import PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import DRA_DRIVER, OLD_DRA_DRIVER, Chart, older
from gpu_platform.dra.api import GROUP, served_versions
from gpu_platform.dra.effect import IMAGES, OPERATOR_DRIVER_ROOT
from gpu_platform.dra.spec import DraSpec


class DraPlan(NamedTuple):
    namespace: KubeObject
    release: Release
    claim_namespaces: dict[str, KubeObject]
    claim_templates: dict[str, KubeObject]  # By namespace.


def plan_dra(spec: DraSpec, site: Site) -> DraPlan | None:
    pools = site.nvidia_pools("dra")
    if not pools:
        return None
    at = site.at("pools", next(iter(pools)), "sharing")
    chart = OLD_DRA_DRIVER if site.mentions(OLD_DRA_DRIVER) and not site.mentions(DRA_DRIVER) else DRA_DRIVER
    names = sorted(set(spec.namespaces))
    return DraPlan(
        namespace=namespace(site.namespace(chart), at=at, privileged=True),
        release=site.release(chart, _values(spec, site, chart), at=at),
        claim_namespaces={
            name: namespace(name, at=site.at("dra", "namespaces")) for name in names if name != "default"
        },
        claim_templates={name: _claim_template(spec, site, name) for name in names},
    )


def node_labels(pool: PoolSpec) -> dict[str, str]:
    return {DRA_NODE_LABEL: "true"} if pool.mode == "dra" else {}


def _values(spec: DraSpec, site: Site, chart: Chart) -> Values:
    values: Values = {
        "nvidiaDriverRoot": OPERATOR_DRIVER_ROOT if site.owners["driver"] == "operator" else "/",
        "gpuResourcesEnabledOverride": True,
        "resources": {"gpus": {"enabled": True}, "computeDomains": {"enabled": spec.compute_domains}},
        "kubeletPlugin": {
            "nodeSelector": {DRA_NODE_LABEL: "true"},
            "tolerations": site.tolerations(site.nvidia_pools("dra").values()),
        },
    }
    if chart is DRA_DRIVER or not older(site.version(chart), "25.12"):
        # Rendered offline, the chart would pick from Helm's built-in list and not the cluster's.
        values["resourceApiVersion"] = f"{GROUP}/{served_versions(site.kubernetes)[0]}"
    if site.spec.mirror.registry:
        values["image"] = {"repository": site.image(IMAGES[chart.name])}
    if site.pull_secrets:
        values["imagePullSecrets"] = site.pull_secrets
    return values


def _claim_template(spec: DraSpec, site: Site, in_namespace: str) -> KubeObject:
    version = served_versions(site.kubernetes)[0]
    device = {"deviceClassName": DRA_CLASS}
    request = {"name": "gpu", **(device if version == "v1beta1" else {"exactly": device})}
    return kube_object(
        f"{GROUP}/{version}",
        "ResourceClaimTemplate",
        spec.claim_template,
        at=site.at("dra"),
        namespace=in_namespace,
        spec={"spec": {"devices": {"requests": [request]}}},
    )
