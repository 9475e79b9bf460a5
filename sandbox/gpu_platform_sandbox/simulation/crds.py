"""Definitions of custom kinds that accept any content."""

from gpu_platform_sandbox.data import Obj
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Kind


def open_object(**properties: Obj) -> Obj:
    schema: Obj = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return schema | ({"properties": properties} if properties else {})


def definition(kind: Kind, scope: str = "Namespaced", spec: Obj | None = None, short: tuple[str, ...] = ()) -> Obj:
    version = {
        "name": kind.api_version.rpartition("/")[2],
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": open_object(spec=spec or open_object(), status=open_object())},
    }
    names = {"kind": kind.kind, "plural": kind.plural, "singular": kind.kind.lower(), "shortNames": list(short)}
    body = {"group": kind.group, "scope": scope, "names": names, "versions": [version]}
    return kinds.CRD.new(f"{kind.plural}.{kind.group}", spec=body)
