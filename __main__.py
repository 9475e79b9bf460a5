"""The Pulumi program: the stack file says what, the library does the rest."""

import pulumi

from gpu_platform import GpuPlatform, configured_stack

platform = GpuPlatform("gpu", configured_stack())

for name, value in platform.outputs.items():
    pulumi.export(name, value)
