"""A local cluster with a real control plane and simulated GPU nodes."""

from gpu_platform_sandbox.errors import SandboxError
from gpu_platform_sandbox.metrics.target import Target
from gpu_platform_sandbox.sandbox import Sandbox

__all__ = ["Sandbox", "SandboxError", "Target"]
