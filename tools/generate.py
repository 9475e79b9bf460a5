"""`make generate`: write every file that is derived from the code. A test fails when one is stale."""

import json
import re
from pathlib import Path

from gpu_platform import load_stack
from gpu_platform.schema import stack_schema
from gpu_platform.stack_file import stack_files
from gpu_platform_cli.rendering.plain import plain_files
from tools.command_reference import command_reference
from tools.picture import check_picture
from tools.review_example import example_comment
from tools.rule_reference import rule_reference
from tools.spec_reference import spec_reference

ROOT = Path(__file__).parent.parent
GOLDEN = Path("tests/golden")


def generated_files() -> dict[Path, str]:
    return {
        Path("stacks/stack.schema.json"): json.dumps(stack_schema(), indent=2) + "\n",
        Path("docs/spec.md"): spec_reference(),
        Path("docs/rules.md"): rule_reference(),
        Path("docs/commands.md"): command_reference(),
        Path("docs/check.svg"): check_picture(ROOT),
        Path("README.md"): _with_review_example((ROOT / "README.md").read_text(encoding="utf-8")),
        **{
            GOLDEN / stack / name: text
            for stack, path in stack_files(ROOT).items()
            for name, text in plain_files(load_stack(path), GOLDEN).items()
        },
    }


def _with_review_example(readme: str) -> str:
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in example_comment().splitlines())
    return re.sub(r"(?s)(?<=<!-- review example -->\n).*(?=<!-- end -->)", lambda _: f"\n{quoted}\n", readme)


def main() -> None:
    files = generated_files()
    for path in (ROOT / GOLDEN).glob("*/*"):
        path.unlink()
    for path, text in files.items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
