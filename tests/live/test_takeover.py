import os
import socket
import subprocess
import sys

import pytest

from gpu_platform_cli.takeover.locks import Lock, read_locks
from gpu_platform_cli.takeover.obstacles import obstacles
from gpu_platform_cli.takeover.recovery import plan_recovery
from gpu_platform_cli.takeover.state import RELEASE_TYPE, resources, untracked, with_retries
from tests.live.clusters import install, installed, observation, workload
from tests.support import node, stack

STACK = stack("volcano: {enabled: true}")
VOLCANO = next(release for release in STACK.blueprint.releases if release.chart == "volcano")
ENTRY = {"urn": "urn::volcano", "type": RELEASE_TYPE, "id": "volcano-system/volcano"}
TRACKED = {"deployment": {"resources": [ENTRY]}}


@pytest.mark.parametrize(
    ("status", "revision", "state", "repairs"),
    [
        ("pending-install", 1, {}, {"forget"}),
        ("pending-install", 1, TRACKED, {"fail"}),
        ("pending-upgrade", 2, TRACKED, {"fail"}),
        ("pending-upgrade", 2, {}, {"fail", "import"}),
        ("pending-install", 3, {}, {"fail", "import"}),  # helm install --replace, over an older history.
        ("uninstalling", 1, TRACKED, {"fail"}),
        ("deployed", 1, {}, {"import"}),
        ("failed", 1, {}, {"import"}),
        ("failed", 2, TRACKED, set()),
        ("deployed", 1, TRACKED, set()),
    ],
)
def test_only_a_first_install_that_never_finished_loses_its_record(status, revision, state, repairs):
    stranger = install("postgres", status="pending-install")
    seen = observation(installs=[installed(VOLCANO, status=status, revision=revision), stranger])
    plan = plan_recovery(STACK.blueprint, seen, state, [])
    found = {"forget": plan.never_finished, "fail": plan.unfinished, "import": plan.missing.installs}
    assert {name: [one.name for one in some] for name, some in found.items() if some} == {
        key: ["volcano"] for key in repairs
    }


def test_an_upgrade_whose_end_was_not_seen_is_retried_even_if_the_stack_file_is_reverted():
    state = {"deployment": {"resources": [ENTRY], "pending_operations": [{"type": "updating", "resource": ENTRY}]}}
    repaired = with_retries(state, [])
    assert resources(repaired)[0]["initErrors"]
    assert "pending_operations" not in repaired["deployment"]


def test_whether_a_locks_owner_lives():
    here = socket.gethostname()
    assert Lock("me", here, os.getpid()).owner == "alive"
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        assert Lock("me", here, child.pid).owner == "dead" or sys.platform != "linux"  # A zombie.
    assert Lock("me", here, child.pid).owner == "dead"
    assert Lock("me", f"not-{here}", child.pid).owner == "unknown"
    assert Lock().owner == "unknown"


class Backend:
    stack = "acme/gpu-platform/prod"

    def __init__(self, url):
        self.answers = {
            "whoami": {"url": url},
            "stack": [{"name": "acme/prod", "updateInProgress": True}, {"name": "b"}],
        }

    def json(self, command, *_):
        return self.answers[command]


def test_an_unreadable_lock_and_one_in_pulumi_cloud_cannot_be_told_dead(tmp_path):
    for stack_name in ("prod", "other"):
        folder = tmp_path / ".pulumi/locks/organization/gpu-platform" / stack_name
        folder.mkdir(parents=True)
        (folder / "a.json").write_text('{"pid": ')
    for url in (f"file://{tmp_path}?no_tmp_dir=true", "https://pulumi.example.com/me"):
        assert [lock.owner for lock in read_locks(Backend(url), "gpu-platform")] == ["unknown"]


def refusals(objects=(), installs=()):
    seen = observation([node(), *objects], installs)
    return "\n".join(map(str, obstacles(STACK, "prod", seen, untracked(STACK.blueprint, seen, {}))))


@pytest.mark.parametrize(
    ("found", "says"),
    [
        (install("volcano", name="vc", namespace="batch"), "releases: {volcano: {name: vc, namespace: batch}}"),
        (install("other", name="volcano", namespace="volcano-system"), "is of the chart other"),
        (installed(VOLCANO, status="pending-upgrade"), "gpu-platform recover -s prod"),
        (installed(VOLCANO, status="uninstalled"), "helm uninstall volcano -n volcano-system"),
    ],
)
def test_a_release_that_cannot_be_adopted_is_refused_with_the_step(found, says):
    assert says in refusals(installs=[found])


def test_a_volcano_from_kubectl_is_refused_until_it_is_labelled_for_helm():
    scheduler = ("Deployment", "volcano-scheduler", "volcano-system", "docker.io/volcanosh/vc-scheduler:v1.15.1")
    assert "meta.helm.sh/release-name=volcano" in refusals([workload(*scheduler)])
    assert refusals([workload(*scheduler, release="volcano")]) == ""


def test_a_plugin_from_kubectl_is_refused_only_where_it_would_share_a_node():
    plugin = ("DaemonSet", "old", "kube-system", "nvcr.io/nvidia/k8s-device-plugin:v0.17.4")
    assert "kubectl patch daemonset old -n kube-system" in refusals([workload(*plugin)])
    assert refusals([workload(*plugin, nodeSelector={"somewhere": "else"})]) == ""


def test_a_storage_class_that_cannot_change_is_refused_with_values_that_keep_it():
    defaults = {"storageClass": {"name": "nfs-client", "reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}}
    by_hand = install("nfs-subdir-external-provisioner", namespace="nfs-provisioner", defaults=defaults)
    seen, storage = observation([node()], [by_hand]), "storage: {nfs: {server: nas, path: /gpu}}"

    def fixes(spec):
        planned = stack(spec)
        return [one.fix for one in obstacles(planned, "prod", seen, untracked(planned.blueprint, seen, {}))]

    (fix,) = fixes(storage)
    assert fixes(f"{storage}\n{fix.removeprefix('keep it as it is: ')}") == []
