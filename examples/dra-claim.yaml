# Stack: dgx-spark-dra
# The GB10 through a claim, made from the template that the stack puts in the namespace `default`.
apiVersion: v1
kind: Pod
metadata:
  name: dra-claim
  namespace: default
spec:
  restartPolicy: Never
  resourceClaims:
    - name: gpu
      resourceClaimTemplateName: single-gpu
  containers:
    - name: main
      image: nvcr.io/nvidia/cuda:13.0.1-devel-ubuntu24.04
      command: [nvidia-smi, -L]
      resources:
        claims:
          - name: gpu
