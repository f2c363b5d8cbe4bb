"""The real server with the example tasks added, and a workspace whose commands only wait."""

import asyncio
import sys
import time
from functools import cached_property

from msgspec.structs import replace

from qgdiscovery import cli, registry
from qgdiscovery.workspace.base import CommandResult
from qgdiscovery.workspace.disabled import DisabledBackend, MemoryWorkspace
from tests.core.examples import STAR, SUBADDITIVITY, SUMS
from tests.staged_example import Sums, SumsTask

COMMAND = (sys.executable, "-m", "tests.server.example_server", "--port", "0")


class Waiting(MemoryWorkspace):
    """A command is a number of seconds. The output says how many commands have started."""

    runs = 0

    async def run(self, command):
        self.runs += 1
        number = self.runs
        await asyncio.sleep(float(command))
        return CommandResult(f"run {number} of {command}", 0)

    async def close(self):
        WaitingBackend.live -= 1


class WaitingBackend(DisabledBackend):
    def open(self, files, api_key):
        WaitingBackend.live += 1
        return Waiting(files | {"key": api_key.encode()})


class Slow(Sums, frozen=True):
    def verify(self, step, rows, earlier):
        time.sleep(3)


class SlowTask(SumsTask, frozen=True):
    @cached_property
    def problem(self):
        return Slow(10)


def main():
    from qgdiscovery.server import run

    async def start_backend(name, options):
        return WaitingBackend()

    examples = [replace(STAR, id="star"), replace(SUBADDITIVITY, id="subadditivity"), SUMS]
    tasks = [*registry._shipped(), *examples, SlowTask("slow", "sums", b"{}")]
    registry._shipped, run.start_backend = lambda: tasks, start_backend
    cli.main("serve")


if __name__ == "__main__":
    main()
