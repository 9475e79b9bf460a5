"""The README's picture: the real output of `check`, as an SVG."""

import io
import re
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner
from rich.console import Console
from rich.text import Text

from gpu_platform_cli.main import main

_ARGUMENTS = ["check", "-s", "generic-nvidia"]


def check_picture(root: Path) -> str:
    with chdir(root):
        printed = CliRunner().invoke(main, _ARGUMENTS, color=True, catch_exceptions=False).stdout
    console = Console(record=True, width=104, file=io.StringIO(), color_system="truecolor", force_terminal=True)
    console.print(Text.from_ansi(printed.rstrip()))
    svg = console.export_svg(title=f"gpu-platform {' '.join(_ARGUMENTS)}", unique_id="check")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    # Rich names a web font, which a README's image may not load.
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
