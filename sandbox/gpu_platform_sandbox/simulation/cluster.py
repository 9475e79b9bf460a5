"""The simulation's view of the cluster: a cache that watches keep fresh and that writes pass through."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from gpu_platform_sandbox.data import Obj, dig, name_of, namespace_of
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Api, ApiError, Kind
from gpu_platform_sandbox.simulation.roles import Role, roles_of

Key = tuple[str, str]


def _key(obj: Obj) -> Key:
    return namespace_of(obj), name_of(obj)


def _revision(obj: Obj) -> int:
    return int(obj["metadata"].get("resourceVersion", 0))


def _only_metadata(kind: Kind, form: str) -> dict[str, str]:
    """Real CRDs run to megabytes, and only their names matter here."""
    return {"Accept": f"application/json;as={form};g=meta.k8s.io;v=v1"} if kind == kinds.CRD else {}


class Cache:
    def __init__(self) -> None:
        self.on_change: Callable[[Kind, Obj], None] = lambda kind, obj: None
        self._lock = threading.RLock()
        self._objects: dict[Kind, dict[Key, Obj]] = defaultdict(dict)
        self._pods: dict[str, dict[Key, Obj]] = defaultdict(dict)  # by node, and by role
        self._deleted: set[str] = set()

    def get(self, kind: Kind, name: str, namespace: str = "") -> Obj | None:
        return self._objects[kind].get((namespace, name))

    def all(self, kind: Kind) -> list[Obj]:
        with self._lock:
            return list(self._objects[kind].values())

    def pods_on(self, node: str) -> list[Obj]:
        with self._lock:
            return list(self._pods[f"node/{node}"].values())

    def running(self, role: Role) -> list[Obj]:
        with self._lock:
            return list(self._pods[role].values())

    def serves(self, kind: Kind) -> bool:
        return self.get(kinds.CRD, f"{kind.plural}.{kind.group}") is not None

    def store(self, kind: Kind, obj: Obj, deleted: bool = False) -> None:
        obj["metadata"].pop("managedFields", None)
        key, uid = _key(obj), obj["metadata"].get("uid", "")
        with self._lock:
            old = self._objects[kind].get(key)
            # The answer to a write can arrive after the watch has told of something later.
            if not deleted and (uid in self._deleted or (old and _revision(old) >= _revision(obj))):
                return
            if deleted:
                self._deleted.add(uid)
                if not old or old["metadata"].get("uid") != uid:
                    return
            for index in self._indexes(kind, old) if old else ():
                del index[key]
            for index in () if deleted else self._indexes(kind, obj):
                index[key] = obj
        self.on_change(kind, obj)

    def _indexes(self, kind: Kind, obj: Obj) -> list[dict[Key, Obj]]:
        indexes = [self._objects[kind]]
        if kind == kinds.POD:
            indexes.append(self._pods[f"node/{obj['spec'].get('nodeName')}"])
            if any(status["ready"] for status in dig(obj, "status", "containerStatuses", default=[])):
                indexes += [self._pods[role] for role in roles_of(obj)]
        return indexes


class Cluster(Cache):
    def __init__(self, api: Api) -> None:
        super().__init__()
        self.api = api

    def follow(self, kind: Kind) -> None:
        """Keeps one kind fresh for ever, through restarts of the API server and CRDs that come and go."""
        while True:
            with suppress(ApiError, OSError):
                if kind not in kinds.CUSTOM or self.serves(kind):
                    self._follow_once(kind)
            time.sleep(0.1)

    def _follow_once(self, kind: Kind) -> None:
        known = self.all(kind)
        listed = self.api.request("GET", kind.path(), headers=_only_metadata(kind, "PartialObjectMetadataList"))
        items = listed["items"] or []
        present = {obj["metadata"]["uid"] for obj in items}
        for obj in known:
            if obj["metadata"]["uid"] not in present:
                self.store(kind, obj, deleted=True)
        for obj in items:
            self.store(kind, obj)
        headers = _only_metadata(kind, "PartialObjectMetadata")
        for event, obj in self.api.watch(kind.path(), listed["metadata"]["resourceVersion"], headers):
            self.store(kind, obj, deleted=event == "DELETED")

    def create(self, kind: Kind, obj: Obj, manager: str) -> None:
        self.store(kind, self.api.request("POST", f"{kind.path(namespace_of(obj))}?fieldManager={manager}", obj))

    def apply(self, kind: Kind, obj: Obj, manager: str) -> None:
        path = f"{kind.path(*_key(obj))}?fieldManager={manager}&force=true"
        self.store(kind, self.api.request("PATCH", path, obj, {"Content-Type": "application/apply-patch+yaml"}))

    def patch(self, kind: Kind, obj: Obj, change: Obj, manager: str, guarded: bool = False) -> None:
        """A merge patch. A `guarded` one fails if the object has changed since it was read."""
        guard = "resourceVersion" if guarded else "uid"
        change = {**change, "metadata": {**change.get("metadata", {}), guard: obj["metadata"][guard]}}
        path = f"{kind.path(*_key(obj))}{'/status' if 'status' in change else ''}?fieldManager={manager}"
        self.store(kind, self.api.request("PATCH", path, change, {"Content-Type": "application/merge-patch+json"}))

    def delete(self, kind: Kind, obj: Obj) -> None:
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": obj["metadata"]["uid"]}}
        try:
            self.api.request("DELETE", kind.path(*_key(obj)), options)
        except ApiError as error:
            if error.status not in (404, 409):
                raise
