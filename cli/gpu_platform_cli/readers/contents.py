"""Telling files apart, and collecting what they hold."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from gpu_platform.core.blueprint import KubeObject, Release
from gpu_platform.core.rules import Finding
from gpu_platform.core.source import InputError, Mistake, Source, unusable
from gpu_platform.core.tree import YamlMap, as_list, as_map, as_text, dig
from gpu_platform.core.versions import CHARTS
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform.review.input_rules import DUPLICATE_KEY, NOT_CHECKED
from gpu_platform_cli.readers.installers import kustomize
from gpu_platform_cli.readers.manifests import objects_in, refuse_templates
from gpu_platform_cli.readers.paths import InputFile
from gpu_platform_cli.readers.values import ChartChoice, chart_of_file, layered, misspelt_chart, values_in

_STACK_FILE = r"Pulumi\..+\.ya?ml"
_CLUSTER_FILE = r"cluster\.ya?ml"
_KUSTOMIZATION_FILE = r"kustomization\.ya?ml"
_CLUSTER_KEYS = {"cluster", "complete", "owners", "driver", "releases", "facts", "waivers", "waiver", "kubernetes"}
_NAME_THE_CHART = "if it holds Helm values, pass --chart NAME[@VERSION] or name it <chart>[@<version>].values.yaml"


class Contents:
    """What a set of files holds, by sort."""

    def __init__(self, chart: ChartChoice | None, other_stacks: bool) -> None:
        self.chart, self.other_stacks = chart, other_stacks
        self.stacks: list[InputFile] = []
        self.releases: list[Release] = []
        self.chosen: Release | None = None  # The values files that --chart speaks for, merged as `helm -f` does.
        self.objects: list[KubeObject] = []
        self.cluster_files: list[YamlMap] = []
        self.helmfiles: list[YamlMap] = []
        self.parent_charts: list[YamlMap] = []
        self.unsorted: dict[str, str] = {}  # The texts of files with no objects, which a release may name as values.
        self.findings: list[Finding] = []

    @property
    def empty(self) -> bool:
        declaring = self.helmfiles or self.parent_charts
        return not (self.stacks or self.releases or self.chosen or self.objects or self.cluster_files or declaring)

    def nothing_to_check(self, path: str) -> InputError:
        if passed_over := [Mistake(found.at, found.message, found.fix) for found in self.findings]:
            return InputError(*passed_over)
        fix = "give a stack file, <chart>[@<version>].values.yaml, manifests or a node list"
        return unusable(Source("<stdin>" if path == "-" else path), "holds nothing to check", fix)

    def add(self, file: InputFile) -> None:
        base = PurePath(file.name).name
        chart = chart_of_file(file.name)
        # Most JSON in a repository is something else, and some of it is not even JSON.
        stray_json = not (file.named or chart) and base.lower().endswith(".json")
        if file.unreadable and not (stray_json and file.unreadable.mistakes[0].at.line):
            raise file.unreadable
        if stray_json and '"kind"' not in file.text:
            return
        if re.fullmatch(_STACK_FILE, base):
            if file.named or (self.other_stacks and "gpu-platform:" in file.text):
                self.stacks.append(file)
            return
        duplicates: list[Mistake] = []
        try:
            documents = parse_documents(file.text, file.name, duplicates=duplicates)
            if re.fullmatch(_KUSTOMIZATION_FILE, base) and documents and isinstance(documents[0], YamlMap):
                documents[0].setdefault("apiVersion", f"{kustomize.GROUP}/v1beta1")  # kustomize asks for neither.
                documents[0].setdefault("kind", "Kustomization")
            objects = list(objects_in(documents))
            if "{{" in file.text:
                refuse_templates(objects)
        except InputError as error:
            if file.named or not _is_chart_template(file.name):
                raise
            self.findings.append(NOT_CHECKED.finding(*error.mistakes[0]))
            return
        self.objects += objects
        if objects or self._add_documents(file, documents, chart):
            self.findings += [DUPLICATE_KEY.finding(*mistake) for mistake in duplicates]

    def _add_documents(self, file: InputFile, documents: list[Any], chart: ChartChoice | None) -> bool:
        """False when the file is none of ours, or has a reader of its own."""
        first, base = dig(documents, 0), PurePath(file.name).name
        self.unsorted[file.name] = file.text
        if any(key.startswith("gpu-platform") for key in as_map(dig(first, "config"))):
            self.stacks += [file] if file.named or self.other_stacks else []
            return False
        if base.startswith("helmfile") or dig(first, "releases", 0, "chart"):
            self.helmfiles += [document for document in documents if isinstance(document, YamlMap)]
        elif base == "Chart.yaml":
            names = [as_text(dig(one, "name")) for one in as_list(dig(first, "dependencies"))]
            self.parent_charts += [first] if CHARTS.keys() & names else []
        elif re.fullmatch(_CLUSTER_FILE, base) and _CLUSTER_KEYS & as_map(first).keys():
            self.cluster_files += values_in(documents, file.name)
        elif self.chart and (chart.name == self.chart.name if chart else file.named or "values" in base):
            choice = self.chart._replace(version=self.chart.version or (chart.version if chart else None))
            layers = values_in(documents, file.name)
            self.chosen = layered(self.chosen or choice.release([], Source(file.name, 1)), layers)
        elif chart:
            self.releases.append(chart.release(values_in(documents, file.name), Source(file.name, 1)))
        else:
            self._pass_over(file, documents)
            return False
        return True

    def _pass_over(self, file: InputFile, documents: list[Any]) -> None:
        at = Source(file.name, 1)
        if meant := misspelt_chart(file.name):
            fix = f"if it is for {meant}, name it {meant}.values.yaml"
            self.findings.append(NOT_CHECKED.finding(at, "is not named after a chart that can be checked", fix))
        elif file.named and re.match(r"\s*NAME +STATUS +ROLES", file.text):
            raise unusable(at, "is kubectl's table, which has no labels", "use `kubectl get nodes -o yaml`")
        elif file.named and not documents:
            self.findings.append(NOT_CHECKED.finding(at, "is empty", "see whether the command that wrote it failed"))
        elif file.named:
            message = "holds no Kubernetes objects, and its name does not say which chart it is for"
            self.findings.append(NOT_CHECKED.finding(at, message, _NAME_THE_CHART))


def sort_files(files: Iterable[InputFile], chart: ChartChoice | None = None, *, other_stacks: bool = True) -> Contents:
    """Every unusable file is reported, not only the first."""
    contents, mistakes = Contents(chart, other_stacks), list[Mistake]()
    for file in files:
        try:
            contents.add(file)
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*mistakes)
    return contents


def _is_chart_template(name: str) -> bool:
    return any(folder.name == "templates" and (folder.parent / "Chart.yaml").is_file() for folder in Path(name).parents)
