# yaml-language-server: $schema=stack.schema.json
# Alibaba Cloud's ACK, which supplies driver, runtime, exporter and Prometheus. Only what it lacks is installed.
config:
  gpu-platform:spec:
    profile: ack
    cluster:
      context: ack
      kubernetes: "1.34"
    driver:
      version: "535.161.07"
    ack:
      region: ap-southeast-1
      # With the cluster's id, the ARMS add-on and the alert rules are declared too. See docs/ack.md.
      # clusterId: c0123456789abcdef0123456789abcdef
    pools:
      training:  # whole cards, from ACK's own plugin
        gpu: V100-32GB
        gpusPerNode: 8
        nodes: [ack-v100-1]
      inference:  # ACK's cGPU, counted in GiB of aliyun.com/gpu-mem
        gpu: A10
        gpusPerNode: 2
        count: 2
        selector: {pool: inference}
        sharing: {mode: cgpu}
      notebooks:  # taken out of ACK's plugin, and sliced by NVIDIA's
        gpu: T4
        gpusPerNode: 1
        nodes: [ack-t4-1, ack-t4-2]
        sharing: {mode: time-slicing, replicas: 4}
    volcano:
      enabled: true
      queues:
        research: {weight: 2}
    monitoring:
      enabled: true
    versions:
      nvidia-device-plugin: "0.20.0"
      volcano: "1.15.1"
