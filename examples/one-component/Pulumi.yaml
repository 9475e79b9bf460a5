name: batch
description: One component of gpu-platform, alone in another Pulumi program
runtime: python
