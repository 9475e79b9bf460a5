apiVersion: v1
kind: Namespace
metadata:
  name: gpu-operator
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: device-plugin-config-c5592564f4
  namespace: gpu-operator
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  whole.cards: |
    version: v1
  spark: |
    version: v1
    sharing:
      timeSlicing:
        failRequestsGreaterThanOne: true
        renameByDefault: false
        resources:
        - name: nvidia.com/gpu
          replicas: 4
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpu-cluster-dashboard
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    grafana_dashboard: "1"
data:
  gpu-cluster.json: |
    {"uid": "gpu-cluster", "title": "GPUs / Cluster", "tags": ["gpu-platform"], "schemaVersion": 39, "editable": false, "graphTooltip": 1, "refresh": "1m", "time": {"from": "now-6h", "to": "now"}, "links": [{"type": "dashboards", "tags": ["gpu-platform"], "keepTime": true}], "templating": {"list": [{"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"}]}, "panels": [
    {"id": 1, "type": "row", "title": "Overview", "gridPos": {"x": 0, "y": 0, "w": 24, "h": 1}},
    {"id": 2, "type": "stat", "title": "GPU nodes", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 1, "w": 6, "h": 4}},
    {"id": 3, "type": "stat", "title": "GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 6, "y": 1, "w": 6, "h": 4}},
    {"id": 4, "type": "stat", "title": "Allocated GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(count(group by (node, UUID, gpu) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}))) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 6, "h": 4}},
    {"id": 5, "type": "stat", "title": "Mean utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg(avg by (node, UUID, gpu) (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 18, "y": 1, "w": 6, "h": 4}},
    {"id": 6, "type": "stat", "title": "GPU memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum((max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 5, "w": 8, "h": 4}},
    {"id": 7, "type": "stat", "title": "Allocated memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(sum((max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))) and on (node) group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"})) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 8, "y": 5, "w": 8, "h": 4}},
    {"id": 8, "type": "stat", "title": "Used memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum(((max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))) - (max by (node) (node_memory_MemAvailable_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"})))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 16, "y": 5, "w": 8, "h": 4}},
    {"id": 9, "type": "table", "title": "Nodes", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "GPUs", "instant": true, "format": "table"}, {"refId": "B", "expr": "(count by (node) (group by (node, UUID, gpu) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}))) or 0 * count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "Allocated", "instant": true, "format": "table"}, {"refId": "C", "expr": "avg by (node) (avg by (node, UUID, gpu) (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "Utilisation %", "instant": true, "format": "table"}, {"refId": "D", "expr": "100 * ((max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))) - (max by (node) (node_memory_MemAvailable_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"})))) / (max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"})))", "legendFormat": "Memory used %", "instant": true, "format": "table"}, {"refId": "E", "expr": "max by (node) (max by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Hottest C", "instant": true, "format": "table"}, {"refId": "F", "expr": "sum by (node) (max by (node, UUID, gpu) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Power W", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value #A": "GPUs", "Value #B": "Allocated", "Value #C": "Utilisation %", "Value #D": "Memory used %", "Value #E": "Hottest C", "Value #F": "Power W"}}}], "gridPos": {"x": 0, "y": 9, "w": 24, "h": 8}},
    {"id": 10, "type": "timeseries", "title": "Utilisation by node", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg by (node) (avg by (node, UUID, gpu) (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{node}}"}], "gridPos": {"x": 0, "y": 17, "w": 12, "h": 8}},
    {"id": 11, "type": "timeseries", "title": "Used memory by node", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "((max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))) - (max by (node) (node_memory_MemAvailable_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))))", "legendFormat": "{{node}}"}], "gridPos": {"x": 12, "y": 17, "w": 12, "h": 8}},
    {"id": 12, "type": "timeseries", "title": "Last XID", "description": "The code stays. 0 is none.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node) ((max by (node, UUID, gpu) (DCGM_FI_DEV_XID_ERRORS{job=\"gpu-platform/dcgm-exporter\"}) or 0 * group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{node}}"}], "gridPos": {"x": 0, "y": 25, "w": 12, "h": 8}},
    {"id": 13, "type": "timeseries", "title": "Advertised and in use", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (resource) (max by (node, resource) (kube_node_status_allocatable{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"}))", "legendFormat": "{{resource}} advertised"}, {"refId": "B", "expr": "(sum by (resource) (max by (namespace, pod, container, resource) (kube_pod_container_resource_limits{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"}) and on (namespace, pod) kube_pod_status_phase{phase=\"Running\"} == 1) or 0 * sum by (resource) (max by (node, resource) (kube_node_status_allocatable{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"})))", "legendFormat": "{{resource}} in use"}], "gridPos": {"x": 12, "y": 25, "w": 12, "h": 8}}
    ]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpu-node-dashboard
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    grafana_dashboard: "1"
data:
  gpu-node.json: |
    {"uid": "gpu-node", "title": "GPUs / Node", "tags": ["gpu-platform"], "schemaVersion": 39, "editable": false, "graphTooltip": 1, "refresh": "1m", "time": {"from": "now-6h", "to": "now"}, "links": [{"type": "dashboards", "tags": ["gpu-platform"], "keepTime": true}], "templating": {"list": [{"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"}, {"name": "node", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "query": "label_values(DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}, node)", "refresh": 2, "sort": 1, "multi": false}]}, "panels": [
    {"id": 1, "type": "row", "title": "Overview", "gridPos": {"x": 0, "y": 0, "w": 24, "h": 1}},
    {"id": 2, "type": "stat", "title": "GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 1, "w": 6, "h": 4}},
    {"id": 3, "type": "stat", "title": "Allocated GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(count(group by (node, UUID, gpu) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}))) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 6, "y": 1, "w": 6, "h": 4}},
    {"id": 4, "type": "stat", "title": "Last XID", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node, UUID, gpu) (DCGM_FI_DEV_XID_ERRORS{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 0 * group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "GPU {{gpu}}", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 6, "h": 4}},
    {"id": 5, "type": "stat", "title": "Used memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "((max by (node) (node_memory_MemTotal_bytes{node=~\"$node\"}) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\", node=~\"$node\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", modelName=~\".*GB10.*\"}))) - (max by (node) (node_memory_MemAvailable_bytes{node=~\"$node\"}) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\", node=~\"$node\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", modelName=~\".*GB10.*\"}))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 18, "y": 1, "w": 6, "h": 4}},
    {"id": 6, "type": "table", "title": "Driver", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (DCGM_FI_DRIVER_VERSION) (group by (node, UUID, gpu, DCGM_FI_DRIVER_VERSION) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "Present", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value": "Present"}}}], "gridPos": {"x": 0, "y": 5, "w": 24, "h": 8}},
    {"id": 7, "type": "table", "title": "Pool and sharing mode", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, label_gpu_platform_pool, label_gpu_platform_sharing) (kube_node_labels{node=~\"$node\"})", "legendFormat": "Present", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value": "Present"}}}], "gridPos": {"x": 0, "y": 13, "w": 24, "h": 8}},
    {"id": 8, "type": "row", "title": "Utilisation", "gridPos": {"x": 0, "y": 21, "w": 24, "h": 1}},
    {"id": 9, "type": "timeseries", "title": "GPU utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 22, "w": 24, "h": 8}},
    {"id": 10, "type": "row", "title": "Memory", "gridPos": {"x": 0, "y": 30, "w": 24, "h": 1}},
    {"id": 11, "type": "timeseries", "title": "Unified memory", "description": "The GPU and the host share it.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node) (node_memory_MemAvailable_bytes{node=~\"$node\"}) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\", node=~\"$node\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", modelName=~\".*GB10.*\"})))", "legendFormat": "available"}, {"refId": "B", "expr": "(max by (node) (node_memory_MemTotal_bytes{node=~\"$node\"}) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\", node=~\"$node\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", modelName=~\".*GB10.*\"})))", "legendFormat": "total"}], "gridPos": {"x": 0, "y": 31, "w": 24, "h": 8}},
    {"id": 12, "type": "row", "title": "Workloads", "gridPos": {"x": 0, "y": 39, "w": 24, "h": 1}},
    {"id": 13, "type": "timeseries", "title": "Utilisation by pod", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "{{namespace}}/{{pod}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 40, "w": 12, "h": 8}},
    {"id": 14, "type": "timeseries", "title": "Use without a request", "description": "Work on a GPU that no pod was given.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) unless on (UUID, GPU_I_ID) group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}) or 0 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 12, "y": 40, "w": 12, "h": 8}},
    {"id": 15, "type": "row", "title": "Heat, power and clocks", "gridPos": {"x": 0, "y": 48, "w": 24, "h": 1}},
    {"id": 16, "type": "timeseries", "title": "Temperature", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "celsius"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} core"}], "gridPos": {"x": 0, "y": 49, "w": 12, "h": 8}},
    {"id": 17, "type": "timeseries", "title": "Power", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "watt"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}}"}], "gridPos": {"x": 12, "y": 49, "w": 12, "h": 8}},
    {"id": 18, "type": "timeseries", "title": "Energy since the driver was loaded", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "kwatth"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) / 3.6e9", "legendFormat": "GPU {{gpu}}"}], "gridPos": {"x": 0, "y": 57, "w": 12, "h": 8}},
    {"id": 19, "type": "timeseries", "title": "Clocks", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "hertz"}, "overrides": []}, "targets": [{"refId": "A", "expr": "1e6 * max by (node, UUID, gpu) (DCGM_FI_DEV_SM_CLOCK{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} core"}], "gridPos": {"x": 12, "y": 57, "w": 12, "h": 8}},
    {"id": 20, "type": "timeseries", "title": "Throttle reasons", "description": "1 when the card was slowed down in the last 5m.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (increase(DCGM_FI_DEV_THERMAL_VIOLATION{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}[5m])) > bool 0", "legendFormat": "GPU {{gpu}} heat"}], "gridPos": {"x": 0, "y": 65, "w": 24, "h": 8}}
    ]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpu-workload-dashboard
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    grafana_dashboard: "1"
data:
  gpu-workload.json: |
    {"uid": "gpu-workload", "title": "GPUs / Workloads", "tags": ["gpu-platform"], "schemaVersion": 39, "editable": false, "graphTooltip": 1, "refresh": "1m", "time": {"from": "now-6h", "to": "now"}, "links": [{"type": "dashboards", "tags": ["gpu-platform"], "keepTime": true}], "templating": {"list": [{"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"}, {"name": "namespace", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "query": "label_values({__name__=~\"DCGM_FI_DEV_GPU_TEMP\", job=~\"gpu-platform/.*\"}, namespace)", "refresh": 2, "sort": 1, "multi": true, "includeAll": true, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}, {"name": "pod", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "query": "label_values({__name__=~\"DCGM_FI_DEV_GPU_TEMP\", job=~\"gpu-platform/.*\", namespace=~\"$namespace\"}, pod)", "refresh": 2, "sort": 1, "multi": true, "includeAll": true, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}]}, "panels": [
    {"id": 1, "type": "row", "title": "Overview", "gridPos": {"x": 0, "y": 0, "w": 24, "h": 1}},
    {"id": 2, "type": "stat", "title": "Pods with a GPU", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (namespace, pod) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 1, "w": 12, "h": 4}},
    {"id": 3, "type": "stat", "title": "GPUs in use", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (UUID) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 12, "h": 4}},
    {"id": 4, "type": "timeseries", "title": "GPUs by namespace", "description": "A card is split evenly among its MIG instances, and each among the pods that hold it.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (namespace) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) / on (node, UUID, gpu, GPU_I_ID) group_left () count by (node, UUID, gpu, GPU_I_ID) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"})) / on (UUID) group_left () count by (UUID) (group by (UUID, GPU_I_ID) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{namespace}}"}], "gridPos": {"x": 0, "y": 5, "w": 12, "h": 8}},
    {"id": 5, "type": "timeseries", "title": "Utilisation by namespace", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg by (namespace) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{namespace}}"}], "gridPos": {"x": 12, "y": 5, "w": 12, "h": 8}},
    {"id": 6, "type": "table", "title": "Pods", "description": "A card is split evenly among its MIG instances, and each among the pods that hold it.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) / on (node, UUID, gpu, GPU_I_ID) group_left () count by (node, UUID, gpu, GPU_I_ID) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"})) / on (UUID) group_left () count by (UUID) (group by (UUID, GPU_I_ID) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Share of a card", "instant": true, "format": "table"}, {"refId": "B", "expr": "group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Utilisation %", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value #A": "Share of a card", "Value #B": "Utilisation %"}}}], "gridPos": {"x": 0, "y": 13, "w": 24, "h": 8}},
    {"id": 7, "type": "row", "title": "Pods", "gridPos": {"x": 0, "y": 21, "w": 24, "h": 1}},
    {"id": 8, "type": "timeseries", "title": "GPU utilisation", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "{{namespace}}/{{pod}} {{node}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 22, "w": 12, "h": 8}},
    {"id": 9, "type": "timeseries", "title": "Unified memory left", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node) (node_memory_MemAvailable_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~\"spark\"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", modelName=~\".*GB10.*\"}))) and on (node) group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"})", "legendFormat": "{{node}}"}], "gridPos": {"x": 12, "y": 22, "w": 12, "h": 8}},
    {"id": 10, "type": "timeseries", "title": "Power", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "watt"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "{{namespace}}/{{pod}} {{node}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 30, "w": 24, "h": 8}}
    ]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpu-counters-5c119242bb
  namespace: gpu-operator
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  dcgm-metrics.csv: |
    DCGM_EXP_XID_ERRORS_COUNT, gauge, XID errors of the last five minutes by code.
    DCGM_FI_DEV_GPU_TEMP, gauge, Core temperature in Celsius.
    DCGM_FI_DEV_GPU_UTIL, gauge, Busy time in percent.
    DCGM_FI_DEV_POWER_USAGE, gauge, Power draw in watts.
    DCGM_FI_DEV_SM_CLOCK, gauge, Core clock in MHz.
    DCGM_FI_DEV_THERMAL_VIOLATION, counter, Time slowed down by heat.
    DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION, counter, Millijoules since the driver was loaded.
    DCGM_FI_DEV_XID_ERRORS, gauge, Code of the last XID error.
    DCGM_FI_DRIVER_VERSION, label, Driver version.
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: gpu-platform-dcgm-exporter
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    release: kube-prometheus-stack
spec:
  namespaceSelector:
    matchNames:
    - gpu-operator
  selector:
    matchLabels:
      app: nvidia-dcgm-exporter
  endpoints:
  - port: gpu-metrics
    interval: 30s
    scrapeTimeout: 10s
    relabelings:
    - action: replace
      targetLabel: job
      replacement: gpu-platform/dcgm-exporter
    - action: replace
      sourceLabels:
      - __meta_kubernetes_pod_node_name
      targetLabel: node
    metricRelabelings:
    - action: replace
      sourceLabels:
      - exported_namespace
      targetLabel: namespace
    - action: replace
      sourceLabels:
      - exported_pod
      targetLabel: pod
    - action: replace
      sourceLabels:
      - exported_container
      targetLabel: container
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: gpu-platform-alerts
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    release: kube-prometheus-stack
spec:
  groups:
  - name: gpu-platform
    rules:
    - alert: GpuXidHardware
      expr: max by (node, UUID, gpu, xid) (DCGM_EXP_XID_ERRORS_COUNT{job="gpu-platform/dcgm-exporter", xid=~"48|64|74|79|95|119|120|140|143"}) > 0
      labels:
        severity: critical
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} reported XID {{ $labels.xid }}, a hardware fault.
        runbook_url: docs/runbooks.md#gpuxidhardware
    - alert: GpuXidDegrading
      expr: max by (node, UUID, gpu, xid) (DCGM_EXP_XID_ERRORS_COUNT{job="gpu-platform/dcgm-exporter", xid!~"|0|48|64|74|79|95|119|120|140|143|13|31|43|45|68|109"}) > 0
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} reported XID {{ $labels.xid }}.
        runbook_url: docs/runbooks.md#gpuxiddegrading
    - alert: GpuXidApplication
      expr: max by (node, UUID, gpu, xid) (DCGM_EXP_XID_ERRORS_COUNT{job="gpu-platform/dcgm-exporter", xid=~"13|31|43|45|68|109"}) > 0
      labels:
        severity: info
      annotations:
        summary: A program on GPU {{ $labels.gpu }} of {{ $labels.node }} caused XID {{ $labels.xid }}.
        runbook_url: docs/runbooks.md#gpuxidapplication
    - alert: GpuHot
      expr: max by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter"}) > 85
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is too hot.
        runbook_url: docs/runbooks.md#gpuhot
    - alert: GpuThrottled
      expr: max by (node, UUID, gpu) (increase(DCGM_FI_DEV_THERMAL_VIOLATION{job="gpu-platform/dcgm-exporter"}[5m])) > 0
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is slowed down by heat.
        runbook_url: docs/runbooks.md#gputhrottled
    - alert: GpuExporterDown
      expr: max by (node) (up{job="gpu-platform/dcgm-exporter"}) == 0
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: The GPU exporter of {{ $labels.node }} does not answer.
        runbook_url: docs/runbooks.md#gpuexporterdown
    - alert: GpuExporterMissing
      expr: (max by (node) (kube_node_labels{label_gpu_platform_pool=~"spark"}) unless on (node) up{job="gpu-platform/dcgm-exporter"} or absent(up{job="gpu-platform/dcgm-exporter"}))
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: No GPU metrics come from {{ or $labels.node "any node" }}.
        runbook_url: docs/runbooks.md#gpuexportermissing
    - alert: GpuLost
      expr: 1 * max by (node) (kube_node_labels{label_gpu_platform_pool=~"spark"}) - (count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter"})) or 0 * (max by (node) (up{job="gpu-platform/dcgm-exporter"}) == 1)) > 0
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: '{{ $labels.node }} shows fewer GPUs than it should have.'
        runbook_url: docs/runbooks.md#gpulost
    - alert: GpuIdleButAllocated
      expr: group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter", pod!=""}) and on (UUID, GPU_I_ID) max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job="gpu-platform/dcgm-exporter"}) < 5
      for: 60m
      labels:
        severity: info
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is allocated and idle.
        runbook_url: docs/runbooks.md#gpuidlebutallocated
    - alert: GpuUnifiedMemoryLow
      expr: 100 * (max by (node) (node_memory_MemAvailable_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~"spark"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter", modelName=~".*GB10.*"}))) / (max by (node) (node_memory_MemTotal_bytes) and on (node) (max by (node) (kube_node_labels{label_gpu_platform_pool=~"spark"}) or group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter", modelName=~".*GB10.*"}))) < 10
      for: 1m
      labels:
        severity: critical
      annotations:
        summary: '{{ $labels.node }} is running out of the memory that its GPU and host share.'
        runbook_url: docs/runbooks.md#gpuunifiedmemorylow
    - alert: GpuNodeDiskLow
      expr: (min by (node) (100 * node_filesystem_avail_bytes{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"} / node_filesystem_size_bytes{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"}) < 20 or min by (node) (100 * node_filesystem_files_free{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"} / node_filesystem_files{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"}) < 20 or max by (node) (kube_node_status_condition{condition="DiskPressure", status="true"}) == 1) and on (node) max by (node) (kube_node_labels{label_gpu_platform_pool=~"spark"})
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: '{{ $labels.node }} is close to evicting pods for lack of disk.'
        runbook_url: docs/runbooks.md#gpunodedisklow
