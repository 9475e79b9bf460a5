image: {repository: nvcr.io/nvidia/k8s/dcgm-exporter}
arguments: [-f, /etc/dcgm-exporter/default-counters.csv]
priorityClassName: system-node-critical
tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
resources:
  limits: {cpu: 200m, memory: 512Mi}
  requests: {cpu: 100m, memory: 128Mi}
service: {enable: true, type: ClusterIP, port: 9400}
serviceMonitor:
  enabled: true
  interval: 15s
  scrapeTimeout: 10s
  honorLabels: false
  additionalLabels: {}
  relabelings: []
  metricRelabelings: []
extraEnv: []
extraConfigMapVolumes:
  - name: exporter-metrics-volume
    configMap: {name: exporter-metrics-config-map, items: [{key: metrics, path: default-counters.csv}]}
extraVolumeMounts:
  - {name: exporter-metrics-volume, mountPath: /etc/dcgm-exporter/default-counters.csv, subPath: default-counters.csv}
