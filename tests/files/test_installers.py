import pytest

from gpu_platform_cli.readers.files import read_paths
from gpu_platform_cli.readers.version_ranges import newest_matching
from tests.files.samples import NODES, SLICED, SLICED_CAPACITY, application, check, helm_release, text_of, thing
from tests.support import blueprint, node

CONFIG_MAP = {"kind": "ConfigMap", "name": "values"}
GENERATOR = {
    "apiVersion": "kustomize.config.k8s.io/v1beta1",
    "kind": "Kustomization",
    "configMapGenerator": [{"name": "values", "files": ["values.yaml=prod.yaml"]}],
}
OCI = {"url": "oci://example.com/charts/gpu-operator", "ref": {"tag": "v26.7.0"}}
UNSLICED = {"devicePlugin": {"config": {"default": "missing"}}}


def kustomized(**chart):
    return {"helmCharts": [{"name": "gpu-operator", "version": "v26.7.0", **chart}]}


SLICED_BY = {
    "argo-object": {"app.yaml": application(valuesObject=SLICED, values="mig: ignored")},
    "argo-text": {"app.yaml": application(values=text_of(SLICED))},
    "argo-ref": {
        "apps/app.yaml": application({"ref": "git"}, valueFiles=["$git/prod/gpu-operator.values.yaml"]),
        "prod/gpu-operator.values.yaml": SLICED,
    },
    "flux-inline": {"app.yaml": helm_release(values=SLICED)},
    "flux-config-map": {
        "app.yaml": [
            helm_release(valuesFrom=[CONFIG_MAP]),
            thing("v1", "ConfigMap", "values", "flux", data={"values.yaml": text_of(SLICED)}),
        ]
    },
    "flux-generated": {
        "app.yaml": helm_release(valuesFrom=[CONFIG_MAP]),
        "kustomization.yaml": GENERATOR,
        "prod.yaml": SLICED,
    },
    "flux-oci": {
        "app.yaml": [
            helm_release(chart=None, chartRef={"kind": "OCIRepository", "name": "src"}, values=SLICED),
            thing("source.toolkit.fluxcd.io/v1", "OCIRepository", "src", "flux", spec=OCI),
        ]
    },
    "k3s": {
        "app.yaml": thing(
            "helm.cattle.io/v1",
            "HelmChart",
            "gpus",
            spec={"chart": "gpu-operator", "version": "v26.7.0", "valuesContent": text_of(SLICED)},
        )
    },
    "kustomize-inline-wins": {
        "kustomization.yaml": GENERATOR | kustomized(valuesFile="v.yaml", valuesInline=SLICED),
        "v.yaml": UNSLICED,
    },
    "kustomize-file-wins-and-no-kind": {
        "kustomization.yml": kustomized(valuesFile="v.yaml", valuesInline=UNSLICED, valuesMerge="merge"),
        "v.yaml": SLICED,
    },
    "kustomize-additional-file": {
        "kustomization.yaml": kustomized(valuesInline=UNSLICED, additionalValuesFiles=["gpu-operator-values.yaml"]),
        "gpu-operator-values.yaml": SLICED,
    },
    "helmfile": {
        "helmfile.yaml": {"releases": [{"chart": "nvidia/gpu-operator", "version": "v26.7.0", "values": ["v.yaml"]}]},
        "v.yaml": SLICED,
    },
    "parent-chart": {
        "gpu-operator/Chart.yaml": {"name": "gpus", "dependencies": [{"name": "gpu-operator", "version": "v26.7.0"}]},
        "gpu-operator/values.yaml": {"gpu-operator": SLICED},
    },
}


@pytest.mark.parametrize("files", SLICED_BY.values(), ids=SLICED_BY)
def test_the_same_values_give_the_same_capacity_through_any_installer(folder, files):
    folder(files | {"nodes.yaml": NODES})
    report = check(".")
    assert (report["capacity"], report["findings"]) == (SLICED_CAPACITY, [])


def test_parameters_are_typed_and_placed_as_by_helm_set():
    settings = {"toolkit.env[0].value": "true", "toolkit.env[1].name": "B", r"a.b\.c": "7", "d": "{x,1}", "e": "07"}
    parameters = [{"name": name, "value": value} for name, value in settings.items()]
    parameters.append({"name": "f", "value": "true", "forceString": True})
    app = application(valuesObject={"toolkit": {"env": [{"name": "A"}]}}, parameters=parameters)
    [release] = blueprint({"app.yaml": app}).releases
    assert (release.name, release.namespace) == ("gpus", "gpu")
    assert release.values == {
        "toolkit": {"env": [{"name": "A", "value": True}, {"name": "B"}]},
        "a": {"b.c": 7},
        "d": ["x", 1],
        "e": "07",
        "f": "true",
    }


def test_a_finding_inside_a_block_of_values_has_the_files_line(folder):
    text = """
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {name: gpus}
        spec:
          source:
            chart: gpu-operator
            targetRevision: v26.7.0
            helm:
              values: |
                gfd:
                  enabeld: true
    """
    folder({"app.yaml": text, "nodes.yaml": NODES})
    assert [(one["rule"], one["line"]) for one in check(".")["findings"]] == [("value-unknown-key", 11)]


def test_flux_names_a_release_after_its_target_and_resolves_a_range(folder):
    root = folder({"app.yaml": helm_release("25.3.x", targetNamespace="gpu")})
    [release] = read_paths([root]).releases
    assert (release.name, release.namespace, release.version) == ("gpu-gpus", "gpu", "v25.3.4")
    assert "chart-version-assumed" in check(".")["rules"]


def test_unread_values_soften_only_the_errors_that_they_could_mend(folder):
    def errors(**spec):
        release = helm_release("v25.3.4", values={"mig": "single"}, **spec)
        folder({"app.yaml": release, "nodes.yaml": node(kubeletVersion="v1.32.9+rke2r1")})
        report = check(".")
        return {one["rule"] for one in report["findings"] if one["severity"] == "error"}, set(report["rules"])

    certain, _ = errors()
    hedged, every = errors(valuesFrom=[{"kind": "Secret", "name": "values"}])
    assert hedged == {"value-wrong-type"} < certain
    assert certain | {"input-not-checked"} <= every


def test_values_that_are_filled_in_later_are_not_judged(folder):
    template = application(valuesObject={"mig": "{{ .mig }}"})
    generator = thing("argoproj.io/v1alpha1", "ApplicationSet", "gpus", spec={"template": template})
    for content in (generator, helm_release(values={"mig": "${MIG}"})):
        folder({"app.yaml": content, "nodes.yaml": NODES})
        assert check(".")["rules"] == ["input-not-checked"]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("*", "2.0.0"),
        ("1.x", "1.10.0"),
        ("1.2", "1.2.9"),
        ("~1.2.3", "1.2.9"),
        ("^1.2.3", "1.10.0"),
        ("^0.14.0", "0.14.5"),
        (">=1.2.0, <1.10.0", "1.2.9"),
        ("0.14 - 1.2.3", "1.2.3"),
        ("0.14.x || 0.15.x", "0.15.0"),
        (">3", None),
    ],
)
def test_version_ranges(constraint, expected):
    assert newest_matching(constraint, ["0.14.5", "0.15.0", "1.2.3", "1.2.9", "1.10.0", "2.0.0"]) == expected


def test_a_parent_charts_values_are_understood_when_given_alone(folder):
    folder(SLICED_BY["parent-chart"] | {"nodes.yaml": NODES})
    report = check("gpu-operator/values.yaml", "nodes.yaml")
    assert (report["capacity"], report["findings"]) == (SLICED_CAPACITY, [])
