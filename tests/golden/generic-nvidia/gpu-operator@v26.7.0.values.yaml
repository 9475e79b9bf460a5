driver:
  enabled: true
  version: 580.126.20
  manager:
    env:
    - name: NODE_LABEL_FOR_GPU_POD_EVICTION
      value: nvidia.com/dra-kubelet-plugin
toolkit:
  enabled: true
cdi:
  enabled: false
devicePlugin:
  enabled: true
  config:
    name: device-plugin-config-53b7dff93b
    default: whole.cards
mig:
  strategy: single
migManager:
  enabled: true
  config:
    name: mig-layouts-d087025ef8
dcgmExporter:
  enabled: true
  resources:
    requests:
      memory: 512Mi
    limits:
      memory: 1Gi
  serviceMonitor:
    enabled: false
  config:
    name: gpu-counters-4fe118c278
  env:
  - name: NVIDIA_RESOURCE_NAMES
    value: nvidia.com/gpu.shared
  - name: KUBERNETES_VIRTUAL_GPUS
    value: "true"
validator:
  plugin:
    env:
    - name: COMPONENT
      value: cuda
daemonsets:
  tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
node-feature-discovery:
  worker:
    tolerations:
    - key: node-role.kubernetes.io/control-plane
      operator: Exists
      effect: NoSchedule
    - key: nvidia.com/gpu
      operator: Exists
      effect: NoSchedule
