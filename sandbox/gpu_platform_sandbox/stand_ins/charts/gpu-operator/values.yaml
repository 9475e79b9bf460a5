# Versions, and the defaults that changed between releases, are in catalogue.py.
nfd: {enabled: true}
psa: {enabled: false}
cdi: {nriPluginEnabled: false}
mig: {strategy: single}
hostPaths: {rootFS: /, driverInstallDir: /run/nvidia/driver}
clusterPolicy: {deployCR: true}
gpuCluster: {deployCR: false}
daemonsets:
  labels: {}
  priorityClassName: system-node-critical
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  updateStrategy: RollingUpdate
  rollingUpdate: {maxUnavailable: "1"}
operator:
  repository: nvcr.io/nvidia
  image: gpu-operator
  runtimeClass: nvidia
  priorityClassName: system-node-critical
  upgradeCRD: true
  cleanupCRD: false
  tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Equal, value: "", effect: NoSchedule}]
validator: {repository: nvcr.io/nvidia, image: gpu-operator}
driver:
  enabled: true
  repository: nvcr.io/nvidia
  image: driver
  kernelModuleType: auto
  usePrecompiled: false
  upgradePolicy: {autoUpgrade: true, maxParallelUpgrades: 1}
  manager: {repository: nvcr.io/nvidia/cloud-native, image: k8s-driver-manager}
toolkit: {enabled: true, repository: nvcr.io/nvidia/k8s, image: container-toolkit, installDir: /usr/local/nvidia}
devicePlugin:
  enabled: true
  repository: nvcr.io/nvidia
  image: k8s-device-plugin
  config: {create: false, name: "", default: "", data: {}}
  mps: {root: /run/nvidia/mps}
gfd: {enabled: true, repository: nvcr.io/nvidia, image: k8s-device-plugin}
dcgm: {enabled: false, repository: nvcr.io/nvidia/cloud-native, image: dcgm, version: 4.6.0-1-ubuntu24.04}
dcgmExporter:
  enabled: true
  repository: nvcr.io/nvidia/k8s
  image: dcgm-exporter
  config: {}
  service: {internalTrafficPolicy: Cluster}
  serviceMonitor: {interval: 15s, scrapeTimeout: 10s, honorLabels: false, additionalLabels: {}, relabelings: []}
migManager:
  enabled: true
  repository: nvcr.io/nvidia/cloud-native
  image: k8s-mig-manager
  config: {create: false, name: "", default: all-disabled, data: {}}
node-feature-discovery:
  image: {repository: registry.k8s.io/nfd/node-feature-discovery}
  priorityClassName: system-node-critical
  postDeleteCleanup: true
  master:
    tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Equal, value: "", effect: NoSchedule}]
  worker:
    tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Equal, value: "", effect: NoSchedule}
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
