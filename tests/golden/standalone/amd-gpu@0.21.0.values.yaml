labeller:
  enabled: true
node_selector_enabled: true
node_selector:
  gpu-platform/vendor: amd
  feature.node.kubernetes.io/pci-0300_1002.present: "true"
tolerations:
- key: CriticalAddonsOnly
  operator: Exists
- key: nvidia.com/gpu
  operator: Exists
  effect: NoSchedule
