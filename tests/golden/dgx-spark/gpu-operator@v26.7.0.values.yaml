driver:
  enabled: false
toolkit:
  enabled: true
  env:
  - name: CONTAINERD_SOCKET
    value: /run/k3s/containerd/containerd.sock
  - name: CONTAINERD_CONFIG
    value: /var/lib/rancher/k3s/agent/etc/containerd/config.toml
cdi:
  enabled: true
devicePlugin:
  enabled: true
  config:
    name: device-plugin-config-c5592564f4
    default: whole.cards
mig:
  strategy: single
migManager:
  enabled: false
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
    name: gpu-counters-5c119242bb
  env:
  - name: NVIDIA_RESOURCE_NAMES
    value: nvidia.com/gpu.shared
  - name: KUBERNETES_VIRTUAL_GPUS
    value: "true"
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
