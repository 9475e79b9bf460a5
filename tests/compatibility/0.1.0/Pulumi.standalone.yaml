# yaml-language-server: $schema=stack.schema.json
# A small k3s cluster with no GPU Operator. `gpu-platform render` writes the files that prepare its hosts.
config:
  gpu-platform:spec:
    profile: generic-nvidia
    cluster:
      context: lab
      kubernetes: "1.34"
      distribution: k3s
    operator:
      enabled: false
    driver:
      version: "580.126.20"
    pools:
      training:
        gpu: L40S
        gpusPerNode: 4
        nodes: [l40s-1]
      notebooks:
        gpu: L4
        gpusPerNode: 2
        nodes: [l4-1, l4-2]
        sharing: {mode: time-slicing, replicas: 4}
      rocm:
        gpu: MI210
        gpusPerNode: 2
        nodes: [mi210-1]
    monitoring:
      enabled: true
    versions:
      nvidia-device-plugin: "0.20.0"
      amd-gpu: "0.21.0"
      dcgm-exporter: "4.8.2"
      kube-prometheus-stack: "88.5.3"
