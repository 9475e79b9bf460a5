nvidiaDriverRoot: /
gpuResourcesEnabledOverride: false
allowDefaultNamespace: false
resourceApiVersion: ""
image: {repository: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu, tag: ""}
resources:
  gpus: {enabled: true}
  computeDomains: {enabled: true}
featureGates: {}
controller:
  priorityClassName: system-node-critical
  tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
kubeletPlugin:
  priorityClassName: system-node-critical
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 100%}}
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: feature.node.kubernetes.io/pci-10de.present, operator: In, values: ["true"]}]
          - matchExpressions: [{key: nvidia.com/gpu.present, operator: In, values: ["true"]}]
