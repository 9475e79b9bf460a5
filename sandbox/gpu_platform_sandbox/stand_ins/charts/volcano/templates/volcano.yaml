{{- $basic := .Values.basic }}
{{- $custom := .Values.custom }}
{{- $release := .Release.Name }}
{{- $parts := dict
  "admission" (dict "name" "admission" "container" "admission" "args" (list "--enabled-admission=/jobs/validate,/queues/validate") "port" (dict "port" 443 "targetPort" 8443))
  "controller" (dict "name" "controllers" "container" "volcano-controllers" "args" list "port" (dict "name" "metrics" "port" 8081 "targetPort" 8081))
  "scheduler" (dict "name" "scheduler" "container" "volcano-scheduler" "args" (list (print "--ignored-provisioners=" ($custom.ignored_provisioners | default "")) (print "--feature-gates=" ($custom.scheduler_feature_gates | default ""))) "port" (dict "name" "metrics" "port" 8080 "targetPort" 8080))
}}
{{- range $key, $part := $parts }}
{{- if get $custom (print $key "_enable") }}
{{- $tag := get $basic (print $key "_image_tag_version") | default $basic.image_tag_version }}
{{- $image := printf "%s/%s:%s" $basic.image_registry (get $basic (print $key "_image_name")) $tag }}
{{- $placement := dict "nodeSelector" (get $custom (print $key "_ns") | default $custom.default_ns) "tolerations" (get $custom (print $key "_tolerations") | default $custom.default_tolerations) }}
{{- if $basic.image_pull_secret }}{{ $_ := set $placement "imagePullSecrets" (list (dict "name" $basic.image_pull_secret)) }}{{ end }}
{{- $args := append $part.args (print "--leader-elect=" $custom.leader_elect_enable) }}
{{- $container := dict "name" $part.container "image" $image "imagePullPolicy" $basic.image_pull_policy "args" $args "resources" (get $custom (print $key "_resources") | default dict) }}
{{- $labels := dict "app" (print "volcano-" $key) }}
{{- $name := print $release "-" $part.name }}
{{- $workload := dict "kind" "Deployment" "name" $name "labels" $labels "replicas" (get $custom (print $key "_replicas")) "podLabels" (get $custom (print $key "_podLabels")) }}
{{- $_ := set $workload "pod" (printf "containers: [%s]%s" (toJson $container) (include "placement" $placement)) }}
{{- if eq $key "admission" }}
{{- $_ := set $workload "podAnnotations" (dict "rollme/helm-revision" (toString $.Release.Revision)) }}
{{- include "hook" (dict "name" (print $name "-init") "phases" "pre-install,pre-upgrade" "image" $image "command" (list "gen-admission-secret") "placement" $placement) }}
{{- end }}
{{- include "workload" $workload }}
{{- if or (eq $key "admission") (get $custom (print $key "_metrics_enable")) }}
{{- include "service" (dict "name" (print $name "-service") "labels" $labels "selector" $labels "port" $part.port) }}
{{- end }}
{{- end }}
{{- end }}

{{- $default := "actions: enqueue, allocate, backfill\ntiers:\n- plugins: [{name: priority}, {name: gang}, {name: conformance}]\n- plugins: [{name: overcommit}, {name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]" }}
{{- include "configMap" (dict "name" (print $release "-scheduler-configmap") "data" (dict "volcano-scheduler.conf" ($custom.scheduler_config_override | default $default | trim))) }}

{{- if $custom.admission_enable }}
{{- range $verb, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
{{- range $resource, $group := dict "jobs" "batch" "queues" "scheduling" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: volcano-admission-service-{{ $resource }}-{{ $verb }}
webhooks:
  - name: {{ $verb }}{{ trimSuffix "s" $resource }}.volcano.sh
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    clientConfig:
      service: {name: {{ $release }}-admission-service, namespace: {{ $.Release.Namespace }}, path: /{{ $resource }}/{{ $verb }}}
    rules:
      - {apiGroups: [{{ $group }}.volcano.sh], apiVersions: ["*"], operations: [CREATE], resources: [{{ $resource }}]}
{{- end }}
{{- end }}
{{- end }}
