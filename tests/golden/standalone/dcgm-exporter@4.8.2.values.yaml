nodeSelector:
  nvidia.com/gpu.present: "true"
tolerations:
- key: nvidia.com/gpu
  operator: Exists
  effect: NoSchedule
resources:
  requests:
    memory: 512Mi
  limits:
    memory: 1Gi
serviceMonitor:
  enabled: false
extraEnv:
- name: NVIDIA_RESOURCE_NAMES
  value: nvidia.com/gpu.shared
- name: KUBERNETES_VIRTUAL_GPUS
  value: "true"
runtimeClassName: nvidia
customMetrics: |
  DCGM_EXP_XID_ERRORS_COUNT, gauge, XID errors of the last five minutes by code.
  DCGM_FI_DEV_BAR1_USED, gauge, Used BAR1 memory in MiB.
  DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS, counter, Rows remapped after corrected errors.
  DCGM_FI_DEV_DEC_UTIL, gauge, Decoder busy time in percent.
  DCGM_FI_DEV_ECC_DBE_VOL_TOTAL, counter, Uncorrected memory errors since the last reset.
  DCGM_FI_DEV_ECC_SBE_VOL_TOTAL, counter, Corrected memory errors since the last reset.
  DCGM_FI_DEV_ENC_UTIL, gauge, Encoder busy time in percent.
  DCGM_FI_DEV_FB_FREE, gauge, Free memory in MiB.
  DCGM_FI_DEV_FB_USED, gauge, Used memory in MiB.
  DCGM_FI_DEV_GPU_TEMP, gauge, Core temperature in Celsius.
  DCGM_FI_DEV_GPU_UTIL, gauge, Busy time in percent.
  DCGM_FI_DEV_MEMORY_TEMP, gauge, Memory temperature in Celsius.
  DCGM_FI_DEV_MEM_CLOCK, gauge, Memory clock in MHz.
  DCGM_FI_DEV_MEM_COPY_UTIL, gauge, Memory busy time in percent.
  DCGM_FI_DEV_PCIE_REPLAY_COUNTER, counter, PCIe packets sent again.
  DCGM_FI_DEV_POWER_USAGE, gauge, Power draw in watts.
  DCGM_FI_DEV_POWER_VIOLATION, counter, Time slowed down by the power limit.
  DCGM_FI_DEV_ROW_REMAP_FAILURE, gauge, 1 when a row could not be remapped.
  DCGM_FI_DEV_SM_CLOCK, gauge, Core clock in MHz.
  DCGM_FI_DEV_THERMAL_VIOLATION, counter, Time slowed down by heat.
  DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION, counter, Millijoules since the driver was loaded.
  DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS, counter, Rows remapped after other errors.
  DCGM_FI_DEV_XID_ERRORS, gauge, Code of the last XID error.
  DCGM_FI_DRIVER_VERSION, label, Driver version.
  DCGM_FI_PROF_DRAM_ACTIVE, gauge, Ratio of cycles with memory traffic.
  DCGM_FI_PROF_GR_ENGINE_ACTIVE, gauge, Busy time as a ratio.
  DCGM_FI_PROF_PCIE_RX_BYTES, gauge, PCIe bytes received per second.
  DCGM_FI_PROF_PCIE_TX_BYTES, gauge, PCIe bytes sent per second.
  DCGM_FI_PROF_PIPE_TENSOR_ACTIVE, gauge, Ratio of cycles with tensor work.
  DCGM_FI_PROF_SM_ACTIVE, gauge, Ratio of cycles with work on the multiprocessors.
podAnnotations:
  gpu-platform/counters: 398ba36e02
