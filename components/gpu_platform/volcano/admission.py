"""The wait for Volcano to accept Queues.

Its pods have no readiness probe, so Helm is done before the webhook listens, on every install and upgrade.
"""

import time
from collections.abc import Collection

from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform.volcano.names import QUEUE_API

QUEUES = f"/apis/{QUEUE_API}/queues"
_PROBE = {"apiVersion": QUEUE_API, "kind": "Queue", "metadata": {"name": "gpu-platform-probe"}, "spec": {"weight": 1}}
_LONGEST_PAUSE_SECONDS = 3


def wait_for_admission(cluster: LiveCluster, built_in: Collection[str], timeout: float) -> str | None:
    """Until a dry run passes the webhook and the scheduler has made its own queues. Returns what is still amiss."""
    deadline, pause = time.monotonic() + timeout, 0.1
    while (obstacle := _obstacle(cluster, built_in)) and time.monotonic() < deadline:
        time.sleep(pause := min(pause * 1.5, _LONGEST_PAUSE_SECONDS))
    return obstacle


def _obstacle(cluster: LiveCluster, built_in: Collection[str]) -> str | None:
    try:
        cluster.request("POST", QUEUES, params={"dryRun": "All"}, json=_PROBE)
    except ClusterError as error:
        # Any other refusal is an answer, and the real request will show it if it matters.
        if "failed calling webhook" in str(error):
            return str(error)
    missing = [name for name in built_in if cluster.get(f"{QUEUES}/{name}") is None]
    return f"the scheduler has not created the queue {missing[0]!r}" if missing else None
