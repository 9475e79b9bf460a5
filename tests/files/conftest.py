import pytest

from tests.files.samples import write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files into an empty current folder."""
    monkeypatch.chdir(tmp_path)
    return lambda files: write(tmp_path, files)
