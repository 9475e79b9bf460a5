basic:
  image_pull_policy: IfNotPresent
custom:
  scheduler_config_override: |
    actions: enqueue, allocate, backfill
    tiers:
    - plugins:
      - name: priority
      - name: gang
        enablePreemptable: false
      - name: conformance
    - plugins:
      - name: overcommit
      - name: drf
        enablePreemptable: false
      - name: deviceshare
        arguments:
          deviceshare.VGPUEnable: true
          deviceshare.SchedulePolicy: binpack
          deviceshare.ScheduleWeight: 10
      - name: predicates
      - name: proportion
      - name: nodeorder
      - name: binpack
        arguments:
          binpack.weight: 10
          binpack.resources: nvidia.com/gpu, nvidia.com/mig-1g.10gb
          binpack.resources.nvidia.com/gpu: 10
          binpack.resources.nvidia.com/mig-1g.10gb: 10
  scheduler_podLabels:
    gpu-platform/config-hash: h1320b09f2c
  default_tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
