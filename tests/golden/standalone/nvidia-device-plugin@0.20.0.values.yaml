migStrategy: single
config:
  name: device-plugin-config-53b7dff93b
  default: whole.cards
runtimeClassName: nvidia
nodeSelector:
  nvidia.com/gpu.present: "true"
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
          - whole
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
              - whole
    tolerations:
    - key: nvidia.com/gpu
      operator: Exists
      effect: NoSchedule
