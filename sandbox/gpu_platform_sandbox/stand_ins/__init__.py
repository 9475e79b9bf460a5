"""Small charts that take the place of upstream's where those cannot be reached."""

import io
import re
import tarfile
import urllib.request
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import yaml

from gpu_platform_sandbox.data import Obj, load_yaml
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.stand_ins.catalogue import CHARTS
from gpu_platform_sandbox.toolchain.cache import offline

_SOURCES = Path(__file__).with_name("charts")
_UPSTREAM = "https://helm.ngc.nvidia.com/nvidia/index.yaml"


def upstream_is_reachable() -> bool:
    if offline():
        return False
    try:
        with urllib.request.urlopen(_UPSTREAM, timeout=5):
            return True
    except OSError:
        return False


def write_all(folder: Path, also: Mapping[str, str]) -> None:
    """Each chart as a folder, at its newest version, and as one archive per version.

    Pulumi takes a local chart's version from the chart, so only another archive shows it a change of version.
    """
    for name, chart in CHARTS.items():
        for path, text in chart_files(name, chart.versions[-1]).items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_text(text)
        for version in chart.versions:
            write_versions(folder, {name: version})
    write_versions(folder, also)


def write_versions(folder: Path, versions: Mapping[str, str]) -> None:
    for name, version in versions.items():
        archive = folder / f"{name}-{version}.tgz"
        if name in CHARTS and re.fullmatch(r"v?\d+\.\d+\.\d+[\w.+-]*", version) and not archive.exists():
            draft = archive.with_suffix(".draft")
            with tarfile.open(draft, "w:gz", compresslevel=1) as tar:
                for path, text in sorted(chart_files(name, version).items()):
                    entry = tarfile.TarInfo(f"{name}/{path}")
                    entry.size = len(text.encode())
                    tar.addfile(entry, io.BytesIO(text.encode()))
            draft.replace(archive)


def chart_files(name: str, version: str) -> dict[str, str]:
    chart = CHARTS[name]
    files = _read("shared") | _read(chart.source or name)
    about = f"The gpu-platform sandbox's stand-in for {name}. It installs nowhere else."
    metadata = {"apiVersion": "v2", "name": name, "version": version, "appVersion": version, "description": about}
    files["Chart.yaml"] = _dump(metadata)
    files["values.yaml"] = _dump(_merged(load_yaml(files["values.yaml"]), chart.defaults(version)))
    if chart.crds and chart.crds_are_templates:
        files["templates/crds.yaml"] = _dump(*chart.crds)
    elif chart.crds:
        # Helm installs crds/ before it renders anything. A real cluster does not know this kind, and stops it here.
        files["crds/0-sandbox-only.yaml"] = _dump(kinds.STAND_IN.new(name))
        files |= {f"crds/{crd['metadata']['name']}.yaml": _dump(crd) for crd in chart.crds}
    return files


@cache
def _read(source: str) -> dict[str, str]:
    folder = _SOURCES / source
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def _dump(*documents: Obj) -> str:
    return str(yaml.dump_all(documents, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)))


def _merged(base: Obj, over: Obj) -> Obj:
    return base | {key: _merged(base.get(key, {}), new) if isinstance(new, dict) else new for key, new in over.items()}
