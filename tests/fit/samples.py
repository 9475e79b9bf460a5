"""Small workloads, and a Blueprint that holds them beside a stack or other files."""

from gpu_platform.review.fit.verdicts import fits
from gpu_platform.review.verdict import judge
from tests.support import blueprint, stack_text

GPU = "nvidia.com/gpu"
ONE_CARD = {"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com"}}


def container(limits, image="app", **more):
    return {"name": "main", "image": image, "resources": {"limits": limits}} | more


def manifest(api_kind, name="x", namespace="default", **spec):
    api, _, kind = api_kind.rpartition("/")
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def pod(limits=None, name="x", namespace="default", **spec):
    return manifest("v1/Pod", name, namespace, **{"containers": [container(limits or {GPU: 1})]} | spec)


def deployment(replicas, of):
    return manifest("apps/v1/Deployment", replicas=replicas, template={"spec": of["spec"]})


def volcano_job(*tasks, **spec):
    """Each task is its replicas and its GPUs per pod."""
    written = [
        {
            "name": f"t{number}",
            "replicas": replicas,
            "template": {"spec": pod({GPU: gpus} if gpus else {"cpu": 1})["spec"]},
        }
        for number, (replicas, gpus) in enumerate(tasks)
    ]
    return manifest("batch.volcano.sh/v1alpha1/Job", tasks=written, **spec)


def template(request=ONE_CARD, version="v1", name="card", **devices):
    return manifest(
        f"resource.k8s.io/{version}/ResourceClaimTemplate", name, spec={"devices": {"requests": [request], **devices}}
    )


def card_with(**fields):
    return template({"name": "gpu", "exactly": ONE_CARD["exactly"] | fields})


def configured(sharing):
    parameters = {"apiVersion": "resource.nvidia.com/v1beta1", "kind": "GpuConfig", "sharing": sharing}
    return template(config=[{"opaque": {"driver": "gpu.nvidia.com", "parameters": parameters}}])


def claimant(template_name="card", **more):
    return pod(
        containers=[{"name": "main", "image": "app", "resources": {"claims": [{"name": "gpu"}]}}],
        resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": template_name}],
        **more,
    )


def beside(spec, *objects):
    """Files: a stack, and manifests."""
    return {"Pulumi.test.yaml": stack_text(spec), "work.yaml": list(objects)}


def fit_of(files):
    return fits(judge(blueprint(files)).forecast)[-1]
