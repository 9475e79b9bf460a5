config: {name: "", map: {}, default: "", fallbackStrategies: [named, single]}
allowDefaultNamespace: false
image: {repository: nvcr.io/nvidia/k8s-device-plugin, tag: ""}
priorityClassName: system-node-critical
updateStrategy: {type: RollingUpdate}
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: feature.node.kubernetes.io/pci-10de.present, operator: In, values: ["true"]}]
        - matchExpressions: [{key: nvidia.com/gpu.present, operator: In, values: ["true"]}]
devicePlugin: {enabled: true}
gfd: {enabled: false}
nfd:
  image: {repository: registry.k8s.io/nfd/node-feature-discovery, tag: v0.19.0}
  postDeleteCleanup: true
  worker:
    tolerations: [{key: nvidia.com/gpu, operator: Equal, value: present, effect: NoSchedule}]
