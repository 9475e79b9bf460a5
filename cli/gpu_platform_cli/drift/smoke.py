"""One short-lived pod for each pool, which asks for a GPU as the stack's `usage` output says and looks for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from gpu_platform.core.nodes import Node
from gpu_platform.core.objects import OUR_LABELS
from gpu_platform.core.rules import Finding
from gpu_platform.core.tree import Values, dig
from gpu_platform.live import LiveCluster
from gpu_platform.outputs import pod_usage
from gpu_platform.review.drift import SMOKE_TEST_FAILED
from gpu_platform.volcano.names import VGPU_MEMORY
from gpu_platform_cli.drift.causes import cause_of
from gpu_platform_cli.drift.comparison import Comparison
from gpu_platform_cli.running.observation import live_object

# Any image with glibc will do, since the runtime puts nvidia-smi in it.
IMAGE = "docker.io/library/ubuntu:24.04"
_VGPU_MIB = 512
_POLL_SECONDS = 0.5


def smoke_pod(both: Comparison, node: Node, image: str, seconds: int) -> Values:
    usage = pod_usage(both.stack, both.promised, node)
    template = usage.get("resourceClaimTemplateName")
    limits = {usage.get("resource"): "1"}
    if usage.get("schedulerName"):
        limits[VGPU_MEMORY] = str(-(-_VGPU_MIB // usage.get("memoryUnitMiB", 1)))
    container = {
        "name": "smoke",
        "image": image,
        "command": ["nvidia-smi", "-L"] if node.has_nvidia_gpu else ["test", "-e", "/dev/kfd"],
        "resources": {"claims": [{"name": "gpu"}]} if template else {"limits": limits},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    spec: Values = {
        "restartPolicy": "Never",
        "activeDeadlineSeconds": seconds,
        "terminationGracePeriodSeconds": 0,
        "automountServiceAccountToken": False,
        "securityContext": {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
        "imagePullSecrets": both.stack.site.pull_secrets,
        "containers": [container],
        **{
            key: usage[key]
            for key in ("nodeSelector", "tolerations", "schedulerName", "runtimeClassName")
            if key in usage
        },
        **({"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": template}]} if template else {}),
    }
    metadata = {"generateName": f"gpu-smoke-{node.pool}-", "labels": OUR_LABELS}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def smoke_test(
    both: Comparison,
    cluster: LiveCluster,
    namespace: str | None,
    image: str | None,
    seconds: int,
    say: Callable[[str], None],
) -> list[Finding]:
    pools = {planned.pool or "": planned for _, planned in both.members if both.promised.offers_on(planned)}
    with ExitStack() as cleanup:
        paths = {}
        for name, node in pools.items():
            pod = smoke_pod(both, node, image or both.stack.site.image(IMAGE), seconds)
            usual = both.stack.spec.dra.namespaces if "resourceClaims" in pod["spec"] else ()
            home = f"/api/v1/namespaces/{namespace or next(iter(usual), 'default')}/pods"
            paths[name] = f"{home}/{dig(cluster.request('POST', home, json=pod), 'metadata', 'name')}"
            cleanup.callback(cluster.request, "DELETE", paths[name])
        return list(_outcomes(both, cluster, paths, time.monotonic() + seconds, say))


def _outcomes(
    both: Comparison, cluster: LiveCluster, paths: dict[str, str], deadline: float, say: Callable[[str], None]
) -> Iterator[Finding]:
    for pool, path in paths.items():
        while (
            dig(pod := cluster.get(path), "status", "phase") in ("Pending", "Running") and time.monotonic() < deadline
        ):
            time.sleep(_POLL_SECONDS)
        node = dig(pod, "spec", "nodeName")
        if dig(pod, "status", "phase") == "Succeeded":
            say(f"pool {pool}: the test pod ran on {node}")
            continue
        why = cause_of(live_object(pod), both.seen).why if pod else "gone"
        output = " ".join(cluster.text(f"{path}/log", tailLines="3").split())[:200] if node else ""
        message = f"the test pod of pool {pool}{f' on node {node}' if node else ''} is {why}{output and f': {output}'}"
        fix = "mend the other findings first; if the pool is only full, try again when a GPU is free"
        yield SMOKE_TEST_FAILED.finding(both.stack.site.at("pools", pool), message, fix, node=node, pool=pool)
