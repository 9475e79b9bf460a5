global: {imageRegistry: "", imagePullSecrets: []}
crds:
  upgradeJob: {enabled: false}
prometheusOperator:
  admissionWebhooks: {enabled: true}
prometheus:
  enabled: true
  service: {type: ClusterIP, nodePort: 30090}
  prometheusSpec:
    retention: 10d
    serviceMonitorSelectorNilUsesHelmValues: true
    podMonitorSelectorNilUsesHelmValues: true
    ruleSelectorNilUsesHelmValues: true
    probeSelectorNilUsesHelmValues: true
    scrapeConfigSelectorNilUsesHelmValues: true
alertmanager:
  enabled: true
  service: {type: ClusterIP, nodePort: 30903}
grafana:
  enabled: true
  service: {type: ClusterIP}
nodeExporter: {enabled: true}
kubeStateMetrics: {enabled: true}
prometheus-node-exporter:
  tolerations: [{effect: NoSchedule, operator: Exists}]
  prometheus:
    monitor: {enabled: true, jobLabel: jobLabel}
kube-state-metrics:
  prometheus:
    monitor: {enabled: true, jobLabel: app.kubernetes.io/name, honorLabels: true}
