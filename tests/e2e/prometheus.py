"""A real Prometheus on a sandbox's simulated exporters, configured from the monitors and rules in the cluster.

Endpoints cannot hold loopback addresses, so this does the Prometheus operator's part and writes file_sd targets.
"""

import json
import socket
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

import yaml

from gpu_platform_sandbox.toolchain import program
from tests.e2e.harness import eventually

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def _selects(selector, labels):
    return selector is not None and selector.get("matchLabels", {}).items() <= labels.items()


def _reaches(monitor, endpoint, target):
    spec, by_service = monitor["spec"], monitor["kind"] == "ServiceMonitor"
    namespaces = spec.get("namespaceSelector", {}).get("matchNames", [monitor["metadata"]["namespace"]])
    return (
        bool(target.service) == by_service
        and target.namespace in namespaces
        and _selects(spec["selector"], target.service_labels if by_service else target.pod_labels)
        and endpoint.get("port") == (target.service_port_name if by_service else target.port_name)
    )


def _relabelings(entries):
    names = {"sourceLabels": "source_labels", "targetLabel": "target_label"}
    return [{names.get(key, key): value for key, value in entry.items()} for entry in entries or ()]


def _discovered(target):
    labels = {"namespace": target.namespace, "pod": target.pod, "container": target.container}
    return {"targets": [target.address], "labels": labels | {"__meta_kubernetes_pod_node_name": target.node}}


def _job(name, endpoint, targets, folder):
    (folder / f"{name}.json").write_text(json.dumps([_discovered(target) for target in targets]))
    return {
        "job_name": name,
        "honor_labels": endpoint.get("honorLabels", False),
        "file_sd_configs": [{"files": [f"{name}.json"]}],
        "relabel_configs": _relabelings(endpoint.get("relabelings")),
        "metric_relabel_configs": _relabelings(endpoint.get("metricRelabelings")),
    }


def _configuration(deployed, folder):
    servers = deployed.items("prometheuses", "-A") if deployed.stack != "ack" else []
    targets, jobs, groups = deployed.box.metrics_targets(), [], []
    kinds = {"ServiceMonitor": "serviceMonitorSelector", "PodMonitor": "podMonitorSelector"}
    for found in deployed.items("servicemonitors,podmonitors,prometheusrules", "-A"):
        selector, spec, metadata = kinds.get(found["kind"], "ruleSelector"), found["spec"], found["metadata"]
        if not all(_selects(server["spec"].get(selector), metadata.get("labels", {})) for server in servers):
            continue
        groups += spec.get("groups", []) if metadata["name"].startswith("gpu-platform") else []
        for index, endpoint in enumerate(spec.get("endpoints") or spec.get("podMetricsEndpoints") or ()):
            if reached := [target for target in targets if _reaches(found, endpoint, target)]:
                jobs.append(_job(f"{metadata['name']}-{index}", endpoint, reached, folder))
    if not servers:
        # ARMS scrapes its own programs without a monitor.
        own = [target for target in targets if target.namespace == "arms-prom" and not target.service]
        jobs.append(_job("arms", {"honorLabels": True}, own, folder))
    (folder / "rules.yaml").write_text(yaml.safe_dump({"groups": groups}))
    every = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    return {"global": every, "rule_files": ["rules.yaml"], "scrape_configs": jobs}


@contextmanager
def prometheus(deployed, folder):
    """Yields a function from PromQL to its samples, once every target has been scraped twice."""
    configuration = _configuration(deployed, folder)
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(configuration))
    targets = sum(len(json.loads(path.read_text())) for path in folder.glob("*.json"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def query(expr):
        form = urllib.parse.urlencode({"query": expr}).encode()
        with _DIRECT.open(f"http://{address}/api/v1/query", form, timeout=30) as answer:
            return [(one["metric"], float(one["value"][1])) for one in json.load(answer)["data"]["result"]]

    def scraped():
        try:
            return len(query("sum_over_time(up[1m]) >= 2"))
        except urllib.error.URLError:
            return 0

    options = ["--config.file=prometheus.yaml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen([program("prometheus"), *options, "--log.level=error"], cwd=folder) as process:
        try:
            eventually(scraped, targets)
            yield query
        finally:
            process.terminate()
