{{- $v := .Values }}
{{- $placement := pick $v "tolerations" "imagePullSecrets" }}
{{- if $v.node_selector_enabled }}{{ $_ := set $placement "nodeSelector" $v.node_selector }}{{ end }}
{{- $parts := list (list "device-plugin" "amd-gpu-dp-ds" "amd-gpu-dp-cntr" $v.dp.image) }}
{{- if $v.labeller.enabled }}{{ $parts = append $parts (list "labeller" "amdgpu-lr-ds" "amd-gpu-lr-cntr" $v.lbl.image) }}{{ end }}
{{- range $parts }}
{{- $pod := printf "containers: [{name: %s, image: '%s:%s'}]%s" (index . 2) (last .).repository (last .).tag (include "placement" $placement) }}
{{- include "workload" (dict "kind" "DaemonSet" "name" (printf "amd-gpu-%s-daemonset" (first .)) "labels" (dict "name" (index . 1)) "pod" $pod) }}
{{- end }}
