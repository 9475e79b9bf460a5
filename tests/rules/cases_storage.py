from tests.support import Case
from tests.volcano.samples import thing

NFS = "storage: {nfs: {server: nas, path: /data}}\nvolcano: {enabled: true}\n"


def chart(storage_class):
    return {"nfs-subdir-external-provisioner.values.yaml": f"nfs: {{server: nas}}\nstorageClass: {storage_class}"}


def ignoring(names):
    return {"volcano.values.yaml": f"custom: {{ignored_provisioners: '{names}'}}"}


def written(provisioner):
    return {"class.yaml": thing("storage.k8s.io/v1", "StorageClass", "shared", provisioner=provisioner)}


CASES = [
    Case("storage-data-deleted", chart("{archiveOnDelete: false}"), chart("{name: nfs}"), "Retain"),
    Case(
        "storage-data-deleted", chart("{onDelete: delete}"), chart("{onDelete: delete, reclaimPolicy: Retain}"), "files"
    ),
    Case(
        "volcano-provisioner-not-ignored",
        NFS + "values: {volcano: {custom: {ignored_provisioners: x}}}",
        NFS,
        "add cluster.local/",
    ),
    Case("volcano-provisioner-not-ignored", NFS + "versions: {volcano: 1.12.4}", NFS, "1.13 or later"),
    Case(
        "volcano-provisioner-not-ignored",
        bad=chart("{provisionerName: example.com/nfs}") | ignoring(""),
        good=chart("{provisionerName: example.com/nfs}") | ignoring("other,example.com/nfs"),
        says="add example.com/nfs to custom.ignored_provisioners",
    ),
    Case(
        "volcano-provisioner-not-ignored",
        bad=written("k8s-sigs.io/nfs-subdir-external-provisioner") | ignoring(""),
        good=written("nfs.csi.k8s.io") | ignoring(""),
        says="Pending",
    ),
    Case("volcano-late-binding", chart("{volumeBindingMode: WaitForFirstConsumer}") | ignoring(""), NFS, "Immediate"),
]
