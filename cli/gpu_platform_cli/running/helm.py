"""Helm's record of a release: one Secret for each revision, holding gzipped JSON."""

import base64
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.source import InputError, KeyPath, Source, unusable
from gpu_platform.core.tree import Values, as_int, as_map, as_text, dig, plain, text_map
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform_cli.running.secrets import without_secrets

RELEASE_NAME = "meta.helm.sh/release-name"
RELEASE_NAMESPACE = "meta.helm.sh/release-namespace"
MANAGED_BY = "app.kubernetes.io/managed-by"
_INTERRUPTED = ("pending-install", "pending-upgrade", "pending-rollback", "uninstalling")
_SHORTEST_SECRET = 6


@dataclass(frozen=True, eq=False)
class Install:
    """The latest revision of a release."""

    secret: Values = field(repr=False)
    record: Values = field(repr=False)

    @classmethod
    def of(cls, secret: Values) -> "Install":
        try:
            packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
            return cls(secret, as_map(json.loads(gzip.decompress(packed) if packed[:2] == b"\x1f\x8b" else packed)))
        except (KeyError, ValueError, OSError, EOFError, zlib.error):
            at = Source(f"Secret {dig(secret, 'metadata', 'namespace')}/{dig(secret, 'metadata', 'name')}")
            raise unusable(at, "is labelled as a Helm release, but is not one", "see what `helm list` says") from None

    @property
    def name(self) -> str:
        return as_text(self.record.get("name"))

    @property
    def namespace(self) -> str:
        return as_text(dig(self.secret, "metadata", "namespace"))

    @property
    def title(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def chart(self) -> str:
        return as_text(dig(self.record, "chart", "metadata", "name"))

    @property
    def version(self) -> str:
        return as_text(dig(self.record, "chart", "metadata", "version"))

    @property
    def revision(self) -> int:
        return as_int(self.record.get("version")) or 0

    @property
    def status(self) -> str:
        return as_text(dig(self.record, "info", "status"))

    @property
    def interrupted(self) -> bool:
        """Or still running: the record cannot tell the two apart."""
        return self.status in _INTERRUPTED

    @property
    def defaults(self) -> Values:
        """The chart's own values. Helm does not keep those of subcharts."""
        return as_map(dig(self.record, "chart", "values"))

    @property
    def raw_values(self) -> Values:
        """For comparing only: they may hold secrets."""
        return as_map(self.record.get("config"))

    @property
    def values(self) -> Values:
        return self._sorted_values[0]

    @property
    def withheld(self) -> list[KeyPath]:
        return self._sorted_values[1]

    @cached_property
    def _sorted_values(self) -> tuple[Values, list[KeyPath]]:
        hidden = "\n".join(text for secret in self.rendered("Secret") for text in _contents(secret))
        shown = "\n".join(text for kind, text in self._documents if kind != "Secret")
        return without_secrets(
            self.raw_values, lambda text: len(text) >= _SHORTEST_SECRET and text in hidden and text not in shown
        )

    @cached_property
    def _documents(self) -> list[tuple[str, str]]:
        texts = re.split(r"(?m)^---[ \t]*$", as_text(self.record.get("manifest")))
        return [(kind[1], text) for text in texts if (kind := re.search(r"(?m)^kind: *[\"']?(\w+)", text))]

    def rendered(self, *kinds: str) -> Iterator[KubeObject]:
        """The objects of these kinds as Helm applied them. The rest, mostly large CRDs, are not parsed."""
        for text in (text for kind, text in self._documents if kind in kinds):
            with suppress(InputError):
                for body in parse_documents(text, self.title, duplicates=[]):
                    yield KubeObject(plain(body), self.source)

    @property
    def source(self) -> Source:
        return Source(f"release {self.title}")

    def as_release(self) -> Release:
        return Release(self.chart, self.version, self.values, self.source, self.name, self.namespace)

    def marked_failed(self) -> Values:
        """The Secret as Helm would have left it, had it seen the interruption."""
        info = as_map(self.record.get("info")) | {"status": "failed", "description": f"Interrupted: {self.status}"}
        packed = base64.b64encode(gzip.compress(json.dumps(self.record | {"info": info}).encode()))
        metadata = self.secret["metadata"] | {"labels": self.secret["metadata"]["labels"] | {"status": "failed"}}
        return self.secret | {"metadata": metadata, "data": {"release": base64.b64encode(packed).decode()}}


def _contents(secret: KubeObject) -> Iterator[str]:
    yield from text_map(secret.body.get("stringData")).values()
    for packed in text_map(secret.body.get("data")).values():
        yield packed
        with suppress(ValueError):
            yield base64.b64decode(packed).decode(errors="replace")


def helm_owner(found: KubeObject) -> str | None:
    """The release, as namespace/name, to which Helm takes an object to belong."""
    notes = text_map(dig(found.body, "metadata", "annotations"))
    owned = found.labels.get(MANAGED_BY) == "Helm" and RELEASE_NAME in notes
    return f"{notes.get(RELEASE_NAMESPACE)}/{notes[RELEASE_NAME]}" if owned else None
