"""One context of the kubeconfig, found as kubectl finds it, and the credentials that its plugin gives."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gpu_platform.core.source import suggest
from gpu_platform.core.tree import Values, as_list, as_map, as_text, dig

PLUGIN_TIMEOUT_SECONDS = 60  # A plugin may wait for a login in the browser.
_PATH_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class ClusterError(Exception):
    """One line that says why the cluster could not be read."""


class Target(NamedTuple):
    """The `cluster` and `user` entries of a context, with absolute paths."""

    context: str
    cluster: Values
    user: Values


def current_context() -> str:
    if name := next(filter(None, (as_text(file.get("current-context")) for _, file in _files())), None):
        return name
    raise ClusterError("the kubeconfig has no current context: name one with --context")


def load_target(context: str) -> Target:
    files = _files()
    contexts, clusters, users = (_entries(files, kind) for kind in ("context", "cluster", "user"))
    if context not in contexts:
        fix = suggest(context, contexts) if contexts else "set KUBECONFIG, or try it in `gpu-platform sandbox`"
        raise ClusterError(f"the kubeconfig has no context {context!r}: {fix}")
    cluster, user = (as_text(contexts[context].get(key)) for key in ("cluster", "user"))
    # Without a server, clients fall back to localhost:8080.
    if not dig(clusters, cluster, "server"):
        raise ClusterError(f"context {context!r} names the cluster {cluster!r}, for which the kubeconfig has no server")
    if user and user not in users:
        raise ClusterError(f"context {context!r} names the user {user!r}, which the kubeconfig does not define")
    return Target(context, clusters[cluster], users.get(user, {}))


def _files() -> list[tuple[Path, Values]]:
    paths = [Path(name).expanduser() for name in (os.environ.get("KUBECONFIG") or "~/.kube/config").split(os.pathsep)]
    return [(path.absolute().parent, _read(path)) for path in paths if path.is_file()]


def _read(path: Path) -> Values:
    try:
        return as_map(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise ClusterError(f"the kubeconfig {path} cannot be read: {error.strerror}") from None
    except yaml.YAMLError:
        # The parser's own message would quote the file, which holds credentials.
        raise ClusterError(f"the kubeconfig {path} is not valid YAML: see what `kubectl config view` says") from None


def _entries(files: list[tuple[Path, Values]], kind: str) -> dict[str, Values]:
    """The first file to define a name wins."""
    return {
        as_text(dig(entry, "name")): _anchored(as_map(dig(entry, kind)), folder)
        for folder, file in reversed(files)
        for entry in as_list(file.get(f"{kind}s"))
    }


def _anchored(entry: Values, folder: Path) -> Values:
    anchored = entry | {key: str(folder / as_text(entry[key])) for key in _PATH_KEYS if entry.get(key)}
    if os.sep in (command := as_text(dig(entry, "exec", "command"))):
        anchored["exec"] = entry["exec"] | {"command": str(folder / command)}
    return anchored


def credentials(target: Target) -> Values:
    """The user entry with its plugin's answer in place of the plugin.

    lightkube would run it too, but not in the v1 form, not for a client certificate, and with no time limit.
    """
    user = {key: value for key, value in target.user.items() if value and key not in ("exec", "auth-provider")}
    if token := dig(target.user, "auth-provider", "config", "id-token"):
        return user | {"token": token}
    if not target.user.get("exec"):
        return user
    status = _run_plugin(as_map(target.user["exec"]), target)
    pem = {
        "client-certificate-data": status.get("clientCertificateData"),
        "client-key-data": status.get("clientKeyData"),
    }
    user |= {key: base64.b64encode(as_text(text).encode()).decode() for key, text in pem.items() if text}
    return user | ({"token": status["token"]} if status.get("token") else {})


def _run_plugin(plugin: Values, target: Target) -> Values:
    command = as_text(plugin.get("command"))
    title = f"the credential plugin {Path(command).name} of context {target.context!r}"
    interactive = plugin.get("interactiveMode") != "Never" and bool(sys.stdin and sys.stdin.isatty())
    try:
        ended = subprocess.run(
            [command, *map(as_text, as_list(plugin.get("args")))],
            env=_plugin_environment(plugin, target, interactive),
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if interactive else subprocess.PIPE,
            timeout=PLUGIN_TIMEOUT_SECONDS,
            text=True,
            errors="replace",
        )
    except OSError as error:
        hint = " ".join(as_text(plugin.get("installHint")).split()) or "install it"
        raise ClusterError(f"{title} cannot be run ({error.strerror}): {hint}") from None
    except subprocess.TimeoutExpired:
        raise ClusterError(f"{title} did not answer within {PLUGIN_TIMEOUT_SECONDS} s: log in first") from None
    if ended.returncode:
        said = (ended.stderr or "").strip().rpartition("\n")[2][:300] or "log in again"
        raise ClusterError(f"{title} exited with {ended.returncode}: {said}")
    try:
        status = as_map(dig(json.loads(ended.stdout), "status"))
    except ValueError:
        status = {}
    if not (status.get("token") or status.get("clientCertificateData")):
        raise ClusterError(f"{title} printed no ExecCredential with a token or a certificate")
    return status


def _plugin_environment(plugin: Values, target: Target, interactive: bool) -> dict[str, str]:
    spec: dict[str, Any] = {"interactive": interactive}
    if plugin.get("provideClusterInfo"):
        extensions = {dig(one, "name"): dig(one, "extension") for one in as_list(target.cluster.get("extensions"))}
        spec["cluster"] = {key: value for key, value in target.cluster.items() if key != "extensions"}
        spec["cluster"]["config"] = extensions.get("client.authentication.k8s.io/exec")
    info = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
    own = {as_text(dig(one, "name")): as_text(dig(one, "value")) for one in as_list(plugin.get("env"))}
    return {**os.environ, **own, "KUBERNETES_EXEC_INFO": json.dumps(info, default=str)}
