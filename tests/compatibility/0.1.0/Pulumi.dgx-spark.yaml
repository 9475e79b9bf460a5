# yaml-language-server: $schema=stack.schema.json
# One DGX Spark on k3s, shared four ways by time-slicing.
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
        sharing: {mode: time-slicing, replicas: 4}
    monitoring: {enabled: true}
    versions:
      gpu-operator: v26.7.0
      kube-prometheus-stack: 88.5.3
