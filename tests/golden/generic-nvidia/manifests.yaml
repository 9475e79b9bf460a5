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
  name: volcano-system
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
  name: device-plugin-config-53b7dff93b
  namespace: gpu-operator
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
apiVersion: v1
kind: ConfigMap
metadata:
  name: mig-layouts-d087025ef8
  namespace: gpu-operator
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  config.yaml: |
    version: v1
    mig-configs:
      all-disabled:
      - devices: all
        mig-enabled: false
      pool-small:
      - devices: all
        mig-enabled: true
        mig-devices:
          1g.10gb: 7
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: volcano-vgpu-device-config
  namespace: kube-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  device-config.yaml: |
    nvidia:
      resourceCountName: volcano.sh/vgpu-number
      resourceMemoryName: volcano.sh/vgpu-memory
      resourceMemoryPercentageName: volcano.sh/vgpu-memory-percentage
      resourceCoreName: volcano.sh/vgpu-cores
      defaultGPUNum: 1
      deviceSplitCount: 10
      deviceMemoryScaling: 1
      deviceCoreScaling: 1
      gpuMemoryFactor: 11
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: volcano-vgpu-node-config
  namespace: kube-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  config.json: '{"nodeconfig": []}'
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
    {"id": 4, "type": "stat", "title": "Allocated GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(count(group by (node, UUID, gpu) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 6, "h": 4}},
    {"id": 5, "type": "stat", "title": "Mean utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg(avg by (node, UUID, gpu) ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 18, "y": 1, "w": 6, "h": 4}},
    {"id": 6, "type": "stat", "title": "GPU memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum(sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"}) + 1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_FREE{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 5, "w": 6, "h": 4}},
    {"id": 7, "type": "stat", "title": "Allocated memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(sum((1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"}) + 1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_FREE{job=\"gpu-platform/dcgm-exporter\"})) and on (UUID, GPU_I_ID) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 6, "y": 5, "w": 6, "h": 4}},
    {"id": 8, "type": "stat", "title": "Used memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum(sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 5, "w": 6, "h": 4}},
    {"id": 9, "type": "stat", "title": "Mean memory-copy utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg(max by (node, UUID, gpu) (DCGM_FI_DEV_MEM_COPY_UTIL{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 18, "y": 5, "w": 6, "h": 4}},
    {"id": 10, "type": "table", "title": "Nodes", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "GPUs", "instant": true, "format": "table"}, {"refId": "B", "expr": "(count by (node) (group by (node, UUID, gpu) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))) or 0 * count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "Allocated", "instant": true, "format": "table"}, {"refId": "C", "expr": "avg by (node) (avg by (node, UUID, gpu) ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "Utilisation %", "instant": true, "format": "table"}, {"refId": "D", "expr": "100 * sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"})) / sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"}) + 1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_FREE{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Memory used %", "instant": true, "format": "table"}, {"refId": "E", "expr": "max by (node) (max by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Hottest C", "instant": true, "format": "table"}, {"refId": "F", "expr": "sum by (node) (max by (node, UUID, gpu) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Power W", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value #A": "GPUs", "Value #B": "Allocated", "Value #C": "Utilisation %", "Value #D": "Memory used %", "Value #E": "Hottest C", "Value #F": "Power W"}}}], "gridPos": {"x": 0, "y": 9, "w": 24, "h": 8}},
    {"id": 11, "type": "timeseries", "title": "Utilisation by node", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg by (node) (avg by (node, UUID, gpu) ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "{{node}}"}], "gridPos": {"x": 0, "y": 17, "w": 12, "h": 8}},
    {"id": 12, "type": "timeseries", "title": "Used memory by node", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "{{node}}"}], "gridPos": {"x": 12, "y": 17, "w": 12, "h": 8}},
    {"id": 13, "type": "timeseries", "title": "Last XID", "description": "The code stays. 0 is none.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node) ((max by (node, UUID, gpu) (DCGM_FI_DEV_XID_ERRORS{job=\"gpu-platform/dcgm-exporter\"}) or 0 * group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{node}}"}], "gridPos": {"x": 0, "y": 25, "w": 12, "h": 8}},
    {"id": 14, "type": "timeseries", "title": "Advertised and in use", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (resource) (max by (node, resource) (kube_node_status_allocatable{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"}))", "legendFormat": "{{resource}} advertised"}, {"refId": "B", "expr": "(sum by (resource) (max by (namespace, pod, container, resource) (kube_pod_container_resource_limits{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"}) and on (namespace, pod) kube_pod_status_phase{phase=\"Running\"} == 1) or 0 * sum by (resource) (max by (node, resource) (kube_node_status_allocatable{resource=~\"nvidia_com_gpu.*|nvidia_com_mig_.*|amd_com_gpu|volcano_sh_vgpu_number|aliyun_com_gpu_mem\"})))", "legendFormat": "{{resource}} in use"}], "gridPos": {"x": 12, "y": 25, "w": 12, "h": 8}},
    {"id": 15, "type": "row", "title": "Volcano queues", "gridPos": {"x": 0, "y": 33, "w": 24, "h": 1}},
    {"id": 16, "type": "timeseries", "title": "GPUs allocated by queue", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (queue_name, resource) (volcano_queue_allocated_scalar_resources{resource=~\"nvidia.com/.*|amd.com/gpu|volcano.sh/vgpu-number\"}) / 1000 or on (queue_name) 0 * max by (queue_name) (volcano_queue_allocated_milli_cpu)", "legendFormat": "{{queue_name}} {{resource}}"}], "gridPos": {"x": 0, "y": 34, "w": 12, "h": 8}},
    {"id": 17, "type": "timeseries", "title": "GPUs requested by queue", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (queue_name, resource) (volcano_queue_request_scalar_resources{resource=~\"nvidia.com/.*|amd.com/gpu|volcano.sh/vgpu-number\"}) / 1000 or on (queue_name) 0 * max by (queue_name) (volcano_queue_request_milli_cpu)", "legendFormat": "{{queue_name}} {{resource}}"}], "gridPos": {"x": 12, "y": 34, "w": 12, "h": 8}},
    {"id": 18, "type": "timeseries", "title": "GPUs deserved by queue", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (queue_name, resource) (volcano_queue_deserved_scalar_resources{resource=~\"nvidia.com/.*|amd.com/gpu|volcano.sh/vgpu-number\"}) / 1000 or on (queue_name) 0 * max by (queue_name) (volcano_queue_deserved_milli_cpu)", "legendFormat": "{{queue_name}} {{resource}}"}], "gridPos": {"x": 0, "y": 42, "w": 12, "h": 8}},
    {"id": 19, "type": "timeseries", "title": "Pod groups by queue", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (queue_name) (volcano_queue_pod_group_running_count)", "legendFormat": "{{queue_name}} running"}, {"refId": "B", "expr": "max by (queue_name) (volcano_queue_pod_group_inqueue_count)", "legendFormat": "{{queue_name}} inqueue"}, {"refId": "C", "expr": "max by (queue_name) (volcano_queue_pod_group_pending_count)", "legendFormat": "{{queue_name}} pending"}], "gridPos": {"x": 12, "y": 42, "w": 12, "h": 8}},
    {"id": 20, "type": "row", "title": "vGPU", "gridPos": {"x": 0, "y": 50, "w": 24, "h": 1}},
    {"id": 21, "type": "timeseries", "title": "vGPU memory booked", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (NodeName, devID) (volcano_vgpu_device_allocated_memory{}) / max by (NodeName, devID) (volcano_vgpu_device_memory_limit{})", "legendFormat": "{{NodeName}} {{devID}}"}], "gridPos": {"x": 0, "y": 51, "w": 12, "h": 8}},
    {"id": 22, "type": "timeseries", "title": "vGPU cores booked", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (NodeName, devID) (volcano_vgpu_device_allocated_cores{})", "legendFormat": "{{NodeName}} {{devID}}"}], "gridPos": {"x": 12, "y": 51, "w": 12, "h": 8}},
    {"id": 23, "type": "timeseries", "title": "vGPU pods per card", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (NodeName, devID) (volcano_vgpu_device_shared_number{})", "legendFormat": "{{NodeName}} {{devID}}"}], "gridPos": {"x": 0, "y": 59, "w": 24, "h": 8}}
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
    {"id": 3, "type": "stat", "title": "Allocated GPUs", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(count(group by (node, UUID, gpu) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{node=~\"$node\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})))) or 0 * count(group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 6, "y": 1, "w": 6, "h": 4}},
    {"id": 4, "type": "stat", "title": "Last XID", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node, UUID, gpu) (DCGM_FI_DEV_XID_ERRORS{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 0 * group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "GPU {{gpu}}", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 6, "h": 4}},
    {"id": 5, "type": "stat", "title": "Used memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (node) (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 18, "y": 1, "w": 6, "h": 4}},
    {"id": 6, "type": "table", "title": "Driver", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "group by (DCGM_FI_DRIVER_VERSION) (group by (node, UUID, gpu, DCGM_FI_DRIVER_VERSION) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "Present", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value": "Present"}}}], "gridPos": {"x": 0, "y": 5, "w": 24, "h": 8}},
    {"id": 7, "type": "table", "title": "Pool and sharing mode", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, label_gpu_platform_pool, label_gpu_platform_sharing) (kube_node_labels{node=~\"$node\"})", "legendFormat": "Present", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value": "Present"}}}], "gridPos": {"x": 0, "y": 13, "w": 24, "h": 8}},
    {"id": 8, "type": "row", "title": "Utilisation", "gridPos": {"x": 0, "y": 21, "w": 24, "h": 1}},
    {"id": 9, "type": "timeseries", "title": "GPU utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}))", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 22, "w": 12, "h": 8}},
    {"id": 10, "type": "timeseries", "title": "Memory-copy utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_MEM_COPY_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}}"}], "gridPos": {"x": 12, "y": 22, "w": 12, "h": 8}},
    {"id": 11, "type": "timeseries", "title": "Encoder and decoder", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_ENC_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} encoder"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_DEC_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} decoder"}], "gridPos": {"x": 0, "y": 30, "w": 24, "h": 8}},
    {"id": 12, "type": "row", "title": "Memory", "gridPos": {"x": 0, "y": 38, "w": 24, "h": 1}},
    {"id": 13, "type": "timeseries", "title": "Used GPU memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 39, "w": 12, "h": 8}},
    {"id": 14, "type": "timeseries", "title": "Free GPU memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_FREE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 12, "y": 39, "w": 12, "h": 8}},
    {"id": 15, "type": "timeseries", "title": "Used BAR1 memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_BAR1_USED{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 47, "w": 24, "h": 8}},
    {"id": 16, "type": "row", "title": "Workloads", "gridPos": {"x": 0, "y": 55, "w": 24, "h": 1}},
    {"id": 17, "type": "timeseries", "title": "Utilisation by pod", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{node=~\"$node\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})))", "legendFormat": "{{namespace}}/{{pod}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 56, "w": 12, "h": 8}},
    {"id": 18, "type": "timeseries", "title": "Use without a request", "description": "Work on a GPU that no pod was given.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})) unless on (UUID, GPU_I_ID) (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{node=~\"$node\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})) or 0 * (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})))", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 12, "y": 56, "w": 12, "h": 8}},
    {"id": 19, "type": "row", "title": "Profiling", "gridPos": {"x": 0, "y": 64, "w": 24, "h": 1}},
    {"id": 20, "type": "timeseries", "title": "SM activity", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_SM_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 65, "w": 12, "h": 8}},
    {"id": 21, "type": "timeseries", "title": "Tensor activity", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 12, "y": 65, "w": 12, "h": 8}},
    {"id": 22, "type": "timeseries", "title": "Memory activity", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percentunit"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_DRAM_ACTIVE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 73, "w": 12, "h": 8}},
    {"id": 23, "type": "timeseries", "title": "PCIe", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "Bps"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_PROF_PCIE_TX_BYTES{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} sent"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_PROF_PCIE_RX_BYTES{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} received"}], "gridPos": {"x": 12, "y": 73, "w": 12, "h": 8}},
    {"id": 24, "type": "timeseries", "title": "NVLink", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "Bps"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_PROF_NVLINK_TX_BYTES{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} sent"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_PROF_NVLINK_RX_BYTES{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} received"}], "gridPos": {"x": 0, "y": 81, "w": 24, "h": 8}},
    {"id": 25, "type": "row", "title": "Heat, power and clocks", "gridPos": {"x": 0, "y": 89, "w": 24, "h": 1}},
    {"id": 26, "type": "timeseries", "title": "Temperature", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "celsius"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} core"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_MEMORY_TEMP{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} memory"}], "gridPos": {"x": 0, "y": 90, "w": 12, "h": 8}},
    {"id": 27, "type": "timeseries", "title": "Power", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "watt"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}}"}], "gridPos": {"x": 12, "y": 90, "w": 12, "h": 8}},
    {"id": 28, "type": "timeseries", "title": "Energy since the driver was loaded", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "kwatth"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}) / 3.6e9", "legendFormat": "GPU {{gpu}}"}], "gridPos": {"x": 0, "y": 98, "w": 12, "h": 8}},
    {"id": 29, "type": "timeseries", "title": "Clocks", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "hertz"}, "overrides": []}, "targets": [{"refId": "A", "expr": "1e6 * max by (node, UUID, gpu) (DCGM_FI_DEV_SM_CLOCK{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} core"}, {"refId": "B", "expr": "1e6 * max by (node, UUID, gpu) (DCGM_FI_DEV_MEM_CLOCK{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} memory"}], "gridPos": {"x": 12, "y": 98, "w": 12, "h": 8}},
    {"id": 30, "type": "timeseries", "title": "Throttle reasons", "description": "1 when the card was slowed down in the last 5m.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (increase(DCGM_FI_DEV_THERMAL_VIOLATION{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}[5m])) > bool 0", "legendFormat": "GPU {{gpu}} heat"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (increase(DCGM_FI_DEV_POWER_VIOLATION{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"}[5m])) > bool 0", "legendFormat": "GPU {{gpu}} power"}], "gridPos": {"x": 0, "y": 106, "w": 24, "h": 8}},
    {"id": 31, "type": "row", "title": "Memory health", "gridPos": {"x": 0, "y": 114, "w": 24, "h": 1}},
    {"id": 32, "type": "timeseries", "title": "ECC errors", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_ECC_SBE_VOL_TOTAL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} single"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} double"}], "gridPos": {"x": 0, "y": 115, "w": 12, "h": 8}},
    {"id": 33, "type": "timeseries", "title": "Remapped rows", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} single"}, {"refId": "B", "expr": "max by (node, UUID, gpu) (DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS{job=\"gpu-platform/dcgm-exporter\", node=~\"$node\"})", "legendFormat": "GPU {{gpu}} double"}], "gridPos": {"x": 12, "y": 115, "w": 12, "h": 8}}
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
    {"uid": "gpu-workload", "title": "GPUs / Workloads", "tags": ["gpu-platform"], "schemaVersion": 39, "editable": false, "graphTooltip": 1, "refresh": "1m", "time": {"from": "now-6h", "to": "now"}, "links": [{"type": "dashboards", "tags": ["gpu-platform"], "keepTime": true}], "templating": {"list": [{"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"}, {"name": "namespace", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "query": "label_values({__name__=~\"DCGM_FI_DEV_GPU_TEMP|vGPU_device_memory_limit_in_bytes\", job=~\"gpu-platform/.*\"}, namespace)", "refresh": 2, "sort": 1, "multi": true, "includeAll": true, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}, {"name": "pod", "type": "query", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "query": "label_values({__name__=~\"DCGM_FI_DEV_GPU_TEMP|vGPU_device_memory_limit_in_bytes\", job=~\"gpu-platform/.*\", namespace=~\"$namespace\"}, pod)", "refresh": 2, "sort": 1, "multi": true, "includeAll": true, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}]}, "panels": [
    {"id": 1, "type": "row", "title": "Overview", "gridPos": {"x": 0, "y": 0, "w": 24, "h": 1}},
    {"id": 2, "type": "stat", "title": "Pods with a GPU", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (namespace, pod) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 0, "y": 1, "w": 12, "h": 4}},
    {"id": 3, "type": "stat", "title": "GPUs in use", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "count(group by (UUID) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "", "instant": true}], "options": {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}, "gridPos": {"x": 12, "y": 1, "w": 12, "h": 4}},
    {"id": 4, "type": "timeseries", "title": "GPUs by namespace", "description": "A card is split evenly among its MIG instances, and each among the pods that hold it.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (namespace) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) / on (node, UUID, gpu, GPU_I_ID) group_left () count by (node, UUID, gpu, GPU_I_ID) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))) / on (UUID) group_left () count by (UUID) (group by (UUID, GPU_I_ID) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{namespace}}"}], "gridPos": {"x": 0, "y": 5, "w": 12, "h": 8}},
    {"id": 5, "type": "timeseries", "title": "Utilisation by namespace", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "avg by (namespace) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"}))))", "legendFormat": "{{namespace}}"}], "gridPos": {"x": 12, "y": 5, "w": 12, "h": 8}},
    {"id": 6, "type": "table", "title": "Pods", "description": "A card is split evenly among its MIG instances, and each among the pods that hold it.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "none"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) / on (node, UUID, gpu, GPU_I_ID) group_left () count by (node, UUID, gpu, GPU_I_ID) ((group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))) / on (UUID) group_left () count by (UUID) (group by (UUID, GPU_I_ID) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "Share of a card", "instant": true, "format": "table"}, {"refId": "B", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "Utilisation %", "instant": true, "format": "table"}], "transformations": [{"id": "merge", "options": {}}, {"id": "organize", "options": {"excludeByName": {"Time": true}, "renameByName": {"Value #A": "Share of a card", "Value #B": "Utilisation %"}}}], "gridPos": {"x": 0, "y": 13, "w": 24, "h": 8}},
    {"id": 7, "type": "row", "title": "Pods", "gridPos": {"x": 0, "y": 21, "w": 24, "h": 1}},
    {"id": 8, "type": "timeseries", "title": "GPU utilisation", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () ((max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job=\"gpu-platform/dcgm-exporter\"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job=\"gpu-platform/dcgm-exporter\"})))", "legendFormat": "{{namespace}}/{{pod}} {{node}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 22, "w": 12, "h": 8}},
    {"id": 9, "type": "timeseries", "title": "GPU memory", "description": "A card that several pods share shows its whole value for each of them.", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () (1048576 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_FB_USED{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "{{namespace}}/{{pod}} {{node}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 12, "y": 22, "w": 12, "h": 8}},
    {"id": 10, "type": "timeseries", "title": "Power", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "watt"}, "overrides": []}, "targets": [{"refId": "A", "expr": "(group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\", pod!=\"\", namespace=~\"$namespace\", pod=~\"$pod\"}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job=\"gpu-platform/dcgm-exporter\"})) * on (node, UUID, gpu, GPU_I_ID) group_left () (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_POWER_USAGE{job=\"gpu-platform/dcgm-exporter\"}))", "legendFormat": "{{namespace}}/{{pod}} {{node}} GPU {{gpu}} {{GPU_I_ID}}"}], "gridPos": {"x": 0, "y": 30, "w": 24, "h": 8}},
    {"id": 11, "type": "row", "title": "vGPU", "gridPos": {"x": 0, "y": 38, "w": 24, "h": 1}},
    {"id": 12, "type": "timeseries", "title": "vGPU memory", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "bytes"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (namespace, pod) (max by (namespace, pod, container, UUID) (vGPU_device_memory_usage_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}))", "legendFormat": "{{namespace}}/{{pod}} usage"}, {"refId": "B", "expr": "sum by (namespace, pod) (max by (namespace, pod, container, UUID) (vGPU_device_memory_limit_in_bytes{namespace=~\"$namespace\", pod=~\"$pod\"}))", "legendFormat": "{{namespace}}/{{pod}} limit"}], "gridPos": {"x": 0, "y": 39, "w": 12, "h": 8}},
    {"id": 13, "type": "timeseries", "title": "vGPU utilisation", "datasource": {"type": "prometheus", "uid": "${datasource}"}, "fieldConfig": {"defaults": {"unit": "percent"}, "overrides": []}, "targets": [{"refId": "A", "expr": "sum by (namespace, pod) (max by (namespace, pod, container, UUID) (Device_utilization_desc_of_container{namespace=~\"$namespace\", pod=~\"$pod\"}))", "legendFormat": "{{namespace}}/{{pod}}"}], "gridPos": {"x": 12, "y": 39, "w": 12, "h": 8}}
    ]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpu-counters-4fe118c278
  namespace: gpu-operator
  labels:
    app.kubernetes.io/part-of: gpu-platform
data:
  dcgm-metrics.csv: |
    DCGM_EXP_XID_ERRORS_COUNT, gauge, XID errors of the last five minutes by code.
    DCGM_FI_DEV_BAR1_USED, gauge, Used BAR1 memory in MiB.
    DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS, counter, Rows remapped after corrected errors.
    DCGM_FI_DEV_DEC_UTIL, gauge, Decoder busy time in percent.
    DCGM_FI_DEV_ECC_DBE_VOL_TOTAL, counter, Uncorrected memory errors since the last reset.
    DCGM_FI_DEV_ECC_SBE_VOL_TOTAL, counter, Corrected memory errors since the last reset.
    DCGM_FI_DEV_ENC_UTIL, gauge, Encoder busy time in percent.
    DCGM_FI_DEV_FB_FREE, gauge, Free memory in MiB.
    DCGM_FI_DEV_FB_USED, gauge, Used memory in MiB.
    DCGM_FI_DEV_GPU_TEMP, gauge, Core temperature in Celsius.
    DCGM_FI_DEV_GPU_UTIL, gauge, Busy time in percent.
    DCGM_FI_DEV_MEMORY_TEMP, gauge, Memory temperature in Celsius.
    DCGM_FI_DEV_MEM_CLOCK, gauge, Memory clock in MHz.
    DCGM_FI_DEV_MEM_COPY_UTIL, gauge, Memory busy time in percent.
    DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL, counter, NVLink checksum errors.
    DCGM_FI_DEV_PCIE_REPLAY_COUNTER, counter, PCIe packets sent again.
    DCGM_FI_DEV_POWER_USAGE, gauge, Power draw in watts.
    DCGM_FI_DEV_POWER_VIOLATION, counter, Time slowed down by the power limit.
    DCGM_FI_DEV_ROW_REMAP_FAILURE, gauge, 1 when a row could not be remapped.
    DCGM_FI_DEV_SM_CLOCK, gauge, Core clock in MHz.
    DCGM_FI_DEV_THERMAL_VIOLATION, counter, Time slowed down by heat.
    DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION, counter, Millijoules since the driver was loaded.
    DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS, counter, Rows remapped after other errors.
    DCGM_FI_DEV_XID_ERRORS, gauge, Code of the last XID error.
    DCGM_FI_DRIVER_VERSION, label, Driver version.
    DCGM_FI_PROF_DRAM_ACTIVE, gauge, Ratio of cycles with memory traffic.
    DCGM_FI_PROF_GR_ENGINE_ACTIVE, gauge, Busy time as a ratio.
    DCGM_FI_PROF_NVLINK_RX_BYTES, gauge, NVLink bytes received per second.
    DCGM_FI_PROF_NVLINK_TX_BYTES, gauge, NVLink bytes sent per second.
    DCGM_FI_PROF_PCIE_RX_BYTES, gauge, PCIe bytes received per second.
    DCGM_FI_PROF_PCIE_TX_BYTES, gauge, PCIe bytes sent per second.
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE, gauge, Ratio of cycles with tensor work.
    DCGM_FI_PROF_SM_ACTIVE, gauge, Ratio of cycles with work on the multiprocessors.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: volcano-device-plugin
  namespace: kube-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: volcano-device-plugin
  labels:
    app.kubernetes.io/part-of: gpu-platform
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  - pods
  verbs:
  - get
  - list
  - watch
  - update
  - patch
- apiGroups:
  - ""
  resources:
  - nodes/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: volcano-device-plugin
  labels:
    app.kubernetes.io/part-of: gpu-platform
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: volcano-device-plugin
subjects:
- kind: ServiceAccount
  name: volcano-device-plugin
  namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: volcano-device-plugin
  namespace: kube-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
  annotations:
    pulumi.com/skipAwait: "true"
spec:
  selector:
    matchLabels:
      name: volcano-device-plugin
  template:
    metadata:
      labels:
        name: volcano-device-plugin
        app.kubernetes.io/part-of: gpu-platform
      annotations:
        gpu-platform/config-hash: 51c44ff15d
    spec:
      nodeSelector:
        gpu-platform/sharing: vgpu
      tolerations:
      - key: nvidia.com/gpu
        operator: Exists
        effect: NoSchedule
      priorityClassName: system-node-critical
      serviceAccountName: volcano-device-plugin
      containers:
      - name: volcano-device-plugin
        image: docker.io/projecthami/volcano-vgpu-device-plugin:v1.12.0
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: HOOK_PATH
          value: /usr/local/vgpu
        - name: NVIDIA_VISIBLE_DEVICES
          value: all
        - name: NVIDIA_MIG_MONITOR_DEVICES
          value: all
        - name: NVIDIA_DRIVER_CAPABILITIES
          value: utility
        securityContext:
          privileged: true
        lifecycle:
          postStart:
            exec:
              command:
              - /bin/sh
              - -c
              - cp -f /k8s-vgpu/lib/nvidia/* /usr/local/vgpu/
        volumeMounts:
        - name: deviceconfig
          mountPath: /config
        - name: lib
          mountPath: /usr/local/vgpu
        - name: hosttmp
          mountPath: /tmp
        - name: device-plugin
          mountPath: /var/lib/kubelet/device-plugins
      - name: monitor
        image: docker.io/projecthami/volcano-vgpu-device-plugin:v1.12.0
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: HOOK_PATH
          value: /usr/local/vgpu/vgpu
        - name: NVIDIA_VISIBLE_DEVICES
          value: all
        - name: NVIDIA_MIG_MONITOR_DEVICES
          value: all
        - name: NVIDIA_DRIVER_CAPABILITIES
          value: utility
        securityContext:
          privileged: true
        command:
        - volcano-vgpu-monitor
        ports:
        - name: metrics
          containerPort: 9394
        volumeMounts:
        - name: lib
          mountPath: /usr/local/vgpu
        - name: hosttmp
          mountPath: /tmp
        - name: sysinfo
          mountPath: /sysinfo
        - name: hostvar
          mountPath: /hostvar
      volumes:
      - name: deviceconfig
        configMap:
          name: volcano-vgpu-node-config
      - name: device-plugin
        hostPath:
          path: /var/lib/kubelet/device-plugins
          type: Directory
      - name: lib
        hostPath:
          path: /usr/local/vgpu
          type: DirectoryOrCreate
      - name: hosttmp
        hostPath:
          path: /tmp
          type: DirectoryOrCreate
      - name: sysinfo
        hostPath:
          path: /sys
          type: Directory
      - name: hostvar
        hostPath:
          path: /var
          type: Directory
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: production
  labels:
    app.kubernetes.io/part-of: gpu-platform
spec:
  weight: 3
  parent: root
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
  capability:
    nvidia.com/gpu: "16"
    volcano.sh/vgpu-memory: "14894"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: volcano-dashboard
  namespace: volcano-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: volcano-dashboard
  labels:
    app.kubernetes.io/part-of: gpu-platform
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch.volcano.sh
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - scheduling.volcano.sh
  resources:
  - podgroups
  - queues
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: volcano-dashboard-role
  labels:
    app.kubernetes.io/part-of: gpu-platform
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: volcano-dashboard
subjects:
- kind: ServiceAccount
  name: volcano-dashboard
  namespace: volcano-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: volcano-dashboard
  namespace: volcano-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
    app: volcano-dashboard
spec:
  replicas: 1
  selector:
    matchLabels:
      app: volcano-dashboard
  template:
    metadata:
      labels:
        app: volcano-dashboard
        app.kubernetes.io/part-of: gpu-platform
    spec:
      serviceAccountName: volcano-dashboard
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      tolerations:
      - key: nvidia.com/gpu
        operator: Exists
        effect: NoSchedule
      containers:
      - name: frontend
        image: docker.io/volcanosh/vc-dashboard-frontend:v0.2.0
        ports:
        - name: frontend
          containerPort: 8080
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
          runAsUser: 1000
          capabilities:
            drop:
            - ALL
        readinessProbe:
          httpGet:
            path: /
            port: frontend
        volumeMounts:
        - name: nginx-cache
          mountPath: /var/cache/nginx
        - name: nginx-run
          mountPath: /run
      - name: backend
        image: docker.io/volcanosh/vc-dashboard-backend:v0.2.0
        ports:
        - name: backend
          containerPort: 3001
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
          runAsUser: 1000
          capabilities:
            drop:
            - ALL
        readinessProbe:
          tcpSocket:
            port: backend
      volumes:
      - name: nginx-cache
        emptyDir: {}
      - name: nginx-run
        emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: volcano-dashboard
  namespace: volcano-system
  labels:
    app.kubernetes.io/part-of: gpu-platform
    app: volcano-dashboard
  annotations:
    pulumi.com/skipAwait: "true"
spec:
  type: ClusterIP
  selector:
    app: volcano-dashboard
  ports:
  - name: frontend
    port: 80
    targetPort: frontend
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
kind: ServiceMonitor
metadata:
  name: gpu-platform-volcano-scheduler
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    release: kube-prometheus-stack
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
    release: kube-prometheus-stack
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
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gpu-platform-vgpu
  namespace: monitoring
  labels:
    app.kubernetes.io/part-of: gpu-platform
    release: kube-prometheus-stack
spec:
  namespaceSelector:
    matchNames:
    - kube-system
  selector:
    matchLabels:
      name: volcano-device-plugin
  podMetricsEndpoints:
  - port: metrics
    interval: 30s
    scrapeTimeout: 10s
    relabelings:
    - action: replace
      targetLabel: job
      replacement: gpu-platform/vgpu-monitor
    - action: replace
      sourceLabels:
      - __meta_kubernetes_pod_node_name
      targetLabel: node
    metricRelabelings:
    - action: replace
      sourceLabels:
      - podnamespace
      targetLabel: namespace
    - action: replace
      sourceLabels:
      - podname
      targetLabel: pod
    - action: replace
      sourceLabels:
      - ctrname
      targetLabel: container
    - action: replace
      sourceLabels:
      - deviceuuid
      targetLabel: UUID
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
    - alert: GpuEccDoubleBit
      expr: max by (node, UUID, gpu) (DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{job="gpu-platform/dcgm-exporter"}) > 0
      labels:
        severity: critical
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} had an uncorrected memory error.
        runbook_url: docs/runbooks.md#gpueccdoublebit
    - alert: GpuEccSingleBit
      expr: max by (node, UUID, gpu) (increase(DCGM_FI_DEV_ECC_SBE_VOL_TOTAL{job="gpu-platform/dcgm-exporter"}[1h])) > 100
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is correcting many memory errors.
        runbook_url: docs/runbooks.md#gpueccsinglebit
    - alert: GpuRowRemapFailed
      expr: max by (node, UUID, gpu) (DCGM_FI_DEV_ROW_REMAP_FAILURE{job="gpu-platform/dcgm-exporter"}) > 0
      labels:
        severity: critical
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} could not replace a bad memory row.
        runbook_url: docs/runbooks.md#gpurowremapfailed
    - alert: GpuResetDue
      expr: max by (node, UUID, gpu) (increase(DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS{job="gpu-platform/dcgm-exporter"}[1h])) > 0
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} needs a reset to take bad memory out of use.
        runbook_url: docs/runbooks.md#gpuresetdue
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
    - alert: GpuLinkErrors
      expr: (max by (node, UUID, gpu) (increase(DCGM_FI_DEV_PCIE_REPLAY_COUNTER{job="gpu-platform/dcgm-exporter"}[5m])) > 0 or max by (node, UUID, gpu) (increase(DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL{job="gpu-platform/dcgm-exporter"}[5m])) > 0)
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} has PCIe or NVLink errors.
        runbook_url: docs/runbooks.md#gpulinkerrors
    - alert: GpuExporterDown
      expr: max by (node) (up{job="gpu-platform/dcgm-exporter"}) == 0
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: The GPU exporter of {{ $labels.node }} does not answer.
        runbook_url: docs/runbooks.md#gpuexporterdown
    - alert: GpuExporterMissing
      expr: (max by (node) (kube_node_labels{label_gpu_platform_pool=~"inference|notebooks|small|training"}) unless on (node) up{job="gpu-platform/dcgm-exporter"} or absent(up{job="gpu-platform/dcgm-exporter"}))
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: No GPU metrics come from {{ or $labels.node "any node" }}.
        runbook_url: docs/runbooks.md#gpuexportermissing
    - alert: GpuLost
      expr: (4 * max by (node) (kube_node_labels{label_gpu_platform_pool=~"notebooks|small"}) or 8 * max by (node) (kube_node_labels{label_gpu_platform_pool=~"inference|training"})) - (count by (node) (group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter"})) or 0 * (max by (node) (up{job="gpu-platform/dcgm-exporter"}) == 1)) > 0
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: '{{ $labels.node }} shows fewer GPUs than it should have.'
        runbook_url: docs/runbooks.md#gpulost
    - alert: GpuIdleButAllocated
      expr: (group by (node, UUID, gpu, GPU_I_ID, namespace, pod) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter", pod!=""}) or group by (UUID, namespace, pod) (vGPU_device_memory_limit_in_bytes) * on (UUID) group_left (node, gpu) group by (node, UUID, gpu) (DCGM_FI_DEV_GPU_TEMP{job="gpu-platform/dcgm-exporter"})) and on (UUID, GPU_I_ID) (max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_DEV_GPU_UTIL{job="gpu-platform/dcgm-exporter"}) or 100 * max by (node, UUID, gpu, GPU_I_ID) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{job="gpu-platform/dcgm-exporter"})) < 5
      for: 60m
      labels:
        severity: info
      annotations:
        summary: GPU {{ $labels.gpu }} of {{ $labels.node }} is allocated and idle.
        runbook_url: docs/runbooks.md#gpuidlebutallocated
    - alert: VgpuUnusable
      expr: max by (node) (kube_node_status_allocatable{resource="volcano_sh_vgpu_number"}) > 0 unless max by (node) (kube_node_status_allocatable{resource="volcano_sh_vgpu_memory"}) > 0
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: '{{ $labels.node }} advertises vGPUs and no vGPU memory, so no vGPU pod can start on it.'
        runbook_url: docs/runbooks.md#vgpuunusable
    - alert: GpuNodeDiskLow
      expr: (min by (node) (100 * node_filesystem_avail_bytes{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"} / node_filesystem_size_bytes{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"}) < 20 or min by (node) (100 * node_filesystem_files_free{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"} / node_filesystem_files{mountpoint=~"/|/var|/var/lib|/var/lib/(kubelet|containerd|docker|rancher)|/var/snap"}) < 20 or max by (node) (kube_node_status_condition{condition="DiskPressure", status="true"}) == 1) and on (node) max by (node) (kube_node_labels{label_gpu_platform_pool=~"inference|notebooks|small|training"})
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: '{{ $labels.node }} is close to evicting pods for lack of disk.'
        runbook_url: docs/runbooks.md#gpunodedisklow
