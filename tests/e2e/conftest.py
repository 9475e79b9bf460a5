"""The `deployed` fixture: a shipped stack after `pulumi up`, started once and shared by every test that asks for it.

A test runs on each shipped stack, or on those in its `stacks` mark. Tests marked `edits` run after those that only
read, and `destroys` last.
"""

from contextlib import ExitStack

import pytest

from tests.e2e.harness import sandboxed
from tests.support import SHIPPED_STACKS


def pytest_generate_tests(metafunc):
    if "deployed" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("stacks")
        metafunc.parametrize("deployed", mark.args if mark else SHIPPED_STACKS, indirect=True)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "e2e":
            item.add_marker(pytest.mark.sandbox)
    result = yield
    items.sort(key=_turn)
    return result


def _turn(item):
    stack = item.callspec.params.get("deployed", "") if hasattr(item, "callspec") else ""
    phase = [bool(stack and item.get_closest_marker(name)) for name in ("destroys", "edits")]
    return bool(item.get_closest_marker("sandbox")), stack, phase


class _OneAtATime:
    def __init__(self, folders):
        self.folders, self.running, self.stack, self.deployment = folders, ExitStack(), None, None

    def get(self, stack):
        if stack != self.stack:
            self.running.close()
            self.stack, self.deployment = stack, None
            deployment = self.running.enter_context(sandboxed(stack, self.folders.mktemp(stack)))
            deployment.up()
            self.deployment = deployment
        return self.deployment or pytest.fail(f"`pulumi up` of {stack} failed in an earlier test")


@pytest.fixture(scope="session")
def sandboxes(tmp_path_factory):
    keeper = _OneAtATime(tmp_path_factory)
    with keeper.running:
        yield keeper


@pytest.fixture
def deployed(request, sandboxes):
    return sandboxes.get(request.param)
