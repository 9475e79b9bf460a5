"""A small client for the sandbox's own API server. Plain dicts and kept connections let it drive 500 nodes."""

import http.client
import json
import ssl
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpu_platform_sandbox.data import Obj


@dataclass(frozen=True)
class Kind:
    api_version: str
    kind: str
    plural: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def path(self, namespace: str = "", name: str = "") -> str:
        parts = ["apis" if self.group else "api", self.api_version, namespace and f"namespaces/{namespace}"]
        return "/" + "/".join(filter(None, [*parts, self.plural, name]))

    def new(self, name: str, namespace: str = "", metadata: Obj | None = None, **fields: Any) -> Obj:
        meta = {"name": name, **({"namespace": namespace} if namespace else {}), **(metadata or {})}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": meta, **fields}


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class Api:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        self._port, self._certificate = port, certificate
        self._headers = {"Authorization": f"Bearer {token}"}
        self._local = threading.local()

    def _connect(self, timeout: float | None) -> http.client.HTTPSConnection:
        context = ssl.create_default_context(cafile=self._certificate)
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=context, timeout=timeout)

    def request(self, method: str, path: str, body: Obj | None = None, headers: dict[str, str] | None = None) -> Obj:
        connection = getattr(self._local, "connection", None) or self._connect(timeout=60)
        self._local.connection = None
        try:
            payload = None if body is None else json.dumps(body).encode()
            sent = {**self._headers, "Content-Type": "application/json", **(headers or {})}
            connection.request(method, path, payload, sent)
            response = connection.getresponse()
            text = response.read()
        except (http.client.HTTPException, OSError) as error:
            connection.close()
            raise ConnectionError(error) from None
        self._local.connection = connection
        answer: Obj = json.loads(text) if text.startswith(b"{") else {}
        if response.status >= 400:
            raise ApiError(response.status, answer.get("message", response.reason))
        return answer

    def watch(self, path: str, version: str, headers: dict[str, str]) -> Iterator[tuple[str, Obj]]:
        """Events after `version`, until the server ends the stream."""
        connection = self._connect(timeout=None)
        try:
            connection.request("GET", f"{path}?watch=1&resourceVersion={version}", None, self._headers | headers)
            response = connection.getresponse()
            if response.status >= 400:
                raise ApiError(response.status, response.reason)
            for line in response:
                event = json.loads(line)
                if event["type"] == "ERROR":
                    return
                yield event["type"], event["object"]
        except (http.client.HTTPException, ValueError) as error:
            raise ConnectionError(error) from None
        finally:
            connection.close()
