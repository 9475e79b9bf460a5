# Stack: generic-nvidia
# One whole card of the pool `training`. The log ends in "Test PASSED".
apiVersion: v1
kind: Pod
metadata:
  name: vector-add
spec:
  restartPolicy: Never
  # Slices of the pool `notebooks` have the same resource name, so only the selector makes it a whole card.
  nodeSelector:
    gpu-platform/pool: training
  containers:
    - name: vector-add
      image: nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda12.5.0-ubuntu22.04
      resources:
        limits:
          nvidia.com/gpu: 1
