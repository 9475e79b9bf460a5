"""The cluster client against small servers on loopback."""

import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from gpu_platform import kubeconfig, live
from gpu_platform.live import ClusterError, LiveCluster

FORBIDDEN = 'secrets is forbidden: User "dev" cannot list resource "secrets" in API group "" at the cluster scope'


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        status, body = self.answer(url.path, parse_qs(url.query))
        self.server.paths.append(url.path)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def answer(self, path, query):
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            return 401, {"message": "Unauthorized"}
        if path == "/api/v1/nodes":
            start, size = int(query.get("continue", [0])[0]), int(query["limit"][0])
            items = [{"metadata": {"name": f"n{number}"}} for number in range(1200)[start : start + size]]
            more = {"continue": str(start + size)} if start + size < 1200 else {}
            return 200, {"apiVersion": "v1", "kind": "NodeList", "metadata": more, "items": items}
        return {
            "/version": (200, {"gitVersion": "v1.34.3+k3s1"}),
            "/api/v1/secrets": (403, {"message": FORBIDDEN}),
            "/portal": (200, b"<html>Sign in</html>"),
        }.get(path, (404, b"404 page not found"))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as running:
        running.token, running.paths = "s3cret", []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def configure(tmp_path, monkeypatch, server):
    def write(user=None, port=server.server_port):
        config = {
            "current-context": "other",
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
            "users": [{"name": "u", "user": user or {"token": "s3cret"}}],
            "contexts": [{"name": "prod", "context": {"cluster": "c", "user": "u"}}],
        }
        (tmp_path / "config").write_text(yaml.safe_dump(config))
        return config

    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return write


def plugin(script, version="v1", **more):
    api = f"client.authentication.k8s.io/{version}"
    return {"exec": {"apiVersion": api, "command": sys.executable, "args": ["-S", "-c", script], **more}}


def failure(path="/version", context="prod"):
    with pytest.raises(ClusterError) as caught, LiveCluster(context) as cluster:
        cluster.get(path)
    message = str(caught.value)
    assert "\n" not in message
    assert "s3cret" not in message
    return message


def test_a_list_is_read_page_by_page(configure, server):
    configure()
    with LiveCluster("prod") as cluster:
        nodes = list(cluster.items("/api/v1/nodes"))
        assert list(cluster.items("/apis/nvidia.com/v1/clusterpolicies")) == []
    assert [node["metadata"]["name"] for node in nodes] == [f"n{number}" for number in range(1200)]
    assert nodes[0]["kind"] == "Node"
    assert server.paths.count("/api/v1/nodes") == 3


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_a_credential_plugin_gets_its_variables_and_the_exec_info(configure, version):
    script = (
        "import json, os; info = json.loads(os.environ['KUBERNETES_EXEC_INFO']);"
        f"assert info['apiVersion'].endswith('/{version}') and info['spec']['cluster']['server'];"
        "print(json.dumps({'status': {'token': os.environ['WORD']}}))"
    )
    configure(plugin(script, version, env=[{"name": "WORD", "value": "s3cret"}], provideClusterInfo=True))
    with LiveCluster("prod") as cluster:
        assert cluster.version() == "1.34.3+k3s1"


def test_the_plugin_runs_again_when_its_token_expires(configure, server, tmp_path):
    answer = tmp_path / "answer"
    answer.write_text('{"status": {"token": "s3cret"}}')
    configure(plugin(f"print(open({str(answer)!r}).read())"))
    with LiveCluster("prod") as cluster:
        cluster.version()
        server.token = "renewed"
        answer.write_text('{"status": {"token": "renewed"}}')
        assert cluster.version() == "1.34.3+k3s1"


@pytest.mark.parametrize(
    ("user", "says"),
    [
        ({"token": "expired"}, "may have expired: log in again"),
        ({"token": "s3cret\n"}, "token of context 'prod' is not valid"),
        ({"tokenFile": "gone"}, "gone not found"),
        ({"client-certificate": "gone.crt", "client-key": "gone.key"}, "cannot be used"),
        ({"token": ["s3cret"]}, "cannot be used"),
        (plugin("import sys; sys.exit('trace\\nSSO session expired')"), "exited with 1: SSO session expired"),
        (plugin("print('s3cret')"), "printed no ExecCredential"),
        (plugin("", command="./no-such-plugin", installHint="brew\ninstall it"), "brew install it"),
    ],
)
def test_bad_credentials_get_one_line(configure, user, says):
    configure(user)
    assert says in failure()


def test_a_plugin_that_hangs_is_given_up_on(configure, monkeypatch):
    monkeypatch.setattr(kubeconfig, "PLUGIN_TIMEOUT_SECONDS", 0.1)
    configure(plugin("import time; time.sleep(60)"))
    assert "did not answer within 0.1 s" in failure()


def test_a_missing_permission_is_named(configure):
    configure()
    assert failure("/api/v1/secrets").endswith(f"{FORBIDDEN}: ask for that permission")


def test_a_server_that_is_not_kubernetes(configure):
    configure()
    assert "not as Kubernetes does" in failure("/portal")


@pytest.mark.parametrize(("listens", "says"), [(False, "cannot be reached"), (True, "did not answer within 0.2 s")])
def test_a_closed_or_silent_port(configure, monkeypatch, listens, says):
    monkeypatch.setattr(live, "TIMEOUT_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        configure(port=port.getsockname()[1])
        assert says in failure()


def test_no_other_context_is_tried(configure, server):
    configure()
    assert "did you mean 'prod'?" in failure(context="prdo")
    assert server.paths == []


def test_files_are_merged_and_paths_follow_their_own_file(configure, tmp_path, monkeypatch):
    users = tmp_path / "elsewhere" / "users"
    users.parent.mkdir()
    users.write_text(yaml.safe_dump({"users": [{"name": "u", "user": {"tokenFile": "token"}}], "clusters": None}))
    users.with_name("token").write_text("s3cret\n")
    configure({"token": "shadowed"})
    monkeypatch.setenv("KUBECONFIG", f"{users}:{tmp_path / 'absent'}:{tmp_path / 'config'}")
    with LiveCluster("prod") as cluster:
        assert cluster.version() == "1.34.3+k3s1"


def test_a_broken_kubeconfig_is_not_quoted(configure, tmp_path):
    (tmp_path / "config").write_text("users: [{token: s3cret")
    assert "is not valid YAML" in failure()
