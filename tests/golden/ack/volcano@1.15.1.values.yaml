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
      - name: predicates
      - name: proportion
      - name: nodeorder
      - name: binpack
        arguments:
          binpack.weight: 10
          binpack.resources: nvidia.com/gpu
          binpack.resources.nvidia.com/gpu: 10
  scheduler_podLabels:
    gpu-platform/config-hash: h20b8aa2e15
  default_tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
