import base64

import pytest

from gpu_platform.core.source import InputError
from gpu_platform_cli.running.helm import Install
from tests.live.clusters import install

SECRET = "hunter2-hunter2"


@pytest.mark.parametrize(
    "values",
    [
        {"grafana": {"adminPassword": SECRET}},
        {"driver": {"licensingConfig": {"clientToken": SECRET}}},
        {"driver": {"env": [{"name": "NGC_API_KEY", "value": SECRET}]}},
        {"driver": {"env": [{"name": "HTTPS_PROXY", "value": f"http://me:{SECRET}@proxy:3128"}]}},
        {"grafana": {"grafana.ini": {"auth.github": {"client_secret": SECRET}}}},
        {"receivers": [{"pagerduty_configs": [{"routing_key": SECRET}]}]},
        {"receivers": [{"slack_configs": [{"api_url": f"https://hooks.example.com/{SECRET}"}]}]},
        {"tls": {"key": f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}"}},
        {"args": [f"--token={SECRET}"]},
        {"config": f"user: me\npassword: {SECRET}\n"},
        {"credentials": {"registry": SECRET}},
        {"tokens": [SECRET]},
    ],
)
def test_secret_values_are_withheld(values):
    found = install("chart", values=values)
    assert SECRET not in repr((found, found.values, found.withheld, found.as_release()))
    assert len(found.withheld) == 1


def test_a_value_that_only_reaches_a_secret_is_withheld_whatever_its_name():
    secret = {"kind": "Secret", "data": {"file": base64.b64encode(f"a {SECRET} b-prod".encode()).decode()}}
    config_map = {"kind": "ConfigMap", "data": {"cluster": "b-prod"}}
    found = install("chart", values={"blob": SECRET, "cluster": "b-prod"}, manifest=[secret, config_map])
    assert (found.values, found.withheld) == ({"cluster": "b-prod"}, [("blob",)])


def test_references_to_secrets_are_kept():
    values = {
        "driver": {"imagePullSecrets": ["ngc"], "licensingConfig": {"secretName": "nls"}, "secretEnv": "driver-env"},
        "basic": {"image_pull_secret": "hub", "admission_secret_name": "tls"},
        "grafana": {"admin": {"existingSecret": "login", "passwordKey": "pw"}, "envFromSecret": "grafana-env"},
        "env": [{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}],
        "imagePullSecrets": [{"name": "ngc"}],
        "automountServiceAccountToken": False,
        "tolerations": [{"key": "nvidia.com/gpu"}],
        "empty": {},
    }
    assert install("chart", values=values).values == values


def test_marking_a_revision_failed_changes_nothing_else():
    before = install("volcano", values={"a": 1}, status="pending-upgrade", revision=4, manifest=[{"kind": "Queue"}])
    after = Install.of(before.marked_failed())
    assert (after.status, after.secret["metadata"]["labels"]["status"]) == ("failed", "failed")
    assert after.record | {"info": None} == before.record | {"info": None}


def test_a_damaged_record_is_named():
    with pytest.raises(InputError, match="Secret gpu/broken"):
        Install.of({"metadata": {"name": "broken", "namespace": "gpu"}, "data": {"release": "SDRzSQ=="}})
