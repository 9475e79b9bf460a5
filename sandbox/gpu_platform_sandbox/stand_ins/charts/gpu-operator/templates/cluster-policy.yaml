{{- if .Values.clusterPolicy.deployCR }}
{{- $spec := deepCopy (pick .Values "hostPaths" "daemonsets" "validator" "mig" "psa" "cdi" "driver" "toolkit" "devicePlugin" "dcgm" "dcgmExporter" "gfd" "migManager" "gds" "gdrcopy") }}
{{- $_ := set $spec "operator" (pick .Values.operator "runtimeClass") }}
{{- $_ := set $spec.validator "version" ($spec.validator.version | default .Chart.AppVersion) }}
{{- $_ := set $spec.driver "version" (toString $spec.driver.version) }}
{{- $_ := set $spec.daemonsets "labels" (merge (dict "helm.sh/chart" (print "gpu-operator-" .Chart.Version) "app.kubernetes.io/managed-by" "gpu-operator") $spec.daemonsets.labels) }}
{{- range $component := list $spec.devicePlugin $spec.migManager $spec.dcgmExporter }}
{{- $config := dict }}
{{- range $key, $value := pick ($component.config | default dict) "name" "default" }}{{ if $value }}{{ $_ := set $config $key $value }}{{ end }}{{ end }}
{{- if $config }}{{ $_ := set $component "config" $config }}{{ else }}{{ $_ := unset $component "config" }}{{ end }}
{{- end }}
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
  labels:
    app.kubernetes.io/name: gpu-operator
    app.kubernetes.io/instance: {{ .Release.Name }}
    app.kubernetes.io/version: {{ .Chart.AppVersion }}
    helm.sh/chart: gpu-operator-{{ .Chart.Version }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
