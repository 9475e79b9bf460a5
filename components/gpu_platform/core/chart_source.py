"""Where a release's chart is loaded from."""

import os
from pathlib import Path
from typing import NamedTuple

from gpu_platform.core.blueprint import Release
from gpu_platform.core.source import unusable
from gpu_platform.core.versions import CHARTS

CHARTS_VARIABLE = "GPU_PLATFORM_CHARTS"
OFFLINE_VARIABLE = "GPU_PLATFORM_OFFLINE"


class ChartSource(NamedTuple):
    """As `helm install CHART --repo REPO` takes it."""

    chart: str
    repo: str | None = None


def chart_source(release: Release) -> ChartSource:
    address = os.environ.get(CHARTS_VARIABLE) or release.repository or CHARTS[release.chart].repository
    if "://" not in address:
        return ChartSource(chart_in_folder(Path(address), release))
    if os.environ.get(OFFLINE_VARIABLE) == "1":
        raise unusable(
            release.source,
            f"the chart {release.chart} is in a repository, and {OFFLINE_VARIABLE} is set",
            f"point {CHARTS_VARIABLE} or mirror.charts at a folder of charts",
        )
    if address.startswith("oci://"):
        return ChartSource(f"{address.rstrip('/')}/{release.chart}")
    return ChartSource(release.chart, address)


def chart_in_folder(folder: Path, release: Release) -> str:
    archive, unpacked = folder / f"{release.chart}-{release.version}.tgz", folder / release.chart
    if archive.is_file():
        return str(archive)
    if (unpacked / "Chart.yaml").is_file():
        return str(unpacked)
    raise unusable(
        release.source,
        f"{folder} holds neither {archive.name} nor {unpacked.name}/",
        f"fetch it: helm pull {release.chart} --version {release.version} --destination {folder}",
    )
