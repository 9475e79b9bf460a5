"""NFS storage: the subdir provisioner, and static volumes with their claims."""

from typing import NamedTuple

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.objects import kube_object, namespace
from gpu_platform.core.site import Site
from gpu_platform.core.tree import Values, content_hash
from gpu_platform.core.versions import NFS_PROVISIONER
from gpu_platform.storage.effect import provisioner_of
from gpu_platform.storage.spec import ProvisionerSpec, StorageSpec, VolumeSpec

_IMAGE = "registry.k8s.io/sig-storage/nfs-subdir-external-provisioner"


class StaticVolume(NamedTuple):
    volume: KubeObject
    claim: KubeObject


class StoragePlan(NamedTuple):
    namespaces: dict[str, KubeObject]
    release: Release | None
    volumes: dict[str, StaticVolume]  # By claim name.

    @property
    def provisioners(self) -> list[str]:
        """Those with no CSI driver, which Volcano must be told to ignore."""
        name = provisioner_of(self.release) if self.release else None
        return [name] if name else []


def plan_storage(spec: StorageSpec, site: Site) -> StoragePlan | None:
    if not spec.nfs and not spec.volumes:
        return None
    homes = {volume.namespace for volume in spec.volumes.values()} - {"default"}
    namespaces = {name: namespace(name, at=site.at("storage", "volumes")) for name in sorted(homes)}
    release = None
    if spec.nfs:
        at, home = site.at("storage", "nfs"), site.namespace(NFS_PROVISIONER)
        release = site.release(NFS_PROVISIONER, _values(spec.nfs, site), at=at)
        namespaces[home] = namespace(home, at=at)
    volumes = {name: _static_volume(name, volume, site) for name, volume in sorted(spec.volumes.items())}
    return StoragePlan(namespaces, release, volumes)


def _values(spec: ProvisionerSpec, site: Site) -> Values:
    options = {"mountOptions": list(spec.mount_options)} if spec.mount_options else {}
    return {
        "nfs": {"server": spec.server, "path": spec.path, **options},
        "storageClass": {
            "name": spec.class_name,
            "defaultClass": spec.default_class,
            "provisionerName": spec.provisioner,
            "volumeBindingMode": "Immediate",
            "reclaimPolicy": "Retain",
            "onDelete": "retain",  # Also if somebody changes a volume's policy to Delete.
            "allowVolumeExpansion": False,  # The chart says true, but the provisioner cannot do it.
        },
        "tolerations": site.tolerations(),
        **({"image": {"repository": site.image(_IMAGE)}} if site.spec.mirror.registry else {}),
        **({"imagePullSecrets": site.pull_secrets} if site.pull_secrets else {}),
    }


def _static_volume(name: str, spec: VolumeSpec, site: Site) -> StaticVolume:
    at = site.at("storage", "volumes", name)
    # With no class, the pair binds at once, and no default class steps in.
    shared = {"accessModes": ["ReadOnlyMany" if spec.read_only else "ReadWriteMany"], "storageClassName": ""}
    source = {"server": spec.server, "path": spec.path, "readOnly": spec.read_only}
    # A volume's source cannot change, nor can the volume go while it is claimed. A new name lets the claim move first.
    volume_name = f"{spec.namespace}-{name}-{content_hash([source, spec.size])}"
    volume = {
        **shared,
        "capacity": {"storage": spec.size},
        "persistentVolumeReclaimPolicy": "Retain",
        "claimRef": {"namespace": spec.namespace, "name": name},
        "nfs": source,
        **({"mountOptions": list(spec.mount_options)} if spec.mount_options else {}),
    }
    claim = {**shared, "volumeName": volume_name, "resources": {"requests": {"storage": spec.size}}}
    return StaticVolume(
        kube_object("v1", "PersistentVolume", volume_name, at=at, spec=volume),
        kube_object("v1", "PersistentVolumeClaim", name, at=at, namespace=spec.namespace, spec=claim),
    )
