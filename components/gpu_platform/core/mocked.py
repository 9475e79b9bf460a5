"""Whether the program runs under Pulumi's mocks."""

import sys

import pulumi


def is_mocked() -> bool:
    """A unit test of the user's program must not reach a cluster."""
    mocks = sys.modules.get("pulumi.runtime.mocks")
    return mocks is not None and isinstance(pulumi.runtime.settings.get_monitor(), mocks.MockMonitor)
