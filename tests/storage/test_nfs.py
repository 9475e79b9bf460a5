import pytest

from gpu_platform.core.source import InputError
from tests.support import findings, stack

NFS = "storage: {nfs: {server: nas, path: /data}}\nvolcano: {enabled: true}\n"


def test_the_class_binds_at_once_and_keeps_its_data():
    made = stack(NFS).features.storage.release.values["storageClass"]
    assert (made["volumeBindingMode"], made["reclaimPolicy"], made["onDelete"]) == ("Immediate", "Retain", "retain")
    assert findings(NFS) == []


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ("", "cluster.local/nfs-subdir-external-provisioner"),
        ("values: {nfs-subdir-external-provisioner: {storageClass: {provisionerName: a.io/b}}}", "a.io/b"),
    ],
)
def test_volcano_ignores_the_provisioner_in_effect(more, name):
    assert stack(NFS + more).features.volcano.release.values["custom"]["ignored_provisioners"] == name


def test_a_static_volume_and_its_claim_are_bound_to_each_other():
    plan = stack("storage: {volumes: {data: {server: nas, path: /d, namespace: team}}}").features.storage
    volume, claim = plan.volumes["data"]
    assert volume.body["spec"]["claimRef"] == {"namespace": "team", "name": "data"}
    assert volume.body["spec"]["persistentVolumeReclaimPolicy"] == "Retain"
    assert (claim.namespace, claim.body["spec"]["volumeName"]) == ("team", volume.name)
    assert (plan.release, list(plan.namespaces)) == (None, ["team"])


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        ({"server": "nas:/data"}, "under `path`"),
        ({"path": "data"}, "start with /"),
        ({"path": "/data\nkind: Pod"}, "exported path"),
        ({"mountOptions": ["hard,nfsvers=4"]}, "singly"),
    ],
)
def test_a_bad_export_is_refused(wrong, says):
    with pytest.raises(InputError, match=says):
        stack(storage={"nfs": {"server": "nas", "path": "/data", **wrong}})
