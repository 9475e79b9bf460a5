# Keeps one whole card busy, so that ACK's GPU dashboards have something to show. For the `ack` stack.
# TensorFlow 2.2 is built for CUDA 10.1, so it suits V100 and T4; newer cards need a newer image.
# On a cGPU pool, select that pool and ask for `aliyun.com/gpu-mem: 8` (GiB) in place of the card.
apiVersion: batch/v1
kind: Job
metadata:
  name: tensorflow-benchmark
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        gpu-platform/pool: training
      containers:
        - name: benchmark
          image: registry.cn-beijing.aliyuncs.com/ai-samples/gpushare-sample:benchmark-tensorflow-2.2.3
          workingDir: /root
          command: [bash, run.sh, --num_batches=50000, --batch_size=8]
          resources:
            limits:
              nvidia.com/gpu: 1
