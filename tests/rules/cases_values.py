from tests.support import Case


def pod(value):
    container = {"name": "main", "image": "app", "env": [{"name": "DEBUG", "value": value}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "app"}, "spec": {"containers": [container]}}


CASES = [
    Case(
        "value-unknown-key",
        "values: {gpu-operator: {gfd: {enabeld: true}}}",
        "values: {gpu-operator: {gfd: {enabled: true}}}",
        "did you mean gfd.enabled?",
    ),
    Case(
        "value-wrong-type",
        {"gpu-operator.values.yaml": "mig: single"},
        {"gpu-operator.values.yaml": "mig: {strategy: single}"},
        "mig.strategy",
    ),
    Case("env-value-not-string", {"pod.yaml": pod(True)}, {"pod.yaml": pod("true")}, "DEBUG"),
]
