"""The rules about the exporter and Prometheus."""

from gpu_platform.core.rules import Rule

RULES: tuple[Rule, ...] = ()
