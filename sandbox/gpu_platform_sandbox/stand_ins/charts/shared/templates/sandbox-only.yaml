{{- if not (.Capabilities.APIVersions.Has "sandbox.gpu-platform.dev/v1") }}
{{- fail "This is the gpu-platform sandbox's stand-in chart, and this cluster is not a sandbox. Unset GPU_PLATFORM_CHARTS." }}
{{- end }}
