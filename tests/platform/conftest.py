import pytest

from tests.support import stack_text


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project in the current folder. Call it with a spec to write its stack, `prod`."""
    (tmp_path / "Pulumi.yaml").write_text("name: gpu-platform\nruntime: python\n")
    monkeypatch.chdir(tmp_path)
    return lambda spec="": (tmp_path / "Pulumi.prod.yaml").write_text(stack_text(spec))
