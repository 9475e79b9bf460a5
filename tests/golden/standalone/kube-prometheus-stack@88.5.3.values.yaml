crds:
  upgradeJob:
    enabled: true
    image:
      busybox:
        tag: 1.37.0
prometheus:
  prometheusSpec:
    serviceMonitorSelectorNilUsesHelmValues: false
    podMonitorSelectorNilUsesHelmValues: false
    ruleSelectorNilUsesHelmValues: false
    retention: 15d
kube-state-metrics:
  metricLabelsAllowlist:
  - nodes=[gpu-platform/pool,gpu-platform/sharing]
prometheus-node-exporter:
  tolerations:
  - operator: Exists
  prometheus:
    monitor:
      relabelings:
      - action: replace
        sourceLabels:
        - __meta_kubernetes_pod_node_name
        targetLabel: node
kubeEtcd:
  enabled: false
kubeScheduler:
  enabled: false
kubeControllerManager:
  enabled: false
kubeProxy:
  enabled: false
