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
  enabled: false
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
