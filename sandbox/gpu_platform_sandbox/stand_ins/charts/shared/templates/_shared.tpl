{{/* The usual name of a release's objects. */}}
{{- define "fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- .Values.fullnameOverride | default (ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name)) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{/* Takes (list root name): the labels that select one program's pods. */}}
{{- define "selector" -}}
app.kubernetes.io/name: {{ index . 1 }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name }}
{{- end }}

{{/* Takes a section of the values: its keys that go into a pod's spec unchanged. */}}
{{- define "placement" -}}
{{- range $key, $value := pick . "nodeSelector" "affinity" "tolerations" "priorityClassName" "runtimeClassName" "imagePullSecrets" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a dict of kind, name, labels and pod (YAML), and optionally replicas, podLabels, podAnnotations and updateStrategy. */}}
{{- define "workload" }}
---
apiVersion: apps/v1
kind: {{ .kind }}
metadata:
  name: {{ .name | trunc 63 | trimSuffix "-" }}
  labels: {{ toJson .labels }}
spec:
  {{- if hasKey . "replicas" }}
  replicas: {{ .replicas }}
  {{- end }}
  {{- with .updateStrategy }}
  updateStrategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels: {{ toJson .labels }}
  template:
    metadata:
      labels: {{ toJson (merge (dict) .labels (.podLabels | default dict)) }}
      annotations: {{ toJson (.podAnnotations | default dict) }}
    spec:
      {{- .pod | nindent 6 }}
{{- end }}

{{/* Takes a dict of name, phases, image, command and placement (a section of the values). */}}
{{- define "hook" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .name | trunc 63 }}
  annotations:
    helm.sh/hook: {{ .phases }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      {{- include "placement" (.placement | default dict) | indent 6 }}
      containers:
        - {name: hook, image: {{ quote .image }}, command: {{ toJson .command }}}
{{- end }}

{{/* Takes a dict of name, labels, selector and port (a dict), and optionally type and nodePort. */}}
{{- define "service" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .name | trunc 63 | trimSuffix "-" }}
  labels: {{ toJson .labels }}
spec:
  type: {{ .type | default "ClusterIP" }}
  selector: {{ toJson .selector }}
  ports:
    - {{ toJson (ternary (merge (pick . "nodePort") .port) .port (and (eq (toString .type) "NodePort") (not (empty .nodePort)))) }}
{{- end }}

{{/* Takes a dict of name and data. */}}
{{- define "configMap" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .name }}
data: {{ toJson .data }}
{{- end }}

{{/* Takes (list root values): node feature discovery, which two charts bring along. */}}
{{- define "nfd" }}
{{- $root := index . 0 }}
{{- $nfd := index . 1 }}
{{- $name := printf "%s-node-feature-discovery" $root.Release.Name }}
{{- $image := printf "%s:%s" $nfd.image.repository $nfd.image.tag }}
{{- $common := pick $nfd "priorityClassName" "imagePullSecrets" }}
{{- range $role, $kind := dict "master" "Deployment" "worker" "DaemonSet" }}
{{- $labels := merge (dict "role" $role) (include "selector" (list $root "node-feature-discovery") | fromYaml) }}
{{- $container := dict "name" $role "image" $image "command" (list (print "nfd-" $role)) }}
{{- $pod := printf "containers: [%s]%s" (toJson $container) (include "placement" (merge (dict) (get $nfd $role | default dict) $common)) }}
{{- $strategy := ternary (dict "rollingUpdate" (dict "maxUnavailable" "10%")) nil (eq $role "worker") }}
{{- include "workload" (dict "kind" $kind "name" (print $name "-" $role) "labels" $labels "pod" $pod "updateStrategy" $strategy) }}
{{- end }}
{{- if $nfd.postDeleteCleanup }}
{{- $placement := merge (dict) ($nfd.master | default dict) (pick $nfd "imagePullSecrets") }}
{{- include "hook" (dict "name" (print $name "-prune") "phases" "post-delete" "image" $image "command" (list "nfd-master" "-prune") "placement" $placement) }}
{{- end }}
{{- end }}
