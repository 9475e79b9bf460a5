{{- $v := .Values }}
{{- $name := include "fullname" . }}
{{- $provisioner := $v.storageClass.provisionerName | default (print "cluster.local/" $name) }}
{{- $env := list }}
{{- range $key, $value := dict "PROVISIONER_NAME" $provisioner "NFS_SERVER" (required "nfs.server is needed." $v.nfs.server) "NFS_PATH" $v.nfs.path }}
{{- $env = append $env (dict "name" $key "value" $value) }}
{{- end }}
{{- $container := dict "name" .Chart.Name "image" (print $v.image.repository ":" $v.image.tag) "env" $env }}
{{- $pod := printf "containers: [%s]%s" (toJson $container) (include "placement" $v) }}
{{- include "workload" (dict "kind" "Deployment" "name" $name "labels" (dict "app" .Chart.Name "release" .Release.Name) "pod" $pod) }}
{{- with $v.storageClass }}
{{- if .create }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .name }}
  annotations: {{ toJson (merge (ternary (dict "storageclass.kubernetes.io/is-default-class" "true") dict .defaultClass) .annotations) }}
provisioner: {{ $provisioner }}
allowVolumeExpansion: {{ .allowVolumeExpansion }}
reclaimPolicy: {{ .reclaimPolicy }}
volumeBindingMode: {{ .volumeBindingMode }}
mountOptions: {{ toJson ($v.nfs.mountOptions | default list) }}
parameters:
  {{- range $key, $value := pick . "archiveOnDelete" "onDelete" "pathPattern" }}
  {{ $key }}: {{ quote $value }}
  {{- end }}
{{- end }}
{{- end }}
