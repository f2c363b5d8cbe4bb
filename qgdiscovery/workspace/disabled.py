"""No sandbox: no commands, and a small store of files in memory."""

from collections.abc import Mapping

from qgdiscovery.errors import Flaw, quote
from qgdiscovery.workspace.base import CommandResult, NoShell, Workspace

MAX_FILES = 64
MAX_BYTES = 2**20


class MemoryWorkspace:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(files)

    async def run(self, command: str) -> CommandResult:
        raise NoShell

    async def read(self, path: str, limit: int) -> bytes:
        if path not in self.files:
            raise Flaw(f"{quote(path)}: no such file")
        return self.files[path][:limit]

    async def write(self, path: str, data: bytes) -> None:
        # These files may move to a sandbox, so refuse whatever a file system would.
        if len(name := path.encode()) > 2_048 or max(map(len, name.split(b"/"))) > 255:
            raise Flaw(f"{quote(path)}: file name too long")
        for other in self.files:
            if other.startswith(path + "/"):
                raise Flaw(f"{quote(path)}: it is a folder")
            if path.startswith(other + "/"):
                raise Flaw(f"{quote(path)}: {quote(other)} is a file, not a folder")
        files = self.files | {path: data}
        if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
            raise Flaw(f"the workspace is full: it holds {MAX_FILES} files and {MAX_BYTES:,} bytes")
        self.files = files

    async def close(self) -> None:
        self.files = {}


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
