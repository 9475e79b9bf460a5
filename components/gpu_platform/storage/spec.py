"""The `storage` section."""

from typing import Annotated

from pydantic import Field

from gpu_platform.core.model import DnsLabel, LabelKey, Model, ObjectName, Text, matching

# The chart writes these into YAML unquoted, so they are held to characters that stay text there.
Server = Annotated[
    Text,
    matching(
        r"[A-Za-z0-9]([-A-Za-z0-9.:]{0,251}[A-Za-z0-9])?", "a host name or address", "put the folder under `path`"
    ),
]
ExportPath = Annotated[
    str, matching(r"/[-\w./@+=]{0,1000}", "an exported path", "start with / and use letters, digits and -_./@+=")
]
MountOption = Annotated[
    str, matching(r"[a-z_][-\w]{0,40}(=[-\w./]{1,200})?", "one mount option", "list them singly: [nfsvers=4.1, hard]")
]


class Export(Model):
    """A folder that an NFS server exports."""

    server: Server = Field(description="The server's name or address.")
    path: ExportPath = Field(description="The exported folder.")
    mount_options: tuple[MountOption, ...] = Field((), description="Such as nfsvers=4.1.")


class ProvisionerSpec(Export):
    """A StorageClass that gives each claim a folder of its own inside the export."""

    class_name: ObjectName = Field("nfs-client", description="The name of the StorageClass.")
    default_class: bool = Field(False, description="Use it for claims that name no class.")
    provisioner: LabelKey = Field(
        "cluster.local/nfs-subdir-external-provisioner", description="The provisioner's name. It cannot change later."
    )


class VolumeSpec(Export):
    """An existing folder, as a claim that pods can mount."""

    namespace: DnsLabel = Field("default", description="Where the claim is. Created if missing, and never deleted.")
    size: Annotated[Text, matching(r"[1-9][0-9]{0,5}[MGTP]i?", "a size", "write it like 500Gi")] = Field(
        "1Ti", description="For display and quotas only: NFS does not enforce it."
    )
    read_only: bool = Field(False, description="Mount it read-only in every pod.")


class StorageSpec(Model):
    """Shared storage. Data is never deleted, whether a claim goes or the stack does."""

    nfs: ProvisionerSpec | None = Field(None, description="Volumes on demand, through the NFS subdir provisioner.")
    volumes: dict[DnsLabel, VolumeSpec] = Field({}, description="Static volumes, by the name of their claim.")
