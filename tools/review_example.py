"""Prints the review comment for an example change to a shipped stack: python -m tools.review_example"""

from pathlib import Path

from gpu_platform.stack_file import parse_stack
from gpu_platform_cli.formats.review import Review
from gpu_platform_cli.formats.review_markdown import MARKER, as_markdown
from gpu_platform_cli.readers.reviews import review_stack
from gpu_platform_cli.readers.stack_pairs import StackPair

STACK = "generic-nvidia"
FILE = f"stacks/Pulumi.{STACK}.yaml"
EDITS = {"replicas: 4": "replicas: 8", "{1g.10gb: 7}": "{3g.40gb: 2}"}


def example_comment() -> str:
    before = after = (Path(__file__).parent.parent / FILE).read_text()
    for old, new in EDITS.items():
        if old not in after:
            raise SystemExit(f"{FILE} no longer has {old!r}: change EDITS in {Path(__file__).name}")
        after = after.replace(old, new, 1)
    pair = StackPair(STACK, parse_stack(before, FILE).blueprint, parse_stack(after, FILE).blueprint)
    return as_markdown(Review((review_stack(pair),))).removesuffix(MARKER).strip()


if __name__ == "__main__":
    print(example_comment())
