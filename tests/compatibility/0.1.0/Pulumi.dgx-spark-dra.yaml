# yaml-language-server: $schema=stack.schema.json
# One DGX Spark on k3s, whose GPU is allocated through ResourceClaims.
config:
  gpu-platform:spec:
    profile: dgx-spark
    cluster:
      context: dgx-spark
      kubernetes: "1.34"
    pools:
      spark:
        gpu: GB10
        gpusPerNode: 1
        nodes: [spark-1]
        sharing: {mode: dra}
    versions:
      gpu-operator: v26.7.0
      dra-driver-nvidia-gpu: 0.4.0
