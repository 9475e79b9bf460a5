"""Run a program under Pulumi's mocks, and keep what it registers. This shows wiring, never that `up` works."""

import asyncio
from typing import NamedTuple

import pulumi
from pulumi.runtime import rpc
from pulumi.runtime.mocks import MockMonitor


class Registered(NamedTuple):
    type: str
    name: str
    inputs: dict
    parent: str
    after: set  # The logical names of what it waits for.
    protect: bool
    retained: bool


class _Echo(pulumi.runtime.Mocks):
    def new_resource(self, args):
        return f"{args.name}-id", args.inputs

    def call(self, args):
        return {}


class _Recorder(MockMonitor):
    def __init__(self):
        super().__init__(_Echo())
        self.seen = []

    def RegisterResource(self, request):  # noqa: N802
        self.seen.append(
            Registered(
                request.type,
                request.name,
                rpc.deserialize_properties(request.object),
                request.parent.rpartition("::")[2],
                {urn.rpartition("::")[2] for urn in request.dependencies},
                request.protect,
                request.retainOnDelete,
            )
        )
        return super().RegisterResource(request)


def registered(program):
    """What `program()` registers, by logical name. Set GPU_PLATFORM_CHARTS, or unset GPU_PLATFORM_OFFLINE, first."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    recorder = _Recorder()
    pulumi.runtime.reset_options()
    pulumi.runtime.settings.set_root_resource(None)
    pulumi.runtime.set_mocks(recorder.mocks, project="gpu-platform", stack="test", monitor=recorder)

    @pulumi.runtime.test
    def run():
        program()

    try:
        run()
    finally:
        loop.run_until_complete(asyncio.sleep(0))
    return {one.name: one for one in recorder.seen if one.type != "pulumi:pulumi:Stack"}
