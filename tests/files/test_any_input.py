"""Whatever the files hold, `check` ends with status 0, 1 or 2, raises nothing, and prints no Secret.

GPU_PLATFORM_TEST_THOROUGH=1 tries every place in every sample, and not a seeded choice of them.
"""

import base64
import copy
import json
import os
import random
from importlib import import_module

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gpu_platform.core.source import InputError
from gpu_platform.core.yaml_io import dump, dump_documents, parse_documents
from gpu_platform_cli.readers.assembly import assemble
from gpu_platform_cli.readers.contents import sort_files
from gpu_platform_cli.readers.paths import InputFile
from gpu_platform_cli.readers.values import paths_in
from tests.files.samples import NODES, SECRET, SLICED, application, deployment, helm_release, text_of, thing
from tests.files.test_installers import SLICED_BY
from tests.support import ROOT, SHIPPED_STACKS, cli, stack_text

THOROUGH = bool(os.environ.get("GPU_PLATFORM_TEST_THOROUGH"))
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**18,
    "",
    "x",
    "²",
    "9" * 400,
    "1e99",
    "a: [",
    [],
    [None],
    ["x"],
    [[]],
    [{}],
    {},
    {"x": 1},
]
ENCODED = base64.b64encode(SECRET.encode()).decode()
SECRETS = [
    thing("v1", "Secret", "values", "flux", stringData={"values.yaml": f"mig: {SECRET}"}, data={"token": ENCODED}),
    helm_release(valuesFrom=[{"kind": "Secret", "name": "values"}]),
]
CLUSTER = {
    "cluster": {"kubernetes": "1.34", "distribution": "k3s"},
    "complete": True,
    "owners": {"driver": "host"},
    "releases": {"gpu-operator": {"name": "a", "namespace": "b"}},
    "facts": {"hosts": {"a": 1}},
    "waivers": [{"rule": "duplicate-key", "reason": "r", "pool": "p"}],
}
OWN = {
    "values-and-nodes": {"gpu-operator.values.yaml": SLICED, "nodes.yaml": NODES, "app.yaml": deployment()},
    "cluster": {"gpu-operator.values.yaml": SLICED, "cluster.yaml": CLUSTER},
    "secret": {"app.yaml": SECRETS},
    "parameters": {"app.yaml": application(parameters=[{"name": "toolkit.env[1].name", "value": "a"}])},
    **SLICED_BY,
}


def samples():
    """Ours, the shipped stacks, and the faulty input of every rule's case, so that a new rule is tried too."""
    yield from OWN.items()
    for name in SHIPPED_STACKS:
        yield name, {"Pulumi.x.yaml": (ROOT / "stacks" / f"Pulumi.{name}.yaml").read_text()}
    for module in sorted((ROOT / "tests" / "rules").glob("cases_*.py")):
        for case in import_module(f"tests.rules.{module.stem}").CASES:
            yield case.rule, {"Pulumi.x.yaml": stack_text(case.bad)} if isinstance(case.bad, str) else case.bad


def judged(texts):
    try:
        readings = assemble(sort_files(InputFile(name, text) for name, text in texts.items()))
        return [found for reading in readings for found in reading.verdict().findings]
    except InputError as error:
        return error.mistakes


def mutants(files, choose):
    """The files with one value, at any depth, replaced by one of another type."""
    texts = {name: text_of(content) for name, content in files.items()}
    parsed = {name: list(yaml.safe_load_all(text)) for name, text in texts.items()}
    places = [(name, path) for name, documents in parsed.items() for path in paths_in(documents)]
    for name, path in places if THOROUGH else choose.sample(places, min(len(places), 8)):
        for odd in choose.sample(ODD, 5 if THOROUGH else 1):
            documents = parent = copy.deepcopy(parsed[name])
            for part in path[:-1]:
                parent = parent[part]
            parent[path[-1]] = odd
            yield f"{name} {path} = {odd!r:.20}", texts | {name: dump_documents(documents)}


def test_a_value_of_any_type_in_any_place():
    crashes = {}
    for sample, files in samples():
        for change, texts in mutants(files, random.Random(sample)):
            try:
                assert SECRET not in str(judged(texts)) or "'kind')" in change
            except Exception as error:
                frame = pytest.ExceptionInfo.from_exception(error).traceback[-1]
                crashes.setdefault(f"{frame.path}:{frame.lineno + 1} {error!r:.100}", f"{sample}: {change}")
    assert not crashes, json.dumps(crashes, indent=1)


_PIECES = [*(bytes([byte]) for byte in b"\0\t\n\r :-#&*!|>'\"%@[]{},?\xff"), b"---\n", b"<<: ", b"{{", b"\\ud800"]
_FILES = [
    *((name, text_of(content).encode()) for files in OWN.values() for name, content in files.items()),
    ("nodes.json", json.dumps(NODES, indent=1).encode()),
    ("Pulumi.x.yaml", (ROOT / "stacks" / "Pulumi.generic-nvidia.yaml").read_bytes()),
]


@settings(max_examples=3000 if THOROUGH else 200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(_FILES),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(_PIECES) | st.binary(max_size=4)), max_size=3
    ),
    st.sampled_from(["text", "json", "sarif", "github"]),
)
def test_damaged_bytes(folder, file, edits, output):
    name, data = file
    for position, removed, added in edits:
        at = int(position * len(data))
        data = data[:at] + added + data[at + removed :]
    folder({name: data})
    result = cli("check", name, "--format", output)
    assert result.exit_code in (0, 1, 2)
    assert SECRET not in result.output
    assert ENCODED not in result.output


_TEXT = st.text(max_size=8) | st.sampled_from(["on", "y", "1e3", "0o7", "~", "1_0", "<<", "010", "1.30"])
_DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**18), 10**18) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
)


@settings(max_examples=150)
@given(st.dictionaries(_TEXT, _DATA, min_size=1, max_size=3))
def test_what_is_written_as_yaml_or_json_is_read_back(data):
    assert parse_documents(dump(data), "a.yaml") == parse_documents(json.dumps(data), "a.json") == [data]
