{{- $v := .Values }}
{{- if and (eq .Release.Namespace "default") (not $v.allowDefaultNamespace) }}{{ fail "The default namespace is refused." }}{{ end }}
{{- if and $v.config.name $v.config.map }}{{ fail "config.name and config.map exclude each other." }}{{ end }}
{{- $name := include "fullname" . }}
{{- $configMap := $v.config.name }}
{{- $annotations := deepCopy ($v.podAnnotations | default dict) }}
{{- if $v.config.map }}
{{- $configMap = print $name "-configs" }}
{{- $_ := set $annotations "checksum/config" (toJson $v.config.map | sha256sum) }}
{{- include "configMap" (dict "name" $configMap "data" $v.config.map) }}
{{- end }}

{{- define "pod" }}
{{- $v := .root.Values }}
{{- $image := printf "%s:%s" $v.image.repository ($v.image.tag | default (print "v" .root.Chart.AppVersion)) }}
{{- include "placement" (merge (dict "nodeSelector" .nodeSelector) (omit $v "nodeSelector")) }}
containers:
  - name: {{ .program }}-ctr
    image: {{ $image }}
    command: [{{ .program }}]
    resources: {{ toJson ($v.resources | default dict) }}
    env:
      - {name: MIG_STRATEGY, value: {{ $v.migStrategy | default "" | quote }}}
      - {name: SETTINGS, value: {{ pick $v "failOnInitError" "deviceListStrategy" "deviceIDStrategy" "nvidiaDriverRoot" "mps" | toJson | quote }}}
{{- if .configMap }}
    volumeMounts: [{name: available-configs, mountPath: /available-configs}]
  - name: {{ .program }}-sidecar
    image: {{ $image }}
    command: [config-manager]
    env:
      - {name: DEFAULT_CONFIG, value: {{ quote $v.config.default }}}
      - {name: FALLBACK_STRATEGIES, value: {{ join "," $v.config.fallbackStrategies | quote }}}
volumes: [{name: available-configs, configMap: {name: {{ .configMap }}}}]
{{- end }}
{{- end }}

{{- $programs := dict }}
{{- if $v.devicePlugin.enabled }}{{ $programs = dict "nvidia-device-plugin" "" "mps-control-daemon" "-mps-control-daemon" }}{{ end }}
{{- if $v.gfd.enabled }}{{ $_ := set $programs "gpu-feature-discovery" "-gpu-feature-discovery" }}{{ end }}
{{- range $program, $suffix := $programs }}
{{- $nodeSelector := merge (ternary (dict "nvidia.com/mps.capable" "true") dict (eq $program "mps-control-daemon")) ($v.nodeSelector | default dict) }}
{{- $pod := include "pod" (dict "root" $ "program" $program "configMap" $configMap "nodeSelector" $nodeSelector) }}
{{- $labels := include "selector" (list $ "nvidia-device-plugin") | fromYaml }}
{{- include "workload" (dict "kind" "DaemonSet" "name" (print $name $suffix) "labels" $labels "pod" $pod "podAnnotations" $annotations "updateStrategy" $v.updateStrategy) }}
{{- end }}
{{- if ternary $v.nfd.enabled $v.gfd.enabled (hasKey $v.nfd "enabled") }}{{ include "nfd" (list . $v.nfd) }}{{ end }}
