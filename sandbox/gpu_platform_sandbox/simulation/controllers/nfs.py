"""The NFS subdirectory provisioner: a volume for each claim of its class. No server is contacted."""

from gpu_platform_sandbox.data import Obj, dig, name_of, namespace_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.cluster import Cluster
from gpu_platform_sandbox.simulation.host import env_of
from gpu_platform_sandbox.simulation.roles import Role, roles_of

_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def reconcile(cluster: Cluster) -> None:
    for pod in cluster.running(Role.NFS_PROVISIONER):
        container = roles_of(pod)[Role.NFS_PROVISIONER]
        provisioner = env_of(container, "PROVISIONER_NAME")
        for claim in cluster.all(kinds.VOLUME_CLAIM):
            storage_class = cluster.get(kinds.STORAGE_CLASS, claim["spec"].get("storageClassName", ""))
            asked = dig(claim, "metadata", "annotations", "volume.kubernetes.io/storage-provisioner")
            if storage_class and asked == provisioner and not claim["spec"].get("volumeName"):
                volume = _volume(claim, storage_class, container)
                if not cluster.get(kinds.VOLUME, name_of(volume)):
                    cluster.create(kinds.VOLUME, volume, "nfs-subdir-external-provisioner")
        for volume in cluster.all(kinds.VOLUME):
            ours = dig(volume, "metadata", "annotations", _PROVISIONED_BY) == provisioner
            state = dig(volume, "status", "phase"), volume["spec"].get("persistentVolumeReclaimPolicy")
            if ours and state == ("Released", "Delete") and "deletionTimestamp" not in volume["metadata"]:
                cluster.delete(kinds.VOLUME, volume)


def _volume(claim: Obj, storage_class: Obj, container: Obj) -> Obj:
    uid = claim["metadata"]["uid"]
    folder = f"{env_of(container, 'NFS_PATH').rstrip('/')}/{namespace_of(claim)}-{name_of(claim)}-pvc-{uid}"
    spec = {
        "accessModes": claim["spec"]["accessModes"],
        "capacity": claim["spec"]["resources"]["requests"],
        "claimRef": {
            "kind": "PersistentVolumeClaim",
            "namespace": namespace_of(claim),
            "name": name_of(claim),
            "uid": uid,
        },
        "storageClassName": name_of(storage_class),
        "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
        "mountOptions": storage_class.get("mountOptions", []),
        "nfs": {"server": env_of(container, "NFS_SERVER"), "path": folder},
    }
    return kinds.VOLUME.new(
        f"pvc-{uid}", "", {"annotations": {_PROVISIONED_BY: storage_class["provisioner"]}}, spec=spec
    )
