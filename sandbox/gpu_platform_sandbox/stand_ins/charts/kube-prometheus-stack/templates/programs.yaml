{{- $v := .Values }}
{{- $release := .Release.Name }}
{{- $programs := list (dict "name" "operator" "container" "kube-prometheus-stack" "kind" "Deployment" "image" (list "quay.io" "prometheus-operator/prometheus-operator:v0.93.1") "values" $v.prometheusOperator "port" (dict "name" "https" "port" 443 "targetPort" 10250)) }}
{{- if $v.grafana.enabled }}
{{- $programs = append $programs (dict "name" "grafana" "container" "grafana" "kind" "Deployment" "image" (list "docker.io" "grafana/grafana:13.0.0") "values" $v.grafana "port" (dict "name" "http-web" "port" 80 "targetPort" 3000)) }}
{{- end }}
{{- if $v.nodeExporter.enabled }}
{{- $programs = append $programs (dict "name" "prometheus-node-exporter" "container" "node-exporter" "job" "node-exporter" "kind" "DaemonSet" "image" (list "quay.io" "prometheus/node-exporter:v1.11.0") "values" (index $v "prometheus-node-exporter") "port" (dict "name" "http-metrics" "port" 9100 "targetPort" 9100)) }}
{{- end }}
{{- if $v.kubeStateMetrics.enabled }}
{{- $programs = append $programs (dict "name" "kube-state-metrics" "container" "kube-state-metrics" "kind" "Deployment" "image" (list "registry.k8s.io" "kube-state-metrics/kube-state-metrics:v2.18.0") "values" (index $v "kube-state-metrics") "port" (dict "name" "http" "port" 8080 "targetPort" 8080)) }}
{{- end }}

{{- range $program := $programs }}
{{- $name := print $release "-" .name }}
{{- $selector := include "selector" (list $ .name) | fromYaml }}
{{- $image := print ($v.global.imageRegistry | default (first .image)) "/" (last .image) }}
{{- $container := dict "name" .container "image" $image "ports" (list (dict "name" .port.name "containerPort" .port.targetPort)) }}
{{- with .values.metricLabelsAllowlist }}{{ $_ := set $container "args" (list (print "--metric-labels-allowlist=" (join "," .))) }}{{ end }}
{{- $pod := printf "containers: [%s]%s" (toJson $container) (include "placement" (merge (pick $v.global "imagePullSecrets") .values)) }}
{{- include "workload" (dict "kind" .kind "name" $name "labels" $selector "pod" $pod) }}
{{- $labels := merge (dict "release" $release "jobLabel" (.job | default .name)) $selector }}
{{- include "service" (merge (dict "name" $name "labels" $labels "selector" $selector "port" .port) (pick (.values.service | default dict) "type" "nodePort")) }}
{{- $monitor := dig "prometheus" "monitor" dict .values }}
{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson (merge (dict) $labels ($monitor.additionalLabels | default dict)) }}
spec:
  jobLabel: {{ $monitor.jobLabel }}
  selector:
    matchLabels: {{ toJson $selector }}
  endpoints:
    - {{ toJson (merge (dict "port" .port.name) ($monitor.http | default dict) (pick $monitor "honorLabels" "interval" "relabelings" "metricRelabelings")) }}
{{- end }}
{{- end }}

{{- $hook := dict "image" (print ($v.global.imageRegistry | default "ghcr.io") "/jkroepke/kube-webhook-certgen:1.8.0") "command" (list "kube-webhook-certgen") }}
{{- if $v.prometheusOperator.admissionWebhooks.enabled }}
{{- include "hook" (merge (dict "name" (print $release "-admission-create") "phases" "pre-install,pre-upgrade") $hook) }}
{{- include "hook" (merge (dict "name" (print $release "-admission-patch") "phases" "post-install,post-upgrade") $hook) }}
{{- end }}
{{- if $v.crds.upgradeJob.enabled }}
{{- $image := print ($v.global.imageRegistry | default "registry.k8s.io") "/kubectl:" .Capabilities.KubeVersion.Version }}
{{- include "hook" (dict "name" (print $release "-crds-upgrade") "phases" "pre-install,pre-upgrade,pre-rollback" "image" $image "command" (list "kubectl")) }}
{{- end }}
