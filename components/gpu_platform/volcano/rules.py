"""Rules on how Volcano is installed, and the list of all of Volcano's rules."""

from collections.abc import Iterator

from gpu_platform.core.daemons import Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.pod_templates import containers_of_image
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import as_int
from gpu_platform.core.versions import VOLCANO, at_least, older
from gpu_platform.volcano import config_rules, needs_rules, queue_rules
from gpu_platform.volcano.effect import chart_config, configured, scheduler
from gpu_platform.volcano.names import DRA_GATE


@rule("volcano-kubernetes-version", Severity.WARNING)
def version_suits_the_cluster(plan: Forecast) -> Iterator[Problem]:
    """From 1.14 the scheduler waits at its start for resource.k8s.io/v1, which Kubernetes serves from 1.34. On an
    older cluster it should be Ready and schedule nothing. This follows from its source, and was not observed.

    Fix: Use Volcano 1.13 until the cluster is on 1.34.
    """
    found, kubernetes = scheduler(plan), plan.cluster.kubernetes
    if not found or not at_least(found.version.text, "1.14") or not older(kubernetes, "1.34"):
        return
    gates = found.option("scheduler_feature_gates", "feature-gates")
    if not (gates and f"{DRA_GATE}=false" in gates.text and older(found.version.text, "1.15")):
        yield Problem(
            found.version.at,
            f"the scheduler of Volcano {found.version.text} waits for an API that Kubernetes {kubernetes} does not"
            " serve, so it may be Ready and schedule nothing",
            f"use Volcano {VOLCANO.default_version(kubernetes)}",
        )


@rule("volcano-unprotected", Severity.WARNING)
def release_is_protected(plan: Forecast) -> Iterator[Problem]:
    """Volcano's CRDs are ordinary templates of its chart, so uninstalling or replacing the release deletes every
    Volcano Job, with its pods, and every Queue.

    Fix: Keep Pulumi's `protect` on the release, except while removing Volcano on purpose.
    """
    for release in plan.releases_of(VOLCANO):
        if release.protected is False:
            yield Problem(
                release.locate(("protect",)),
                "the Volcano release is not protected: removing or replacing it deletes every Volcano Job and Queue",
                "set protect to true, unless you are about to remove Volcano",
            )


@rule("volcano-certificate-missing", Severity.WARNING)
def webhook_has_a_certificate(plan: Forecast) -> Iterator[Problem]:
    """A Helm hook writes the webhook's certificate. helm.v4.Chart and `helm template --no-hooks` drop hooks, so the
    admission pod never starts, and every Queue and Job is refused.

    Fix: Install the chart with helm.v3.Release, or apply the Job volcano-admission-init too.
    """
    containers = list(containers_of_image(plan, "vc-webhook-manager"))
    if plan.releases_of(VOLCANO) or any(container.owner.kind == "Job" for container in containers):
        return
    issued = {found.get("spec", "secretName").text for found in plan.objects_of("Certificate")}
    for container in (one for one in containers if not one.owner.get("metadata", "uid")):
        for name in (volume.get("secret", "secretName") for volume in container.pod.get("volumes").elements()):
            if name and name.text not in issued and not plan.find("Secret", name.text, container.owner.namespace):
                yield Problem(
                    name.at,
                    f"{container.owner.title} mounts Secret/{name.text}, but the hook Job that writes it is absent",
                    "install the chart with helm.v3.Release, not helm.v4.Chart, or render it with its hooks",
                    object=container.owner,
                )


@rule("volcano-config-overwritten", Severity.WARNING)
def config_comes_from_the_chart(plan: Forecast) -> Iterator[Problem]:
    """The chart owns the scheduler's ConfigMap, so its next upgrade undoes any edit.

    Fix: Put the configuration in the release's values.
    """
    for found, config in configured(plan):
        if found.release and config.text.path[0] == "data" and _differ(config.text, chart_config(found.release)):
            yield Problem(
                config.text.at,
                "the scheduler's ConfigMap is not what the chart's values give, so the next upgrade undoes it",
                "move the text to custom.scheduler_config_override",
            )


