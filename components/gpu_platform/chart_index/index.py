"""The chart versions that are known."""

from gpu_platform.core.versions import CHARTS


def indexed_versions(chart: str) -> list[str]:
    return [pin.version for pin in CHARTS[chart].pins]
