nvidiaDriverRoot: /
gpuResourcesEnabledOverride: true
resources:
  gpus:
    enabled: true
  computeDomains:
    enabled: false
kubeletPlugin:
  nodeSelector:
    nvidia.com/dra-kubelet-plugin: "true"
  tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
resourceApiVersion: resource.k8s.io/v1