def _differ(written: Setting, from_chart: Setting) -> bool:
    def outline(text: Setting) -> object:
        document = text.parsed()
        if not isinstance(document, Setting):
            return text.text
        entries = [entry for tier in document.get("tiers").elements() for entry in tier.get("plugins").elements()]
        return document.get("actions").text, [(one.get("name").text, one.get("arguments").value) for one in entries]

    return outline(written) != outline(from_chart)


@rule("volcano-restart-needed", Severity.NOTE)
def scheduler_restarts_for_vgpu(plan: Forecast) -> Iterator[Problem]:
    """The scheduler reloads its configuration, but registers devices only at its start. When an upgrade turns vGPU on
    and nothing restarts the scheduler, pods get no card.

    Fix: Put a hash of the configuration in custom.scheduler_podLabels.
    """
    for found, config in configured(plan):
        if found.serves_vgpu and found.release and not found.release.settings()["custom.scheduler_podLabels"]:
            yield Problem(
                config.text.at,
                "changing this configuration does not restart the scheduler, which sets up its devices only at start",
                "put a hash of it in custom.scheduler_podLabels, or restart the scheduler after the upgrade",
            )


@rule("volcano-leader-election", Severity.WARNING)
def replicas_elect_a_leader(plan: Forecast) -> Iterator[Problem]:
    """The chart leaves leader election off. Two schedulers or controllers then both act, and book one GPU twice.

    Fix: Set custom.leader_elect_enable: true.
    """
    for custom in (release.settings().get("custom") for release in plan.releases_of(VOLCANO)):
        for replicas in (custom.get("scheduler_replicas"), custom.get("controller_replicas")):
            if (as_int(replicas.value) or 1) > 1 and not custom.get("leader_elect_enable"):
                message = f"{replicas.key} is {replicas.text} with no leader election, so all of them act at once"
                yield Problem(replicas.at, message, "set custom.leader_elect_enable: true")


@rule("volcano-bundled-monitoring", Severity.WARNING)
def chart_installs_no_grafana(plan: Forecast) -> Iterator[Problem]:
    """custom.metrics_enable does not turn on metrics, which are on already. It installs a Prometheus and a Grafana of
    the chart's own, unpinned, on node ports 30003 and 30004.

    Fix: Leave it false, and scrape the Services of the scheduler and the controller.
    """
    for release in plan.releases_of(VOLCANO):
        if switch := release.settings()["custom.metrics_enable"]:
            message = f"{switch.key} opens an unpinned Prometheus and Grafana on ports 30003 and 30004 of every node"
            yield Problem(switch.at, message, "remove it: Volcano serves its metrics without it")


@rule("vgpu-without-volcano", Severity.ERROR)
def vgpu_has_a_scheduler(plan: Forecast) -> Iterator[Problem]:
    """Only Volcano's scheduler assigns a card to a vGPU pod.

    Fix: Enable Volcano. If it is installed by other means, with deviceshare.VGPUEnable, waive this rule.
    """
    if plan.cluster.complete and scheduler(plan) is None:
        for node, _ in plan.placed(Program.VGPU_PLUGIN):
            yield Problem(
                node.source,
                f"{node.title} is shared by vGPU, but Volcano's scheduler is off, so no pod can get one of its cards",
                "set volcano.enabled: true, or choose another sharing mode",
                node=node,
            )


RULES = (
    version_suits_the_cluster,
    release_is_protected,
    webhook_has_a_certificate,
    config_comes_from_the_chart,
    scheduler_restarts_for_vgpu,
    replicas_elect_a_leader,
    chart_installs_no_grafana,
    vgpu_has_a_scheduler,
    *config_rules.RULES,
    *needs_rules.RULES,
    *queue_rules.RULES,
)
