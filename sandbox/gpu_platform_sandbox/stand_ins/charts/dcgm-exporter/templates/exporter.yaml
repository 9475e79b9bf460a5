{{- $v := .Values }}
{{- $name := include "fullname" . }}
{{- $labels := merge (dict "app.kubernetes.io/component" "dcgm-exporter") (include "selector" (list . ($v.nameOverride | default "dcgm-exporter")) | fromYaml) }}
{{- include "configMap" (dict "name" "exporter-metrics-config-map" "data" (dict "metrics" $v.customMetrics)) }}

{{- define "pod" }}
{{- include "placement" . }}
volumes: {{ toJson .extraConfigMapVolumes }}
containers:
  - name: exporter
    image: {{ .image.repository }}:{{ .image.tag }}
    args: {{ toJson .arguments }}
    env: {{ toJson (prepend .extraEnv (dict "name" "DCGM_EXPORTER_KUBERNETES" "value" "true")) }}
    resources: {{ toJson .resources }}
    ports: [{name: metrics, containerPort: {{ .service.port }}}]
    volumeMounts: {{ toJson .extraVolumeMounts }}
{{- end }}
{{- include "workload" (merge (dict "kind" "DaemonSet" "name" $name "labels" $labels "pod" (include "pod" $v)) (pick $v "podLabels" "podAnnotations")) }}

{{- if $v.service.enable }}
{{- $port := dict "name" "metrics" "port" $v.service.port "targetPort" $v.service.port }}
{{- include "service" (dict "name" $name "labels" $labels "selector" $labels "port" $port "type" $v.service.type) }}
{{- end }}
{{- if $v.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson (merge (dict) $labels $v.serviceMonitor.additionalLabels) }}
spec:
  selector:
    matchLabels: {{ toJson $labels }}
  namespaceSelector:
    matchNames: [{{ .Release.Namespace }}]
  endpoints:
    - {{ toJson (merge (omit $v.serviceMonitor "enabled" "additionalLabels" "apiVersion") (dict "port" "metrics" "path" "/metrics")) }}
{{- end }}
