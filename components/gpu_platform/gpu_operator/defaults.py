"""What the operator's chart does when a value is left alone, by chart version."""

from functools import cache
from typing import NamedTuple

from gpu_platform.core.placement import CONTROL_PLANE_TOLERATION, tolerations_for
from gpu_platform.core.tree import Values
from gpu_platform.core.versions import at_least, parse_version


class Bundle(NamedTuple):
    driver: str
    toolkit: str
    plugin: str
    exporter: str
    mig_manager: str


BUNDLES = {
    "v24.3.0": Bundle("550.54.15", "v1.15.0", "v0.15.0", "3.3.5-3.4.1", "v0.7.0"),
    "v24.6.0": Bundle("550.90.07", "v1.16.1", "v0.16.1", "3.3.7-3.5.0", "v0.8.0"),
    "v24.6.1": Bundle("550.90.07", "v1.16.1", "v0.16.2", "3.3.7-3.5.0", "v0.8.0"),
    "v24.6.2": Bundle("550.90.07", "v1.16.2", "v0.16.2", "3.3.7-3.5.0", "v0.8.0"),
    "v24.9.0": Bundle("550.127.05", "v1.17.0", "v0.17.0", "3.3.8-3.6.0", "v0.10.0"),
    "v24.9.1": Bundle("550.127.08", "v1.17.3", "v0.17.0", "3.3.9-3.6.1", "v0.10.0"),
    "v24.9.2": Bundle("550.144.03", "v1.17.4", "v0.17.0", "3.3.9-3.6.1", "v0.10.0"),
    "v25.3.0": Bundle("570.124.06", "v1.17.5", "v0.17.1", "4.1.1-4.0.4", "v0.12.1"),
    "v25.3.1": Bundle("570.148.08", "v1.17.8", "v0.17.2", "4.2.3-4.1.3", "v0.12.1"),
    "v25.3.2": Bundle("570.148.08", "v1.17.8", "v0.17.3", "4.2.3-4.1.3", "v0.12.2"),
    "v25.3.3": Bundle("580.82.07", "v1.17.8", "v0.17.4", "4.3.1-4.4.0", "v0.12.3"),
    "v25.10.0": Bundle("580.95.05", "v1.18.0", "v0.18.0", "4.4.1-4.6.0", "v0.13.0"),
    "v25.10.1": Bundle("580.105.08", "v1.18.1", "v0.18.1", "4.4.2-4.7.0", "v0.13.1"),
    "v26.3.0": Bundle("580.126.20", "v1.19.0", "v0.19.0", "4.5.1-4.8.0", "v0.14.0"),
    "v26.3.2": Bundle("580.126.20", "v1.19.1", "v0.19.2", "4.5.3-4.8.2", "v0.14.2"),
    "v26.3.3": Bundle("580.126.20", "v1.19.1", "v0.19.3", "4.5.3-4.8.2", "v0.14.2"),
    "v26.7.0": Bundle("595.91.07", "v1.20.0", "v0.20.0", "4.6.0-4.8.3", "v0.15.0"),
}
_UNKNOWN = Bundle("", "", "", "", "")


def bundle_of(version: str | None) -> Bundle:
    """A patch release that is not listed ships what the one before it did."""
    wanted = parse_version(version)
    same_line = [key for key in BUNDLES if parse_version(key)[:2] == wanted[:2] and parse_version(key) <= wanted]
    return BUNDLES[same_line[-1]] if same_line else _UNKNOWN


@cache
def chart_defaults(version: str | None) -> Values:
    """The defaults that rules and predictions depend on. A ClusterPolicy has the same keys."""
    bundle = bundle_of(version)
    monitor = {"enabled": True, "scrapeTimeout": "10s"} if at_least(version, "26.7") else {"enabled": False}
    return {
        "clusterPolicy": {"deployCR": True},
        "nfd": {"enabled": True},
        "cdi": {"enabled": at_least(version, "25.10")},
        "mig": {"strategy": "single"},
        "operator": {"runtimeClass": "nvidia", "upgradeCRD": at_least(version, "24.9")},
        "daemonsets": {"tolerations": tolerations_for([])},
        "driver": {"enabled": True, "version": bundle.driver, "repository": "nvcr.io/nvidia", "image": "driver"},
        "toolkit": {"enabled": True, "version": bundle.toolkit},
        "devicePlugin": {"enabled": True, "version": bundle.plugin},
        "gfd": {"enabled": True, "version": bundle.plugin},
        "migManager": {"enabled": True, "version": bundle.mig_manager},
        "dcgmExporter": {"enabled": True, "version": bundle.exporter, "serviceMonitor": {"interval": "15s", **monitor}},
        "draDriver": {"version": "v0.5.0", "computeDomains": {"enabled": True}},
        "node-feature-discovery": {"worker": {"tolerations": [CONTROL_PLANE_TOLERATION, *tolerations_for([])]}},
    }
