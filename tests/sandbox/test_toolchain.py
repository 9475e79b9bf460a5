import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpu_platform_sandbox.toolchain.cache import cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_an_interrupted_install_starts_again_from_nothing():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", interrupted)
    folder = cached("tool", lambda folder: (folder / "whole").touch())
    assert [(folder / name).exists() for name in ("half", "whole")] == [False, True]


def test_callers_at_the_same_time_share_one_install():
    installs = []

    def install(folder):
        installs.append(folder)
        time.sleep(0.1)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cached("tool", install), range(4))) == set(installs)
    assert len(installs) == 1
