"""A running cluster into an Observation. It only reads."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from gpu_platform.core.blueprint import Blueprint, KubeObject, group_by
from gpu_platform.core.tree import Values, as_int, as_list, dig
from gpu_platform.core.versions import CHARTS
from gpu_platform.dra.api import GROUP, served_versions
from gpu_platform.live import ClusterError, LiveCluster
from gpu_platform_cli.main import EXIT_UNUSABLE
from gpu_platform_cli.running.helm import Install
from gpu_platform_cli.running.observation import Observation, images_of, live_object

_EVERYWHERE = {
    "v1": ("Node", "Namespace"),
    "apps/v1": ("DaemonSet", "Deployment"),
    "nvidia.com/v1": ("ClusterPolicy",),
    "node.k8s.io/v1": ("RuntimeClass",),
    "storage.k8s.io/v1": ("StorageClass",),
    "scheduling.volcano.sh/v1beta1": ("Queue",),
    "monitoring.coreos.com/v1": ("Prometheus", "ServiceMonitor", "PodMonitor"),
}
_DRA_KINDS = ("ResourceSlice", "DeviceClass", "ResourceClaimTemplate")
_LARGE_PER_PAGE = "25"  # A Helm record or a CRD may be a megabyte.
_MOST_LOGS = 3


class Refusal(click.ClickException):
    """The cluster or Pulumi cannot be used."""

    exit_code = EXIT_UNUSABLE


@contextmanager
def connected(context: str) -> Iterator[LiveCluster]:
    try:
        with LiveCluster(context) as cluster:
            yield cluster
    except ClusterError as error:
        raise Refusal(str(error)) from None


def observe(cluster: LiveCluster, planned: Blueprint | None = None, *, pods: bool = False) -> Observation:
    """What concerns GPUs, and whatever has the name of an object in `planned`."""
    cluster.forget_kinds()
    version, installs, planned = cluster.version(), _installs(cluster), planned or Blueprint()
    dra = f"{GROUP}/{served_versions(version)[0]}"
    kinds = _EVERYWHERE | {dra: (*_DRA_KINDS, *(["ResourceClaim"] if pods else []))}
    found = [one for api, names in kinds.items() for kind in names for one in list_objects(cluster, api, kind)]
    homes = _platform_namespaces(installs, found, planned)
    found += [one for home in homes for one in list_objects(cluster, "v1", "ConfigMap", home)]
    listed = {"ConfigMap", *(kind for names in kinds.values() for kind in names)}
    found += _named(cluster, (one for one in planned.objects if one.kind not in listed))
    if not pods:
        return Observation(version, tuple(found), installs)
    platform = [one for home in homes for one in list_objects(cluster, "v1", "Pod", home)]
    pending = list_objects(cluster, "v1", "Pod", fieldSelector="status.phase=Pending")
    found += [*platform, *(pod for pod in pending if pod.namespace not in homes)]
    return Observation(version, tuple(found), installs, _crash_logs(cluster, platform))


def with_remains(cluster: LiveCluster, seen: Observation) -> Observation:
    """With the kinds that matter only once the stack is gone."""
    definitions = list_objects(cluster, "apiextensions.k8s.io/v1", "CustomResourceDefinition", limit=_LARGE_PER_PAGE)
    return replace(seen, objects=(*seen.objects, *definitions, *list_objects(cluster, "v1", "PersistentVolumeClaim")))


def list_objects(
    cluster: LiveCluster, api_version: str, kind: str, namespace: str | None = None, **params: str
) -> list[KubeObject]:
    path = cluster.path_of(api_version, kind, namespace)
    return [live_object(body) for body in cluster.items(path, **params)] if path else []


def _named(cluster: LiveCluster, planned: Iterable[KubeObject]) -> Iterator[KubeObject]:
    for one in planned:
        path = cluster.path_of(one.api_version, one.kind, one.namespace)
        if body := path and cluster.get(f"{path}/{one.name}"):
            yield live_object(body)


def _installs(cluster: LiveCluster) -> tuple[Install, ...]:
    def label(secret: Values, key: str) -> str:
        return str(dig(secret, "metadata", "labels", key))

    secrets = cluster.items(
        "/api/v1/secrets",
        labelSelector="owner=helm,status!=superseded",
        fieldSelector="type=helm.sh/release.v1",
        limit=_LARGE_PER_PAGE,
    )
    releases = group_by(secrets, lambda secret: (secret["metadata"]["namespace"], label(secret, "name")))
    return tuple(
        Install.of(max(revisions, key=lambda secret: as_int(label(secret, "version")) or 0))
        for revisions in releases.values()
    )


def _platform_namespaces(installs: Iterable[Install], found: list[KubeObject], planned: Blueprint) -> list[str]:
    homes: list[str | None] = [one.namespace for one in installs if one.chart in CHARTS]
    homes += [one.namespace for one in planned.releases]
    homes += [one.namespace for one in planned.objects if one.kind in ("ConfigMap", "DaemonSet", "Deployment")]
    plugins = (one for one in found if one.kind == "DaemonSet" and "device-plugin" in " ".join(images_of(one)))
    return sorted(set(filter(None, [*homes, *(one.namespace for one in plugins)])))


def _crash_logs(cluster: LiveCluster, pods: Iterable[KubeObject]) -> dict[str, str]:
    """A plugin says why it stopped in its log, not in its status. One log stands for its container on every node."""
    crashing = {
        status["name"]: pod
        for pod in pods
        for key in ("initContainerStatuses", "containerStatuses")
        for status in as_list(dig(pod.body, "status", key))
        if dig(status, "state", "waiting", "reason") == "CrashLoopBackOff"
    }
    logs = {}
    for container, pod in list(crashing.items())[:_MOST_LOGS]:
        path = f"/api/v1/namespaces/{pod.namespace}/pods/{pod.name}/log"
        try:
            logs[container] = cluster.text(path, container=container, tailLines="30")
        except ClusterError:
            break  # The kubelets are out of reach, and the findings stand without their logs.
    return logs
