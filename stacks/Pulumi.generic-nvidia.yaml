# yaml-language-server: $schema=stack.schema.json
# A data-centre cluster on which the operator installs the driver, with a pool for each way of sharing.
config:
  gpu-platform:spec:
    profile: generic-nvidia
    cluster:
      context: prod
      kubernetes: "1.34"
      distribution: kubeadm
    driver:
      owner: operator
      version: "580.126.20"
    pools:
      training:
        gpu: H100-80GB
        gpusPerNode: 8
        nodes: [h100-1, h100-2]
      notebooks:
        gpu: A10
        gpusPerNode: 4
        count: 3
        selector: {pool: notebooks}
        sharing: {mode: time-slicing, replicas: 4}
      small:
        gpu: A100-80GB
        gpusPerNode: 4
        nodes: [a100-1]
        sharing: {mode: mig, profiles: {1g.10gb: 7}}
      inference:
        gpu: A100-80GB
        gpusPerNode: 8
        nodes: [a100-2]
        sharing: {mode: vgpu}
    volcano:
      enabled: true
      queues:
        research:
          weight: 2
          capability: {nvidia.com/gpu: 16, volcano.sh/vgpu-memory: 160Gi}
        production:
          weight: 3
      dashboard: {enabled: true}
    versions:
      gpu-operator: v26.7.0
      volcano: 1.15.1
