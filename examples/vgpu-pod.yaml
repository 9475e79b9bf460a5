# Stack: generic-nvidia
# 8 GiB and a quarter of the cores of one card of the pool `inference`.
apiVersion: v1
kind: Pod
metadata:
  name: vgpu-pod
  annotations:
    scheduling.volcano.sh/queue-name: production
spec:
  restartPolicy: Never
  schedulerName: volcano  # Only Volcano assigns a vGPU.
  containers:
    - name: main
      image: nvcr.io/nvidia/cuda:12.8.1-base-ubuntu22.04
      command: [nvidia-smi]
      resources:
        limits:
          volcano.sh/vgpu-number: 1  # Distinct cards, not shares.
          volcano.sh/vgpu-memory: 745  # Units of 11 MiB on this stack: `gpu-platform check` prints the unit.
          volcano.sh/vgpu-cores: 25
