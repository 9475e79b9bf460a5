"""Reading a running cluster, through the one context that the stack names."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import httpx2 as httpx
import yaml
from lightkube import ConfigError, KubeConfig, SingleConfig
from lightkube.config.client_adapter import Client, ConnectionParams

from gpu_platform.core.source import suggest
from gpu_platform.core.tree import Values, as_list, dig

TIMEOUT_SECONDS = 10
PAGE_SIZE = 500


class ClusterError(Exception):
    """One line that says why the cluster could not be read."""


class LiveCluster:
    """Objects come back as plain data, the form that the Blueprint holds."""

    def __init__(self, context: str) -> None:
        self.context = context
        try:
            self._http = Client(_load_context(context), ConnectionParams(timeout=httpx.Timeout(TIMEOUT_SECONDS)))
        except (ConfigError, OSError, ValueError) as error:
            raise ClusterError(f"the credentials of context {context!r} cannot be used: {error}") from None

    def __enter__(self) -> "LiveCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def version(self) -> str:
        return str(dig(self.get("/version"), "gitVersion")).removeprefix("v")

    def get(self, path: str, params: Mapping[str, str | int] | None = None) -> Values | None:
        """None when there is no such object, or no such API."""
        return self.request("GET", path, params=params)

    def items(self, path: str, **params: str) -> Iterator[Values]:
        """Every item of a list, page by page."""
        token = ""
        while page := self.get(path, {**params, "limit": PAGE_SIZE, "continue": token}):
            kind = {"apiVersion": page.get("apiVersion"), "kind": str(page.get("kind")).removesuffix("List")}
            yield from ({**kind, **item} for item in as_list(page.get("items")))
            if not (token := dig(page, "metadata", "continue")):
                return

    def request(self, method: str, path: str, **options: Any) -> Values | None:
        where = f"the cluster of context {self.context!r}"
        try:
            response = self._http.request(method, path, **options)
        except httpx.TimeoutException:
            raise ClusterError(f"{where} did not answer within {TIMEOUT_SECONDS} s") from None
        except (httpx.HTTPError, ConfigError, OSError) as error:
            raise ClusterError(f"{where} cannot be reached: {' '.join(str(error).split())}") from None
        if response.status_code == httpx.codes.NOT_FOUND:
            return None
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise ClusterError(f"{where} refused the credentials, which may have expired: log in again")
        try:
            body: Values = response.json()
        except ValueError:
            raise ClusterError(f"{where} answered {response.status_code}, and not as Kubernetes does") from None
        if response.is_error:
            raise ClusterError(f"{where} refused {method} {path}: {dig(body, 'message') or response.status_code}")
        return body


def _load_context(context: str) -> SingleConfig:
    paths = [Path(name).expanduser() for name in (os.environ.get("KUBECONFIG") or "~/.kube/config").split(os.pathsep)]
    try:
        files = [KubeConfig.from_file(path) for path in paths if path.is_file()]
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        # The parser's own message would quote the file, which holds credentials.
        raise ClusterError("the kubeconfig is not valid: see what `kubectl config view` says") from None
    known = [name for file in files for name in file.contexts]
    if context not in known:
        fix = suggest(context, known) if known else "set KUBECONFIG, or try it in `gpu-platform sandbox`"
        raise ClusterError(f"the kubeconfig has no context {context!r}: {fix}")
    # As kubectl merges files: the first to define a name wins.
    home = next(file for file in files if context in file.contexts)
    for file in files:
        home.clusters, home.users = file.clusters | home.clusters, file.users | home.users
    try:
        found = home.get(context_name=context)
    except KeyError as missing:
        raise ClusterError(f"context {context!r} names {missing}, which the kubeconfig does not define") from None
    assert found is not None
    return found
