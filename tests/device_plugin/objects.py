import json

from tests.support import node

PLUGIN_IMAGE = "nvcr.io/nvidia/k8s-device-plugin:v0.17.4"


def daemon_set(image=PLUGIN_IMAGE, pod=None, name="by-hand", **container):
    spec = {"containers": [{"name": "main", "image": image, **container}], **(pod or {})}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": "kube-system"},
        "spec": {"template": {"spec": spec}},
    }


def runtime_class(name="nvidia", handler="nvidia"):
    return {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": handler}


def rancher_node(*arguments, distribution="k3s", **more):
    found = node(kubeletVersion=f"v1.34.2+{distribution}1", **more)
    found["metadata"]["annotations"] = {f"{distribution}.io/node-args": json.dumps(["server", *arguments])}
    return found
