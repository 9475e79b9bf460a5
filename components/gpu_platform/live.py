"""Reading a running cluster, through the one context that the stack names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import httpx2 as httpx
from lightkube import ConfigError, KubeConfig
from lightkube.config.client_adapter import Client, ConnectionParams

from gpu_platform.core.tree import Values, as_list, as_map, as_text, dig
from gpu_platform.kubeconfig import ClusterError, Target, credentials, load_target

__all__ = ["ClusterError", "LiveCluster"]

TIMEOUT_SECONDS = 10
PAGE_SIZE = 500


class LiveCluster:
    """Objects come back as plain data, the form that the Blueprint holds."""

    def __init__(self, context: str) -> None:
        self.context = context
        self._title = f"the cluster of context {context!r}"
        self._target = load_target(context)
        self._http = _connect(self._target)
        self._served: dict[str, dict[str, Values]] = {}

    def __enter__(self) -> "LiveCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def version(self) -> str:
        if not (version := as_text(dig(self.get("/version"), "gitVersion"))):
            raise ClusterError(f"{self._title} has no /version, so its address is not that of a Kubernetes API")
        return version.removeprefix("v")

    def get(self, path: str, params: Mapping[str, str | int] | None = None) -> Values | None:
        """None when there is no such object, or no such API."""
        return self.request("GET", path, params=params)

    def items(self, path: str, **params: str) -> Iterator[Values]:
        """Every item of a list, page by page."""
        token = ""
        while page := self.get(path, {"limit": PAGE_SIZE, **params, "continue": token}):
            kind = {"apiVersion": page.get("apiVersion"), "kind": str(page.get("kind")).removesuffix("List")}
            yield from ({**kind, **item} for item in as_list(page.get("items")))
            if not (token := dig(page, "metadata", "continue")):
                return

    def path_of(self, api_version: str, kind: str, namespace: str | None = None) -> str | None:
        """Where the objects of a kind are listed; None when the cluster does not serve it."""
        root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
        if root not in self._served:
            resources = as_list(dig(self.get(root), "resources"))
            self._served[root] = {one["kind"]: one for one in resources if "/" not in one["name"]}
        if (resource := self._served[root].get(kind)) is None:
            return None
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}"

    def forget_kinds(self) -> None:
        """For a caller that polls, since an install adds kinds."""
        self._served.clear()

    def text(self, path: str, **params: str) -> str:
        """A pod's log, or nothing when the cluster will not give it."""
        response = self._send("GET", path, params=params)
        return response.text if response.is_success else ""

    def request(self, method: str, path: str, **options: Any) -> Values | None:
        response = self._send(method, path, **options)
        if response.status_code == httpx.codes.UNAUTHORIZED and self._target.user.get("exec"):
            # A long wait outlives a plugin's token.
            self._http, expired = _connect(self._target), self._http
            expired.close()
            response = self._send(method, path, **options)
        if response.status_code == httpx.codes.NOT_FOUND and method != "POST":
            return None
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise ClusterError(f"{self._title} refused the credentials, which may have expired: log in again")
        try:
            body = as_map(response.json())
        except ValueError:
            raise ClusterError(f"{self._title} answered {response.status_code}, and not as Kubernetes does") from None
        if not response.is_success:
            said = _one_line(body.get("message") or response.status_code)
            lacks_right = response.status_code == httpx.codes.FORBIDDEN and " cannot " in said
            fix = ": ask for that permission" if lacks_right else ""
            raise ClusterError(f"{self._title} refused {method} {path}: {said}{fix}")
        return body

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        name = self._target.cluster.get("tls-server-name")
        try:
            return self._http.request(method, path, extensions={"sni_hostname": name} if name else None, **options)
        except httpx.TimeoutException:
            raise ClusterError(f"{self._title} did not answer within {TIMEOUT_SECONDS} s") from None
        except httpx.LocalProtocolError:
            # Its message would quote the header.
            raise ClusterError(f"the token of context {self.context!r} is not valid: log in again") from None
        except (httpx.HTTPError, ConfigError, OSError) as error:
            raise ClusterError(f"{self._title} cannot be reached: {_one_line(error)}") from None


def _one_line(said: object) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", str(said)).strip()[:500]


def _connect(target: Target) -> httpx.Client:
    one_context = {
        "clusters": [{"name": "it", "cluster": target.cluster}],
        "users": [{"name": "it", "user": credentials(target)}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
    }
    params = ConnectionParams(timeout=httpx.Timeout(TIMEOUT_SECONDS), proxy=target.cluster.get("proxy-url") or None)
    try:
        config = KubeConfig.from_dict(one_context).get("it")
        assert config is not None
        return Client(config, params)
    except (ConfigError, OSError, ValueError, TypeError, ImportError, httpx.InvalidURL) as error:
        raise ClusterError(f"the settings of context {target.context!r} cannot be used: {_one_line(error)}") from None
