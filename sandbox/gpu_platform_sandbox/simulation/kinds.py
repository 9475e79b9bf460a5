"""The kinds of object that the simulation reads or writes."""

from gpu_platform_sandbox.data import DOMAIN
from gpu_platform_sandbox.simulation.api import Kind

NODE = Kind("v1", "Node", "nodes")
POD = Kind("v1", "Pod", "pods")
NAMESPACE = Kind("v1", "Namespace", "namespaces")
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
SERVICE = Kind("v1", "Service", "services")
VOLUME = Kind("v1", "PersistentVolume", "persistentvolumes")
VOLUME_CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
STORAGE_CLASS = Kind("storage.k8s.io/v1", "StorageClass", "storageclasses")
DAEMON_SET = Kind("apps/v1", "DaemonSet", "daemonsets")
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
RUNTIME_CLASS = Kind("node.k8s.io/v1", "RuntimeClass", "runtimeclasses")
RESOURCE_SLICE = Kind("resource.k8s.io/v1", "ResourceSlice", "resourceslices")
RESOURCE_CLAIM = Kind("resource.k8s.io/v1", "ResourceClaim", "resourceclaims")
CRD = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
WEBHOOKS = tuple(
    Kind("admissionregistration.k8s.io/v1", f"{verb}WebhookConfiguration", f"{verb.lower()}webhookconfigurations")
    for verb in ("Mutating", "Validating")
)

STAND_IN = Kind(f"{DOMAIN}/v1", "StandIn", "standins")
CLUSTER_POLICY = Kind("nvidia.com/v1", "ClusterPolicy", "clusterpolicies")
QUEUE = Kind("scheduling.volcano.sh/v1beta1", "Queue", "queues")
SERVICE_MONITOR = Kind("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors")
POD_MONITOR = Kind("monitoring.coreos.com/v1", "PodMonitor", "podmonitors")
PROMETHEUS_RULE = Kind("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules")
MONITORS = (SERVICE_MONITOR, POD_MONITOR, PROMETHEUS_RULE)

CUSTOM = (CLUSTER_POLICY, QUEUE, *MONITORS)
WATCHED = (
    *(NODE, POD, CONFIG_MAP, SERVICE, VOLUME, VOLUME_CLAIM, STORAGE_CLASS, DAEMON_SET, RUNTIME_CLASS),
    *(RESOURCE_SLICE, RESOURCE_CLAIM, CRD, *WEBHOOKS, *CUSTOM),
)
