"""The storage classes in a Blueprint, whether a chart makes them or they are written out."""

from collections.abc import Iterator
from typing import NamedTuple

from gpu_platform.core.blueprint import Blueprint, Release
from gpu_platform.core.settings import Setting
from gpu_platform.core.versions import NFS_PROVISIONER

_CHART_DEFAULTS = {
    "storageClass": {
        "create": True,
        "name": "nfs-client",
        "reclaimPolicy": "Delete",
        "archiveOnDelete": True,
        "volumeBindingMode": "Immediate",
    }
}
_OTHERS_WITHOUT_CSI = ("kubernetes.io/no-provisioner", "openebs.io/local", "microk8s.io/hostpath")


class StorageClass(NamedTuple):
    name: str
    provisioner: str | None  # None when it follows from a release name that is not known.
    settings: Setting  # Holds reclaimPolicy and volumeBindingMode.
    parameters: Setting
    is_nfs_subdir: bool

    @property
    def lacks_csi_driver(self) -> bool:
        return self.is_nfs_subdir or self.provisioner in _OTHERS_WITHOUT_CSI

    @property
    def waits_for_pod(self) -> bool:
        return self.settings.get("volumeBindingMode").text == "WaitForFirstConsumer"


def storage_classes(plan: Blueprint) -> Iterator[StorageClass]:
    written = plan.objects_of("StorageClass")
    for found in written:
        name = found.get("provisioner").text
        by_subdir = "csi" not in name and ("nfs" in name or found.get("parameters", "archiveOnDelete").given)
        yield StorageClass(found.name, name, found.get(), found.get("parameters"), by_subdir)
    for release in plan.releases_of(NFS_PROVISIONER):
        values = release.settings(_CHART_DEFAULTS).get("storageClass")
        if values.get("create") and values.get("name").text not in {found.name for found in written}:
            yield StorageClass(values.get("name").text, provisioner_of(release), values, values, is_nfs_subdir=True)


def provisioner_of(release: Release) -> str | None:
    values = release.settings()
    if pinned := values["storageClass.provisionerName"].text:
        return pinned
    chart, name = values["nameOverride"].text or release.chart, release.name
    full_name = values["fullnameOverride"].text or (name and (name if chart in name else f"{name}-{chart}"))
    return f"cluster.local/{full_name[:63].removesuffix('-')}" if full_name else None
