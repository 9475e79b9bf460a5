"""Add chart folders to the chart index: `python -m tools.index_chart FOLDER...`.

It keeps key names and types only, from the values, the templates and the subcharts. It fetches nothing.
"""

import re
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from gpu_platform.chart_index.index import EVERY_ENTRY, Keys, Shape, indexed_versions, keys_of, write_index
from gpu_platform.core.tree import Values, as_list, as_map, as_text, dig, merge
from gpu_platform.core.versions import CHARTS
from gpu_platform.core.yaml_io import parse_documents
from tools.template_uses import Key, Use, Uses, template_uses

ChartFiles = Mapping[str, str]
_WHOLE = {Use.COPIED, Use.RANGED, Use.PASSED, Use.INSPECTED, Use.PRINTED}
# Kubernetes fixes the type of these, and charts often give them a default of another.
_COPIED_BY_NAME = {
    r"(labels|annotations|nodeselector|_ns|^data)$": Shape.TEXT_MAP,
    r"env(s|vars)?$": Shape.ENV,
    r"(tolerations|pullsecrets|volumes|volumemounts|args|arguments|topologyspreadconstraints)$": Shape.LIST,
    r"(affinity|resources|securitycontext|_sc)$": Shape.MAP,
}


def chart_files(folder: Path) -> dict[str, str]:
    """By path inside the chart, with archived subcharts opened."""
    files = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder)
        if path.suffix != ".tgz":
            files[name.as_posix()] = path.read_text(errors="replace")
            continue
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (stream := archive.extractfile(member)):
                    files[(name.parent / member.name).as_posix()] = stream.read().decode(errors="replace")
    return files


def index_of(files: ChartFiles) -> Keys:
    return {".".join(key): shape for key, shape in sorted(_shapes(*_read(files)))}


def _document(files: ChartFiles, name: str) -> Values:
    return as_map(dig(parse_documents(files.get(name, ""), name), 0))


def _read(files: ChartFiles) -> tuple[Values, Uses]:
    """The defaults and their uses, with each subchart's under its name."""
    defaults = _document(files, "values.yaml")
    uses = template_uses([text for name, text in files.items() if name.startswith("templates/")])
    uses[("global",)].add(Use.INSPECTED)
    dependencies = as_list(_document(files, "Chart.yaml").get("dependencies"))
    subcharts = {name.split("/")[1] for name in files if re.fullmatch(r"charts/[^/]+/Chart\.yaml", name)}
    for name in sorted(subcharts | {dependency["name"] for dependency in dependencies}):
        dependency: Values = next((one for one in dependencies if one["name"] == name), {})
        alias, prefix = dependency.get("alias", name), f"charts/{name}/"
        inner = {path.removeprefix(prefix): text for path, text in files.items() if path.startswith(prefix)}
        inner_defaults, inner_uses = _read(inner)
        defaults = merge({alias: inner_defaults}, defaults)
        for key, found in inner_uses.items():
            uses[(alias, *key)] |= found if key else set()
        uses[(alias,)] |= {Use.ENTERED} if inner else {Use.INSPECTED}
        for condition in filter(None, as_text(dependency.get("condition")).split(",")):
            switch = tuple(condition.strip().split("."))
            uses[switch[:-1]].add(Use.ENTERED)
            uses[switch].add(Use.TESTED)
    return defaults, uses


def _shapes(defaults: Any, uses: Uses, parent: Key = (), closed: bool = True) -> Iterator[tuple[Key, Shape]]:
    read = {key[-1] for key in list(uses) if key and key[:-1] == parent} - {EVERY_ENTRY}
    for name in read | as_map(defaults).keys():
        key, default = (*parent, name), dig(defaults, name)
        shape = _shape(name, default, uses[key])
        shape = Shape.MAP if shape.is_section and not closed else shape
        yield key, shape
        # The keys of a free-form map's default are kept too, which lets a near miss of one be reported.
        if Use.ENTERED in uses[key] or shape is Shape.MAP:
            yield from _shapes(default, uses, key, closed=shape.is_section)
        if isinstance(default, dict) and _only_printed(uses[(*key, EVERY_ENTRY)]):
            yield (*key, EVERY_ENTRY), Shape.STRING


def _only_printed(uses: set[Use]) -> bool:
    return uses - {Use.READ, Use.TESTED} == {Use.PRINTED}


def _shape(name: str, default: Any, uses: set[Use]) -> Shape:
    if Use.ENTERED in uses and not uses & _WHOLE:
        return Shape.REQUIRED_SECTION if Use.ENTERED_UNGUARDED in uses and default is not None else Shape.SECTION
    if Use.INSPECTED in uses or not uses or {Use.COPIED, Use.PRINTED} <= uses:
        return Shape.ANY
    if isinstance(default, bool) and Use.COPIED not in uses:
        return Shape.SWITCH if uses - {Use.READ} == {Use.TESTED} else Shape.BOOLEAN
    if uses & {Use.COPIED, Use.RANGED} or (isinstance(default, dict | list) and Use.PRINTED not in uses):
        return _collection(name, default, copied=Use.COPIED in uses)
    if isinstance(default, dict | list) or not (default or Use.PRINTED in uses):
        return Shape.ANY
    return Shape.NUMBER if isinstance(default, int | float) else Shape.STRING


def _collection(name: str, default: Any, *, copied: bool) -> Shape:
    named = next((shape for pattern, shape in _COPIED_BY_NAME.items() if re.search(pattern, name.lower())), None)
    if copied and named and (not default or isinstance(default, list) == (named in (Shape.LIST, Shape.ENV))):
        return named
    if isinstance(default, list):
        return Shape.LIST if default else Shape.USUALLY_LIST
    if isinstance(default, dict):
        return Shape.MAP if default else Shape.USUALLY_MAP
    return Shape.ANY


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    for folder in folders:
        files = chart_files(folder)
        about = _document(files, "Chart.yaml")
        # A chart in a source tree often has a placeholder for a version, so a folder may be named <chart>@<version>.
        name, _, version = folder.name.partition("@")
        name, version = (name, version) if version else (about.get("name", ""), as_text(about.get("version")))
        if name not in CHARTS:
            raise click.ClickException(f"{folder} holds no chart of core/versions.py")
        versions = {known: keys_of(name, known) for known in indexed_versions(name)}
        keys = versions[CHARTS[name].spell(version)] = index_of(files)
        write_index(name, versions)
        click.echo(f"{name} {version}: {len(keys)} keys")


if __name__ == "__main__":
    main()
