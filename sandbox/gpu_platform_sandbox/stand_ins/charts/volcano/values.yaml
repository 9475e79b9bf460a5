basic:
  image_registry: docker.io
  controller_image_name: volcanosh/vc-controller-manager
  scheduler_image_name: volcanosh/vc-scheduler
  admission_image_name: volcanosh/vc-webhook-manager
  image_pull_secret: ""
  image_pull_policy: Always
custom:
  admission_enable: true
  admission_replicas: 1
  controller_enable: true
  controller_replicas: 1
  controller_metrics_enable: true
  scheduler_enable: true
  scheduler_replicas: 1
  scheduler_metrics_enable: true
  leader_elect_enable: false
  metrics_enable: false
