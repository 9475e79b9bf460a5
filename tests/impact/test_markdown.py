"""The comment: its size, and that nothing from a user's file acts in it."""

import re

import pytest

from gpu_platform_cli.formats.review_markdown import MARKER, text
from tests.support import cli, stack_text
from tools.review_example import example_comment

GITHUB_LIMIT = 65_536


@pytest.fixture
def diff(tmp_path):
    def run(old, new, form="markdown"):
        for name, spec in (("old", old), ("new", new)):
            (tmp_path / f"{name}.yaml").write_text(stack_text(spec))
        return cli("diff", tmp_path / "old.yaml", tmp_path / "new.yaml", "--format", form).output

    return run


def test_the_example_has_the_verdict_first_then_bars_then_folded_details():
    comment = example_comment()
    assert comment.splitlines()[0] == "### 🟠 Disruption: **evict** (GPU workloads stop on 1 node)"
    assert "| small | nvidia.com/gpu | `████████` 28 | `██░░░░░░` **8** (-20) | 1 (a100-1) |" in comment
    assert comment.index("| Pool |") < comment.index("<details><summary>Changes")


def test_a_huge_change_keeps_its_verdict_and_its_worst_pool(diff):
    pools = {f"pool-{n}-{'x' * 30}": {"gpu": "T4", "nodes": [f"node-{n}-{'y' * 50}"]} for n in range(300)}
    comment = diff({"pools": {"zzz": {"gpu": "T4", "nodes": ["gone"]}}}, {"pools": pools})

    assert len(comment.encode()) < GITHUB_LIMIT
    assert "**evict**" in comment.splitlines()[0]
    assert "| zzz |" in comment
    assert "more left out for size" in comment
    assert comment.count("<details") == comment.count("</details>")
    assert comment.rstrip().endswith(MARKER)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("</details><img src=x>", "&lt;/details&gt;&lt;img src=x&gt;"),
        ("a|b\n# c", r"a\|b # c"),
        ("[x](y) `z` *a* _b_ $c$", r"\[x\](y) \`z\` \*a\* \_b\_ \$c\$"),
        ("@team #12 https://a www.b", "@&#8203;team #&#8203;12 https:&#8203;//a www&#8203;.b"),
        ("\\|&lt;", r"\\\|&amp;lt;"),
        ("DCGM_FI_DEV nvidia.com/gpu", "DCGM_FI_DEV nvidia.com/gpu"),
    ],
)
def test_text_stays_text(typed, shown):
    assert text(typed) == shown


def test_every_field_of_a_change_is_escaped(diff):
    odd = "<b>|@all\n\x1b[2J"
    new = {"cluster": {"context": odd}, "values": {"gpu-operator": {odd: 1, "driver": {"version": odd}}}}
    comment = diff({}, new)
    assert "&lt;b&gt;" in comment
    assert not re.search(r"<b>|@all|\x1b", comment)
    assert "\x1b[2J" not in diff({}, new, "text")


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_raw_values_are_named_and_never_shown(diff, form):
    def with_password(word):
        values = {"registryPassword": word, "driver": {"env": [{"name": "PROXY", "value": f"http://me:{word}@proxy"}]}}
        return {"values": {"gpu-operator": values}}

    printed = diff(with_password("first-hush"), with_password("second-hush"), form)
    assert "registryPassword" in printed
    assert "driver.env" in printed
    assert "hush" not in printed
