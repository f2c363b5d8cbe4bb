"""No sandbox: no commands, and a small store of files in memory."""

from collections.abc import Mapping

from qgdiscovery.errors import Flaw, quote
from qgdiscovery.workspace.base import CommandResult, NoShell, Workspace

MAX_FILES = 64
MAX_BYTES = 2**20


class MemoryWorkspace:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = dict(files)

    async def run(self, command: str) -> CommandResult:
        raise NoShell

    async def read(self, path: str, limit: int) -> bytes:
        if path not in self._files:
            raise Flaw(f"{quote(path)}: no such file")
        return self._files[path][:limit]

    async def write(self, path: str, data: bytes) -> None:
        files = self._files | {path: data}
        if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
            raise Flaw(f"the workspace is full: it holds {MAX_FILES} files and {MAX_BYTES:,} bytes")
        self._files = files

    async def close(self) -> None:
        self._files = {}


class DisabledBackend:
    name = "disabled"
    live = 0

    async def start(self) -> None:
        """There is nothing to prepare."""

    async def stop(self) -> None:
        """There is nothing to free."""

    def has_shell(self, api_key: str) -> bool:
        return False

    def open(self, files: Mapping[str, bytes], api_key: str) -> Workspace:
        return MemoryWorkspace(files)
