apiVersion: v1
kind: Namespace
metadata:
  name: nvidia-device-plugin
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: Namespace
metadata:
  name: volcano-system
---
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: device-plugin-config-53b7dff93b
  namespace: nvidia-device-plugin
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  whole.cards: |
    version: v1
  notebooks: |
    version: v1
    sharing:
      timeSlicing:
        failRequestsGreaterThanOne: true
        renameByDefault: false
        resources:
        - name: nvidia.com/gpu
          replicas: 4
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: research
  labels:
    app.kubernetes.io/part-of: gpu-platform
spec:
  weight: 2
  parent: root
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: gpu-platform-volcano-scheduler
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
  annotations:
    arms.prometheus.io/discovery: "true"
spec:
  namespaceSelector:
    matchNames:
    - volcano-system
  selector:
    matchLabels:
      app: volcano-scheduler
  endpoints:
  - port: metrics
    interval: 30s
    scrapeTimeout: 10s
    relabelings:
    - action: replace
      targetLabel: job
      replacement: gpu-platform/volcano-scheduler
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: gpu-platform-volcano-controller
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
  annotations:
    arms.prometheus.io/discovery: "true"
spec:
  namespaceSelector:
    matchNames:
    - volcano-system
  selector:
    matchLabels:
      app: volcano-controller
  endpoints:
  - port: metrics
    interval: 30s
    scrapeTimeout: 10s
    relabelings:
    - action: replace
      targetLabel: job
      replacement: gpu-platform/volcano-controller
