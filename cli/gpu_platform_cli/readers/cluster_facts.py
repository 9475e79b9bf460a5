"""`cluster.yaml`: what a Blueprint knows that values files, manifests and nodes cannot say. Written and read here."""

from dataclasses import replace
from typing import Any

from pydantic import Field, ValidationError

from gpu_platform.core.blueprint import Blueprint, Cluster, KubeObject, Layer, Release, Waiver
from gpu_platform.core.model import DnsLabel, Model, Text, VersionText
from gpu_platform.core.source import InputError, KeyPath, Source
from gpu_platform.core.spec import ChartName, Distribution
from gpu_platform.core.tree import Values, YamlMap, line_of
from gpu_platform.core.yaml_io import dump
from gpu_platform.spec import WaiverSpec
from gpu_platform.spec_errors import explain_errors


class _ClusterFacts(Model):
    kubernetes: VersionText | None = None
    context: Text | None = None
    distribution: Distribution | None = None


class _DriverFacts(Model):
    version: VersionText | None = None


class _ReleaseFacts(Model):
    name: DnsLabel | None = None
    namespace: DnsLabel | None = None
    repository: str | None = None
    protected: bool | None = None


class _ClusterFile(Model):
    cluster: _ClusterFacts = Field(default_factory=_ClusterFacts.model_construct)
    complete: bool | None = None
    owners: dict[Layer, str] = Field({})
    driver: _DriverFacts = Field(default_factory=_DriverFacts.model_construct)
    releases: dict[ChartName, _ReleaseFacts] = Field({})
    patched: tuple[str, ...] = ()
    retained: tuple[str, ...] = ()
    facts: dict[str, dict[str, Any]] = Field({})
    waivers: tuple[WaiverSpec, ...] = ()


def dump_cluster_facts(plan: Blueprint) -> str:
    """The text of `cluster.yaml`."""
    cluster = plan.cluster
    document = _known(
        cluster=_known(kubernetes=cluster.kubernetes, context=cluster.context, distribution=cluster.distribution),
        complete=cluster.complete,
        owners=dict(cluster.owners),
        driver=_known(version=cluster.driver_version),
        releases={
            one.chart: _known(
                name=one.name, namespace=one.namespace, repository=one.repository, protected=one.protected
            )
            for one in plan.releases
        },
        patched=[found.title for found in plan.objects if found.patch],
        retained=[found.title for found in plan.objects if found.retained],
        facts=dict(cluster.facts),
        waivers=[_known(rule=one.rule, reason=one.reason, pool=one.pool, object=one.object) for one in plan.waivers],
    )
    return dump(document)


def _known(**entries: Any) -> Values:
    return {key: value for key, value in entries.items() if value not in (None, {}, [])}


def with_cluster_facts(plan: Blueprint, written: YamlMap) -> Blueprint:
    """`plan` with what a `cluster.yaml` states, which wins over what was inferred."""

    def at(path: KeyPath) -> Source:
        return line_of(written, path)[0] or Source(written.file, 1)

    try:
        stated = _ClusterFile.model_validate(written)
    except ValidationError as error:
        raise InputError(*explain_errors(error, _ClusterFile, written, at)) from None
    waivers = [
        Waiver(one.rule, one.reason, at(("waivers", index)), one.pool, one.object)
        for index, one in enumerate(stated.waivers)
    ]
    return replace(
        plan,
        releases=tuple(_identified(release, stated.releases.get(release.chart)) for release in plan.releases),
        objects=tuple(_marked(found, stated) for found in plan.objects),
        cluster=_cluster(plan.cluster, stated, written),
        waivers=(*plan.waivers, *waivers),
    )


def _cluster(inferred: Cluster, stated: _ClusterFile, written: YamlMap) -> Cluster:
    def locate(path: KeyPath) -> Source:
        source, depth = line_of(written, ("facts", *path) if path and path[0] in stated.facts else path)
        if source and depth >= min(len(path), 2):
            return source
        earlier = inferred.locate(path)
        return earlier if earlier.line else source or earlier

    return Cluster(
        locate=locate,
        kubernetes=(stated.cluster.kubernetes or "").removeprefix("v") or inferred.kubernetes,
        context=stated.cluster.context or inferred.context,
        distribution=stated.cluster.distribution or inferred.distribution,
        owners={**inferred.owners, **stated.owners},
        driver_version=stated.driver.version or inferred.driver_version,
        complete=inferred.complete if stated.complete is None else stated.complete,
        facts={**inferred.facts, **stated.facts},
    )


def _identified(release: Release, stated: _ReleaseFacts | None) -> Release:
    return replace(release, **stated.model_dump(exclude_none=True)) if stated else release


def _marked(found: KubeObject, stated: _ClusterFile) -> KubeObject:
    patch, retained = found.title in stated.patched, found.title in stated.retained
    return (
        replace(found, patch=found.patch or patch, retained=found.retained or retained) if patch or retained else found
    )
