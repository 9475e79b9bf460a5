"""The project as it was at a git revision. Nothing is checked out, and none of its code is run."""

import io
import os
import posixpath
import re
import subprocess
from typing import NamedTuple

from gpu_platform.core.source import InputError, Source, unusable
from gpu_platform.core.text_files import decode
from gpu_platform.core.tree import as_text, dig
from gpu_platform.core.yaml_io import parse_documents

# What decides, beside a stack file, what `pulumi up` does.
_LIBRARY = ("components", "__main__.py", "Pulumi.yaml", "Pulumi.yml", "requirements*.txt", "pyproject.toml", "*.lock")
_STACK_FILE = re.compile(r"Pulumi\.(.+)\.ya?ml")


class Base(NamedTuple):
    ref: str
    commit: str
    branch_point: bool  # False when the history is too short to find it, and `commit` is the ref's own.


class StoredFile(NamedTuple):
    name: str  # As `ref:path`.
    content: bytes


def _git(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], input=stdin, capture_output=True, check=False)
    except OSError as error:
        fix = "install git, or compare two files: gpu-platform diff OLD NEW"
        raise unusable(Source("--base"), f"git cannot be run: {error.strerror}", fix) from None


def _output(*arguments: str, stdin: bytes = b"") -> bytes:
    done = _git(*arguments, stdin=stdin)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        fix = "run this in a git checkout of the project, or compare two files: gpu-platform diff OLD NEW"
        raise unusable(Source("--base"), f"git {arguments[0]} failed: {cause}", fix)
    return done.stdout


def _names(*arguments: str) -> list[str]:
    return [os.fsdecode(name) for name in _output(*arguments).split(b"\0") if name]


def find_base(ref: str) -> Base:
    """Where this branch left `ref`, as a pull request shows it: what others have merged since is not our change."""
    shallow = _output("rev-parse", "--is-shallow-repository").strip() == b"true"
    commit = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").stdout.decode().strip()
    if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
        raise _missing(ref, shallow)
    fork = _git("merge-base", commit, "HEAD").stdout.decode().strip()
    return Base(ref, fork or commit, bool(fork))


def _missing(ref: str, shallow: bool) -> InputError:
    at = Source("--base")
    if _git("rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{ref}").returncode == 0:
        return unusable(at, f"git has no commit called {ref!r}", f"did you mean 'origin/{ref}'?")
    if shallow:
        fix = "fetch its history: `git fetch --unshallow origin BRANCH`, or `fetch-depth: 0` for actions/checkout"
        return unusable(at, f"{ref!r} is not in this shallow clone", fix)
    return unusable(at, f"git has no commit called {ref!r}", "check the spelling, or fetch it: git fetch origin BRANCH")


def stacks_at(base: Base) -> dict[str, StoredFile]:
    """The stack files by stack name, from the folder that the project named at that revision."""
    folder = "."
    for name, content in _read(base, ["Pulumi.yml", "Pulumi.yaml"]).items():
        label = f"{base.ref}:{name}"
        try:
            folder = as_text(dig(parse_documents(decode(content, label), label), 0, "stackConfigDir")) or "."
        except InputError:
            folder = "stacks"  # The change may be the repair of this very file.
    paths = sorted(_names("ls-tree", "-z", "--name-only", base.commit, "--", f"{folder}/"), reverse=True)
    by_stack = {match[1]: path for path in paths if (match := _STACK_FILE.fullmatch(posixpath.basename(path)))}
    contents = _read(base, list(by_stack.values()))
    return {name: StoredFile(f"{base.ref}:{path}", contents.get(path, b"")) for name, path in by_stack.items()}


def _read(base: Base, paths: list[str]) -> dict[str, bytes]:
    """Those of the files that exist, through one git process."""
    prefix = os.fsdecode(_output("rev-parse", "--show-prefix")).removesuffix("\n")
    paths = [path for path in paths if "\n" not in path]
    requests = "".join(f"{base.commit}:{posixpath.normpath(prefix + path)}\n" for path in paths)
    answers = io.BytesIO(_output("cat-file", "--batch", "--follow-symlinks", stdin=os.fsencode(requests)))
    found = {}
    for path in paths:
        *_, kind, size = answers.readline().split()
        content = answers.read(int(size) + 1)[:-1] if size.isdigit() else b""
        if kind == b"blob":
            found[path] = content
    return found


def library_changes(base: Base) -> list[str]:
    """The changed files of the library, the program, or the pins of either."""
    tracked = _names("diff", "-z", "--name-only", "--no-renames", "--relative", base.commit, "--", *_LIBRARY)
    untracked = _names("ls-files", "-z", "--others", "--exclude-standard", "--", *_LIBRARY[:-1])
    return sorted(path for path in {*tracked, *untracked} if "__pycache__" not in path)
