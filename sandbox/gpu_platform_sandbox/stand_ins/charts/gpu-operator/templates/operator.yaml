{{- $v := .Values }}
{{- if $v.gpuCluster.deployCR }}{{ fail "The sandbox does not simulate a GPUCluster." }}{{ end }}
{{- if and $v.cdi.nriPluginEnabled (not (and $v.cdi.enabled $v.toolkit.enabled)) }}{{ fail "cdi.nriPluginEnabled needs CDI and the toolkit." }}{{ end }}
{{- with $v.devicePlugin.config }}
{{- if and .create (not (and .name .data)) }}{{ fail "devicePlugin.config.create needs a name and data." }}{{ end }}
{{- end }}
# Its fixed name is what refuses a second release.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-operator
{{- $image := printf "%s/%s:%s" $v.operator.repository $v.operator.image ($v.operator.version | default .Chart.AppVersion) }}
{{- $placement := pick $v.operator "nodeSelector" "tolerations" "priorityClassName" }}
{{- $_ := set $placement "imagePullSecrets" list }}
{{- range $v.operator.imagePullSecrets }}{{ $_ := set $placement "imagePullSecrets" (append $placement.imagePullSecrets (dict "name" .)) }}{{ end }}
{{- $pod := printf "containers: [{name: gpu-operator, image: %q}]%s" $image (include "placement" $placement) }}
{{- $labels := dict "app" "gpu-operator" "app.kubernetes.io/component" "gpu-operator" }}
{{- include "workload" (dict "kind" "Deployment" "name" "gpu-operator" "labels" $labels "pod" $pod) }}

{{- $hook := dict "image" $image "command" (list "manage-crds") "placement" $placement }}
{{- if $v.operator.upgradeCRD }}
{{- include "hook" (merge (dict "name" "gpu-operator-upgrade-crd" "phases" "pre-upgrade") $hook) }}
{{- end }}
{{- if semverCompare ">=26.7.0-0" .Chart.Version }}
{{- include "hook" (merge (dict "name" "gpu-operator-cleanup-gpucluster" "phases" "pre-delete") $hook) }}
{{- end }}
{{- if $v.operator.cleanupCRD }}
{{- include "hook" (merge (dict "name" "gpu-operator-cleanup-crd" "phases" "pre-delete") $hook) }}
{{- end }}

{{- range list $v.devicePlugin.config $v.migManager.config }}
{{- if and .create .data }}{{ include "configMap" . }}{{ end }}
{{- end }}
{{- with $v.dcgmExporter.config }}
{{- if and .create .data }}{{ include "configMap" (dict "name" .name "data" (dict "dcgm-metrics.csv" .data)) }}{{ end }}
{{- end }}
{{- if $v.nfd.enabled }}{{ include "nfd" (list . (index $v "node-feature-discovery")) }}{{ end }}
