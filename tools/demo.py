"""`make demo`, run inside the sandbox: check, a real `pulumi up`, then one pod more than a pool can hold."""

import json
import subprocess
import sys
import time
from typing import Any

import click

IMAGE = "nvcr.io/nvidia/cuda:13.0.1-base-ubuntu24.04"
SCHEDULING_SECONDS = 60
MOST_PODS_SHOWN = 6


def main(stack: str) -> None:
    show("gpu-platform", "check", "-s", stack)
    show("pulumi", "up", "--yes", "--skip-preview", "--suppress-outputs")

    outputs = read("pulumi", "stack", "output", "--json")
    pool, usage, room = smallest_pool(outputs)
    heading(f"Pool {pool} holds {room} x {usage['resource']}. Submitting {room + 1} pods that ask for one each.")
    pods = [gpu_pod(f"gpu-{number}", usage) for number in range(1, room + 2)]
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": pods})
    subprocess.run(["kubectl", "create", "-f", "-"], input=manifest, text=True, check=True, stdout=subprocess.DEVNULL)

    bound, waiting = scheduled(room)
    for pod in bound[:MOST_PODS_SHOWN]:
        click.echo(f"  {pod['metadata']['name']}  {click.style('bound', fg='green')} to {pod['spec']['nodeName']}")
    if len(bound) > MOST_PODS_SHOWN:
        click.echo(f"  and {len(bound) - MOST_PODS_SHOWN} more")
    for pod in waiting:
        click.echo(f"  {pod['metadata']['name']}  {click.style('Pending', fg='yellow')}: {why_pending(pod)}")
    if "resourceClaimTemplateName" in usage:
        show("kubectl", "get", "resourceclaims")
    heading(f"The real scheduler bound {len(bound)} of {len(pods)} pods. The nodes and their GPUs are simulated.")
    sys.exit(0 if len(bound) == room else f"Expected {room} bound pods.")


def smallest_pool(outputs: Any) -> tuple[str, Any, int]:
    """Among those that the default scheduler serves card by card."""
    pools = [
        (name, usage, outputs["capacity"][name][usage["resource"]])
        for name, usage in outputs["usage"].items()
        if "resource" in usage and not {"schedulerName", "memoryUnitMiB"} & set(usage)
    ]
    return min((pool for pool in pools if pool[2]), key=lambda pool: pool[2])


def gpu_pod(name: str, usage: Any) -> dict[str, Any]:
    spec = {"nodeSelector": usage["nodeSelector"], "tolerations": usage.get("tolerations", [])}
    resources: dict[str, Any] = {"limits": {usage["resource"]: "1"}}
    if template := usage.get("resourceClaimTemplateName"):
        spec["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": template}]
        resources = {"claims": [{"name": "gpu"}]}
    spec["containers"] = [{"name": "main", "image": IMAGE, "command": ["sleep", "infinity"], "resources": resources}]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": "demo"}}, "spec": spec}


def scheduled(room: int) -> tuple[list[Any], list[Any]]:
    """The bound pods and the others, once the scheduler has judged each."""
    deadline = time.monotonic() + SCHEDULING_SECONDS
    while True:
        pods = read("kubectl", "get", "pods", "--selector", "app=demo", "--output", "json")["items"]
        bound = [pod for pod in pods if "nodeName" in pod["spec"]]
        waiting = [pod for pod in pods if pod not in bound]
        judged = all(why_pending(pod) and "not created yet" not in why_pending(pod) for pod in waiting)
        if (len(bound) >= room and judged) or time.monotonic() > deadline:
            return bound, waiting
        time.sleep(0.3)


def why_pending(pod: Any) -> str:
    conditions = pod["status"].get("conditions", [])
    message = next((one.get("message", "") for one in conditions if one["type"] == "PodScheduled"), "")
    return str(message).partition(". ")[0]


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def show(*command: str) -> None:
    heading(f"$ {' '.join(command)}")
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


def read(*command: str) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    main(sys.argv[1])
