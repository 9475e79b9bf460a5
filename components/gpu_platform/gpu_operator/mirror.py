"""The operator's chart has no global registry key, so each image is pointed at the mirror by itself."""

from gpu_platform.core.daemons import NFD_IMAGE
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, merge, nested
from gpu_platform.core.versions import at_least, older

_ROOT, _K8S, _CLOUD_NATIVE = "nvcr.io/nvidia", "nvcr.io/nvidia/k8s", "nvcr.io/nvidia/cloud-native"


def repositories(version: str) -> dict[str, str]:
    """The default repository of each section that names an image."""
    own_image = _CLOUD_NATIVE if older(version, "25.10") else _ROOT
    found = {
        **dict.fromkeys(("operator", "driver", "devicePlugin", "gfd", "sandboxDevicePlugin"), _ROOT),
        **dict.fromkeys(("validator", "nodeStatusExporter"), own_image),
        **dict.fromkeys(("toolkit", "dcgmExporter"), _K8S),
        **dict.fromkeys(("dcgm", "migManager", "gds", "gdrcopy", "vgpuDeviceManager", "ccManager"), _CLOUD_NATIVE),
        **dict.fromkeys(("driver.manager", "vgpuManager.driverManager", "vfioManager.driverManager"), _CLOUD_NATIVE),
    }
    if older(version, "26.3"):
        return found | {"operator.initContainer": _ROOT, "vfioManager": _ROOT, "kataManager": _CLOUD_NATIVE}
    found |= {"vfioManager": _CLOUD_NATIVE, "kataSandboxDevicePlugin": _CLOUD_NATIVE}
    return found | ({"draDriver": _ROOT} if at_least(version, "26.7") else {})


def mirror_values(site: Site, version: str) -> Values:
    sections, values = repositories(version), []
    if site.spec.mirror.registry:
        values += [nested(f"{key}.repository", site.image(repository)) for key, repository in sections.items()]
        values.append(nested("node-feature-discovery.image.repository", site.image(NFD_IMAGE)))
    if secrets := list(site.spec.mirror.pull_secrets):
        # A nested section is another container of the same pod.
        values += [{key: {"imagePullSecrets": secrets}} for key in sections if "." not in key]
        values.append({"node-feature-discovery": {"imagePullSecrets": site.pull_secrets}})
    return merge(*values)
