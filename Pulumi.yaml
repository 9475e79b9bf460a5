name: gpu-platform
description: GPUs on Kubernetes, checked before anything is applied
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: .venv
stackConfigDir: stacks
config:
  # No resource may fall back to whichever cluster kubectl points at today.
  pulumi:disable-default-providers:
    value: [kubernetes]
