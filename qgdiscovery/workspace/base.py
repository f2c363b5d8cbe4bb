"""What an episode needs of a workspace, and what a server needs of a back end."""

import posixpath
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from qgdiscovery.errors import Flaw, quote

FOLDER = "/workspace"
COMMAND_SECONDS = 30.0
#: The most of a command's output that is kept, half from the head and half from the tail.
OUTPUT_BYTES = 12_000


class WorkspaceFault(Exception):
    """The infrastructure failed. Never raised for something that the agent's code did."""


class NoShell(Exception):
    """This workspace runs no commands."""


class CommandResult(Struct, frozen=True):
    #: Standard output and error together, cut to OUTPUT_BYTES with the cut marked.
    output: str
    exit_code: int
    timed_out: bool = False


class Workspace(Protocol):
    """One episode's files and shell. Calls come one at a time, and only `close` interrupts one.

    Paths have been through `resolve_path`. A method raises Flaw for the agent's mistakes and
    WorkspaceFault for ours.
    """

    async def run(self, command: str) -> CommandResult: ...

    async def read(self, path: str, limit: int) -> bytes:
        """The first `limit` bytes of a regular file inside the workspace."""

    async def write(self, path: str, data: bytes) -> None:
        """Create or replace a file, and any missing folders."""

    async def close(self) -> None:
        """Free everything. It never raises, and may be called again."""


class Backend(Protocol):
    """Makes workspaces between `start` and `stop`."""

    name: str

    @property
    def live(self) -> int:
        """How many sandboxes episodes now hold."""

    async def start(self) -> None: ...

    async def stop(self) -> None: ...

    def has_shell(self, api_key: str) -> bool:
        """Whether a session with this OpenReward key can run commands."""

    def open(self, files: Mapping[str, bytes], api_key: str) -> Workspace:
        """A workspace that starts with `files`. Any sandbox starts on first use, not here."""


def resolve_path(path: str) -> str:
    """An agent's path, relative to the workspace folder, with no `.` or `..` left in it."""
    if not 0 < len(path) <= 1_024 or not path.isprintable():
        raise Flaw(f"the path {quote(path)} must be 1 to 1,024 printable characters")
    full = posixpath.normpath(posixpath.join(FOLDER, path))
    if full == FOLDER or path.endswith("/"):
        raise Flaw(f"{quote(path)} is a folder, not a file")
    if not full.startswith(FOLDER + "/"):
        raise Flaw(f"{quote(path)} is outside the workspace folder, {FOLDER}")
    return full.removeprefix(FOLDER + "/")
