image: {repository: registry.k8s.io/sig-storage/nfs-subdir-external-provisioner, tag: v4.0.2}
nfs: {path: /nfs-storage}
storageClass:
  create: true
  name: nfs-client
  defaultClass: false
  allowVolumeExpansion: true
  reclaimPolicy: Delete
  archiveOnDelete: true
  volumeBindingMode: Immediate
  annotations: {}
