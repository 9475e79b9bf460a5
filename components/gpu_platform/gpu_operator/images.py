"""The images of an operator release, with those that the operator starts later and Helm never sees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpu_platform.core.blueprint import Release
from gpu_platform.core.daemons import NFD_IMAGE, image_reference
from gpu_platform.core.tree import Values, merge, nested
from gpu_platform.core.versions import older
from gpu_platform.gpu_operator.defaults import bundle_of, chart_defaults
from gpu_platform.gpu_operator.mirror import repositories


class Tags(NamedTuple):
    driver_manager: str
    nfd: str
    dcgm: str
    cuda: str = ""


TAGS = {
    "v25.3.4": Tags("v0.8.1", "v0.17.3", "4.3.1-1-ubuntu22.04", "13.0.1-base-ubi9"),
    "v25.10.0": Tags("v0.9.0", "v0.18.2", "4.4.1-2-ubuntu22.04", "13.0.1-base-ubi9"),
    "v25.10.1": Tags("v0.9.1", "v0.18.2", "4.4.2-1-ubuntu22.04", "13.0.1-base-ubi9"),
    "v26.3.0": Tags("v0.10.0", "v0.18.3", "4.5.2-1-ubuntu22.04"),
    "v26.3.1": Tags("v0.10.0", "v0.18.3", "4.5.2-1-ubuntu22.04"),
    "v26.3.2": Tags("v0.11.0", "v0.18.3", "4.5.2-1-ubuntu22.04"),
    "v26.3.3": Tags("v0.11.0", "v0.18.3", "4.5.2-1-ubuntu22.04"),
    "v26.7.0": Tags("v0.12.0", "v0.19.0", "4.6.0-1-ubuntu24.04"),
}
# Raw values can turn these on, and we do not keep the tags of what they pull.
UNLISTED = ("gds", "gdrcopy", "sandboxWorkloads", "vgpuManager", "kataManager")


def _sections(version: str) -> dict[str, tuple[str, str]]:
    """The default image name and tag of each section."""
    bundle, tags, is_old = bundle_of(version), TAGS[version], older(version, "25.10")
    validator = ("gpu-operator-validator" if is_old else "gpu-operator", version)
    base = "-ubuntu20.04" if is_old else ""
    return {
        "operator": ("gpu-operator", version),
        "validator": validator,
        **({"operator.initContainer": ("cuda", tags.cuda)} if tags.cuda else {}),
        "driver": ("driver", bundle.driver),
        "driver.manager": ("k8s-driver-manager", tags.driver_manager),
        "toolkit": ("container-toolkit", bundle.toolkit + base),
        "devicePlugin": ("k8s-device-plugin", bundle.plugin),
        "gfd": ("k8s-device-plugin", bundle.plugin),
        "migManager": ("k8s-mig-manager", bundle.mig_manager + base),
        "dcgmExporter": ("dcgm-exporter", bundle.exporter + ("-ubuntu22.04" if is_old else "-distroless")),
        "dcgm": ("dcgm", tags.dcgm),
        "nodeStatusExporter": validator,
    }


def _image_defaults(version: str) -> Values:
    homes = repositories(version)
    sections = (
        nested(key, {"repository": homes[key], "image": name, "version": tag})
        for key, (name, tag) in _sections(version).items()
    )
    always = {"enabled": True}
    nfd = {"node-feature-discovery": {"image": {"repository": NFD_IMAGE, "tag": TAGS[version].nfd}}}
    return merge(chart_defaults(version), *sections, nfd, {"operator": always, "validator": always})


def operator_images(release: Release, systems: Sequence[str]) -> Iterator[str]:
    """`systems` are those of the GPU nodes: the operator appends each node's to the driver's tag."""
    values = release.settings(_image_defaults(release.version))
    for key in _sections(release.version):
        section = values[key]
        if values[key.partition(".")[0]]["enabled"]:
            tag = section["version"].text
            per_system = key == "driver" and not tag.startswith("sha256:")
            for suffix in [f"-{system}" for system in systems] if per_system else [""]:
                yield image_reference(f"{section['repository'].text}/{section['image'].text}", tag + suffix)
    if values["nfd.enabled"]:
        nfd = values["node-feature-discovery.image"]
        yield image_reference(nfd["repository"].text, nfd["tag"].text)


def unlisted_parts(release: Release) -> list[str]:
    values = release.settings()
    switches = (*(f"{key}.enabled" for key in UNLISTED), "gpuCluster.deployCR", "driver.usePrecompiled")
    return [key for key in switches if values[key]]
