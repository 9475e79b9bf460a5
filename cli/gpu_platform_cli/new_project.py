"""The files of a new project: this repository's own program, stacks, policy pack and workflows."""

import json
from importlib.metadata import distribution
from pathlib import Path

from gpu_platform.core.tree import Values, dig

DISTRIBUTION = "pulumi-gpu-platform"
_COPIED = (
    "Pulumi.yaml",
    "__main__.py",
    "stacks/*.json",
    "policy/PulumiPolicy.yaml",
    "policy/__main__.py",
    ".github/workflows/*",
)


def project_files(profile: str | None) -> dict[str, str]:
    template = _template_folder()
    patterns = (*_COPIED, f"stacks/Pulumi.{profile or '*'}.yaml")
    paths = [path for pattern in patterns for path in sorted(template.glob(pattern))]
    files = {path.relative_to(template).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    installed = distribution(DISTRIBUTION)
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    requirements = requirements_text(origin, installed.version, with_ack=profile == "ack")
    return files | {"requirements.txt": requirements, ".gitignore": ".venv/\n__pycache__/\n"}


def _template_folder() -> Path:
    """A wheel carries a copy; an editable install runs from the checkout itself."""
    package = Path(__file__).parent
    return package / "project" if (package / "project").is_dir() else package.parent.parent


def requirements_text(origin: Values, version: str, *, with_ack: bool) -> str:
    """`origin` is pip's record of where the library came from. The library is not on PyPI, so a bare name won't do."""
    name = f"{DISTRIBUTION}[ack]" if with_ack else DISTRIBUTION
    if not (url := origin.get("url")):
        return f"# Not on PyPI: give pip the index or --find-links folder that it came from.\n{name}=={version}\n"
    if commit := dig(origin, "vcs_info", "commit_id"):
        # pip before 24 refuses `name @ git+file:///...` for its lack of a host.
        url = f"{origin['vcs_info']['vcs']}+{url.replace('file:///', 'file://localhost/')}@{commit}"
    if subdirectory := origin.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    local = (
        "# This path must exist wherever the project runs. For CI, point it at a git URL.\n" if "file:" in url else ""
    )
    return f"{local}{name} @ {url}\n"
