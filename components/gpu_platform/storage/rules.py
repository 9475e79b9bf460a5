"""Rules on shared storage."""

from collections.abc import Iterator

from gpu_platform.core.forecast import Forecast
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.storage.effect import storage_classes


@rule("storage-data-deleted", Severity.WARNING)
def folders_outlive_claims(plan: Forecast) -> Iterator[Problem]:
    """With the reclaim policy Delete and no archive, the NFS provisioner removes a claim's folder when the claim is
    deleted, as it is with its namespace or its Volcano Job.

    Fix: Set the class's reclaimPolicy to Retain. For scratch space, waive this rule.
    """
    for found in storage_classes(plan):
        on_delete, archive = found.parameters.get("onDelete"), found.parameters.get("archiveOnDelete")
        deletes = on_delete.text == "delete" or (on_delete.text != "retain" and archive.text == "false")
        if found.is_nfs_subdir and deletes and found.settings.get("reclaimPolicy").text != "Retain":
            message = f"deleting a claim of the class {found.name} deletes its files on the NFS server"
            yield Problem((on_delete or archive).at, message, "set reclaimPolicy: Retain")


RULES = (folders_outlive_claims,)
