import json
import re

import jsonschema
import pytest
import yaml

from gpu_platform.schema import stack_schema
from gpu_platform.spec import PlatformSpec
from tests.support import ROOT, SHIPPED_STACKS, stack
from tools.generate import GOLDEN, generated_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
POOLS = {"notebooks": {"gpu": "A10", "nodes": ["a10-1"]}}  # For a fragment that has none.
SECTIONS = {field.alias for field in PlatformSpec.model_fields.values()}


def specs_in(page):
    """Whole stack files, and fragments of a spec. A cluster.yaml shares some of their keys."""
    for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        for document in (one for one in yaml.safe_load_all(block) if isinstance(one, dict)):
            if "config" in document:
                yield document["config"]["gpu-platform:spec"]
            elif set(document) & SECTIONS and "owners" not in document:
                yield document


@pytest.mark.parametrize("spec", [pytest.param(spec, id=page.name) for page in PAGES for spec in specs_in(page)])
def test_every_spec_in_the_docs_loads(spec):
    assert stack({"pools": POOLS} | spec).blueprint.nodes


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^-\w ]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_generated_files_are_fresh():
    files = generated_files()
    stale = [
        str(path) for path, text in files.items() if not (ROOT / path).exists() or (ROOT / path).read_text() != text
    ]
    stale += [str(path) for path in (ROOT / GOLDEN).glob("*/*") if path.relative_to(ROOT) not in files]
    assert stale == [], "run `make generate`, and review what changed"


@pytest.mark.parametrize("name", SHIPPED_STACKS)
def test_a_shipped_stack_names_the_schema_and_meets_it(name):
    path = ROOT / f"stacks/Pulumi.{name}.yaml"
    schema = path.parent / re.match(r"# yaml-language-server: \$schema=(.*)", path.read_text())[1]
    jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(schema.read_text()))


@pytest.mark.parametrize(
    ("old", "new"),
    [("replicas: 4", "replicas: 1"), ("gpusPerNode", "gpuPerNode"), ('"1.34"', "1.30"), ("gpu-operator:", "operator:")],
)
def test_the_schema_refuses_what_the_loader_does(old, new):
    text = (ROOT / "stacks/Pulumi.dgx-spark.yaml").read_text().replace(old, new)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), stack_schema())


def test_every_key_has_a_description():
    assert (
        re.findall(r"^\| `(\S+)` .* \|  \|$", (ROOT / "docs/spec.md").read_text().partition("## Cards")[0], re.M) == []
    )
