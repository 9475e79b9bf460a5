labeller: {enabled: false}
dp:
  image: {repository: docker.io/rocm/k8s-device-plugin, tag: 1.31.0.9}
lbl:
  image: {repository: docker.io/rocm/k8s-device-plugin, tag: labeller-1.31.0.9}
tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
node_selector_enabled: false
node_selector: {feature.node.kubernetes.io/pci-0300_1002.present: "true", kubernetes.io/arch: amd64}
