{{- $v := .Values }}
{{- if and (eq .Release.Namespace "default") (not $v.allowDefaultNamespace) }}{{ fail "The default namespace is refused." }}{{ end }}
{{- if and $v.resources.gpus.enabled (not $v.gpuResourcesEnabledOverride) }}
{{- fail "resources.gpus.enabled needs gpuResourcesEnabledOverride=true." }}
{{- end }}
{{- $name := $v.nameOverride | default .Chart.Name }}
{{- $image := printf "%s:%s" $v.image.repository ($v.image.tag | default (print "v" .Chart.AppVersion)) }}
{{- $env := list (dict "name" "NVIDIA_DRIVER_ROOT" "value" $v.nvidiaDriverRoot) (dict "name" "FEATURE_GATES" "value" (toJson $v.featureGates)) }}
{{- $containers := list }}
{{- $classes := dict }}
{{- if $v.resources.gpus.enabled }}
{{- $containers = append $containers (dict "name" "gpus" "image" $image "command" (list "gpu-kubelet-plugin") "env" $env) }}
{{- $classes = merge $classes (dict "gpu.nvidia.com" (list "gpu.nvidia.com" "gpu") "mig.nvidia.com" (list "gpu.nvidia.com" "mig")) }}
{{- end }}
{{- if $v.resources.computeDomains.enabled }}
{{- $containers = append $containers (dict "name" "compute-domains" "image" $image "env" $env) }}
{{- $_ := set $classes "compute-domain-daemon.nvidia.com" (list "compute-domain.nvidia.com" "daemon") }}
{{- $_ := set $classes "compute-domain-default-channel.nvidia.com" (list "compute-domain.nvidia.com" "channel") }}
{{- $pod := printf "containers: [{name: compute-domain, image: %q}]%s" $image (include "placement" (merge (pick $v "imagePullSecrets") $v.controller)) }}
{{- include "workload" (dict "kind" "Deployment" "name" (print $name "-controller") "labels" (dict (print $name "-component") "controller") "pod" $pod) }}
{{- end }}
{{- $pod := printf "containers: %s%s" (toJson $containers) (include "placement" (merge (pick $v "imagePullSecrets") $v.kubeletPlugin)) }}
{{- $podLabels := merge (dict "nvidia-dra-driver-gpu-component" "kubelet-plugin") (include "selector" (list . $name) | fromYaml) }}
{{- $daemons := dict "kind" "DaemonSet" "name" (print $name "-kubelet-plugin") "labels" (dict (print $name "-component") "kubelet-plugin") "podLabels" $podLabels "pod" $pod }}
{{- include "workload" (merge $daemons (pick $v.kubeletPlugin "updateStrategy" "podAnnotations")) }}
{{- range $class, $match := $classes }}
---
apiVersion: {{ $v.resourceApiVersion | default "resource.k8s.io/v1" }}
kind: DeviceClass
metadata:
  name: {{ $class }}
spec:
  selectors:
    - cel:
        expression: device.driver == '{{ first $match }}' && device.attributes['{{ first $match }}'].type == '{{ last $match }}'
{{- end }}
