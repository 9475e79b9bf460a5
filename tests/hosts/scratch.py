"""A scratch root for the host scripts. Their PATH has only text tools and a stub, so no real program can be reached."""

import shutil
import subprocess
import sys
from pathlib import Path

from gpu_platform.hosts.files import host_files
from tests.support import stack

_TEXT_TOOLS = ("cat", "cp", "grep", "mkdir", "mv", "rm", "sed", "sort", "tail", "touch", "tr")
UBUNTU = 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\n'
ROCKY = 'ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.5"\n'


def files_of(spec):
    return host_files(stack(spec).features.hosts)


def script_of(spec):
    return files_of(spec)["hosts/main/prepare.sh"]


def tools_in(folder, **stubs):
    folder.mkdir()
    for name in _TEXT_TOOLS:
        (folder / name).symlink_to(shutil.which(name))
    for name, source in stubs.items():
        shutil.copy(Path(__file__).with_name(source), folder / name)
        (folder / name).chmod(0o755)
    return folder


def bash(script, *arguments, **environment):
    command = [shutil.which("bash"), "--norc", script, *arguments]
    return subprocess.run(command, env=environment, cwd=script.parent, capture_output=True, text=True, timeout=60)


class Host:
    def __init__(self, folder):
        self.root, self.script = folder / "scratch root", folder / "prepare.sh"
        self.tools = tools_in(folder / "bin", chroot="stub.sh")
        self.write({"etc/os-release": UBUNTU, "stub/log": "", "stub/running": "containerd\ndocker\nkubelet\nk3s-agent"})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def read(self, name):
        return (self.root / name).read_text()

    def run(self, script, *arguments, status=0):
        self.script.write_text(script)
        done = bash(self.script, "--root", self.root, *arguments, PATH=str(self.tools), PYTHON=sys.executable)
        assert done.returncode == status, done.stderr
        assert status or done.stderr == ""
        return done

    @property
    def actions(self):
        return self.read("stub/log").splitlines()

    def snapshot(self):
        """Every file with its time of change. The stub's log is one of them, so a repeated command shows too."""
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode) for path in files}
