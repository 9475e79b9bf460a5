# Stack: dgx-spark
# Four pods on the one GB10, each with one of its four slices. They take turns, and share its memory.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: time-slice
spec:
  replicas: 4
  strategy:
    type: Recreate  # A rolling update would wait for a fifth slice.
  selector:
    matchLabels:
      app: time-slice
  template:
    metadata:
      labels:
        app: time-slice
    spec:
      runtimeClassName: nvidia
      nodeSelector:
        gpu-platform/pool: spark
      containers:
        - name: main
          image: nvcr.io/nvidia/cuda:13.0.1-devel-ubuntu24.04
          command: [sh, -c, nvidia-smi -L && sleep infinity]
          resources:
            limits:
              nvidia.com/gpu: 1  # Never more: two slices are not twice the time.
