# Stack: generic-nvidia
# One 1g.10gb instance of the pool `small`: a seventh of an A100, with its own memory.
apiVersion: batch/v1
kind: Job
metadata:
  name: mig-instance
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        gpu-platform/pool: small
      containers:
        - name: vector-add
          image: nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda12.5.0-ubuntu22.04
          resources:
            limits:
              nvidia.com/gpu: 1  # With several MIG sizes in a stack, the name becomes nvidia.com/mig-1g.10gb.
