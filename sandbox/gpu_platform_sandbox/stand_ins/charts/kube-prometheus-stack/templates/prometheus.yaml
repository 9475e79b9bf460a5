{{- $release := .Release.Name }}
{{- range $name, $port := dict "prometheus" 9090 "alertmanager" 9093 }}
{{- $values := get $.Values $name }}
{{- if $values.enabled }}
{{- $service := dict "name" (print $release "-" $name) "labels" (dict "app" (print $.Chart.Name "-" $name) "release" $release) "selector" (dict "app.kubernetes.io/name" $name) "port" (dict "name" "http-web" "port" $port "targetPort" $port) }}
{{- include "service" (merge $service (pick $values.service "type" "nodePort")) }}
{{- end }}
{{- end }}
{{- if .Values.prometheus.enabled }}
{{- $spec := .Values.prometheus.prometheusSpec }}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: {{ $release }}-prometheus
  labels: {release: {{ $release }}}
spec:
  retention: {{ $spec.retention }}
  {{- with $spec.storageSpec }}
  storage: {{ toJson . }}
  {{- end }}
  {{- range list "serviceMonitor" "podMonitor" "rule" "probe" "scrapeConfig" }}
  {{- $fallback := ternary (dict "matchLabels" (dict "release" $release)) dict (get $spec (print . "SelectorNilUsesHelmValues")) }}
  {{ . }}Selector: {{ toJson (get $spec (print . "Selector") | default $fallback) }}
  {{ . }}NamespaceSelector: {{ toJson (get $spec (print . "NamespaceSelector") | default dict) }}
  {{- end }}
{{- end }}
