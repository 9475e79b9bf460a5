migStrategy: single
config:
  name: device-plugin-config-53b7dff93b
  default: whole.cards
nodeSelector:
  nvidia.com/gpu.present: "true"
  ack.node.gpu.schedule: disabled
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - key: gpu-platform/sharing
          operator: In
          values:
          - mig
          - mps
          - time-slicing
tolerations:
- key: CriticalAddonsOnly
  operator: Exists
- key: nvidia.com/gpu
  operator: Exists
  effect: NoSchedule
gfd:
  enabled: true
nfd:
  enabled: true
  worker:
    nodeSelector:
      nvidia.com/gpu.present: "true"
      ack.node.gpu.schedule: disabled
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions:
            - key: gpu-platform/sharing
              operator: In
              values:
              - mig
              - mps
              - time-slicing
    tolerations:
    - key: nvidia.com/gpu
      operator: Exists
      effect: NoSchedule
