# Stack: generic-nvidia
# Two workers with eight cards each, in the queue `research`. Both start, or neither does.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: gang-job
spec:
  schedulerName: volcano
  queue: research
  minAvailable: 2
  plugins:
    env: []  # Gives each pod its VC_TASK_INDEX.
    svc: []  # Gives each pod a name that the others can resolve.
  policies:
    - event: PodEvicted
      action: RestartJob
  tasks:
    - name: worker
      replicas: 2
      template:
        spec:
          restartPolicy: Never
          nodeSelector:
            gpu-platform/pool: training
          containers:
            - name: main
              image: nvcr.io/nvidia/cuda:12.8.1-base-ubuntu22.04
              command: [sh, -c, 'echo "worker $VC_TASK_INDEX" && nvidia-smi -L']
              resources:
                limits:
                  nvidia.com/gpu: 8
