import pytest

from gpu_platform import load_stack
from gpu_platform.core.source import InputError
from tests.support import ROOT, SHIPPED_STACKS, findings, stack


def planned(**dashboard):
    return stack(volcano={"dashboard": {"enabled": True, **dashboard}})


def targets(blueprint):
    """Each port of each Service, with the container port that it reaches. None when no container declares it."""
    templates = [one.body["spec"]["template"] for one in blueprint.objects if one.kind in ("Deployment", "DaemonSet")]
    found = {}
    for service in blueprint.objects_of("Service"):
        selector = service.body["spec"]["selector"].items()
        pods = [template["spec"] for template in templates if selector <= template["metadata"]["labels"].items()]
        declared = [port for pod in pods for container in pod["containers"] for port in container.get("ports", ())]
        for port in service.body["spec"]["ports"]:
            reached = (one["containerPort"] for one in declared if port["targetPort"] in one.values())
            found[service.name, port["port"]] = next(reached, None)
    return found


def test_every_service_of_every_shipped_stack_targets_a_declared_port():
    found = {}
    for name in SHIPPED_STACKS:
        found |= targets(load_stack(ROOT / "stacks" / f"Pulumi.{name}.yaml").blueprint)
    assert ("volcano-dashboard", 80) in found
    assert [service for service, port in found.items() if port is None] == []


@pytest.mark.parametrize(("version", "port"), [("v0.1.0", 80), ("0.1.1", 8080), ("v0.2.0", 8080)])
def test_the_target_follows_the_image(version, port):
    assert targets(planned(version=version).blueprint) == {("volcano-dashboard", 80): port}
    assert findings(f"volcano: {{dashboard: {{enabled: true, version: {version}}}}}") == []


def test_it_only_reads_and_stays_inside_unless_asked():
    def verbs(plan):
        return {verb for rule in plan.access.role.body["rules"] for verb in rule["verbs"]}

    usual = planned().features.dashboard
    assert (verbs(usual), usual.service.body["spec"]["type"]) == ({"get", "list", "watch"}, "ClusterIP")
    assert {"create", "delete"} < verbs(planned(writable=True).features.dashboard)


@pytest.mark.parametrize(("writable", "severity"), [("false", "warning"), ("true", "error")])
def test_exposing_it_is_an_error_only_when_it_can_write(writable, severity):
    (found,) = findings(f"volcano: {{dashboard: {{enabled: true, serviceType: LoadBalancer, writable: {writable}}}}}")
    assert (found.rule, found.severity) == ("dashboard-exposed", severity)


@pytest.mark.parametrize(
    ("wrong", "says"), [({"version": "latest"}, "exact version"), ({"nodePort": 30080}, "NodePort")]
)
def test_bad_settings_are_refused(wrong, says):
    with pytest.raises(InputError, match=says):
        planned(**wrong)
