"""An episode's workspace: files in memory until its first command, and in a sandbox from then on.

A trainer drops episodes with a fault, so no command may be able to cause one. A sandbox that is
lost once commands have run is therefore replaced, and the agent told so in an ordinary result.
The one fault is that a new sandbox, which no command has touched, does not work.
"""

import asyncio
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from qgdiscovery.errors import Flaw, quote
from qgdiscovery.workspace.base import OUTPUT_BYTES, CommandResult, WorkspaceFault
from qgdiscovery.workspace.disabled import MemoryWorkspace
from qgdiscovery.workspace.sandbox import Reply, Request, Sandbox, SandboxLost

if TYPE_CHECKING:
    from qgdiscovery.workspace.pool import SandboxBackend

CLOSED = "the workspace has been closed"
REPLACED = "the sandbox stopped working and was replaced; the files that you made are gone"
KILLED = "\n[Killed. The usual cause is the sandbox's limit of 2 GB of memory.]"
CONTROL_CODES = dict.fromkeys({*range(32), *range(127, 160)} - set(b"\t\n\r"), "\ufffd")

log = logging.getLogger(__name__)


class SandboxedWorkspace:
    def __init__(self, backend: "SandboxBackend", files: Mapping[str, bytes], api_key: str) -> None:
        self._backend = backend
        self._api_key = api_key
        self._first_files = files
        self._memory = MemoryWorkspace(files)
        self._sandbox: Sandbox | None = None
        self._call: asyncio.Task[Reply] | None = None
        self._closing: asyncio.Task[None] | None = None

    async def run(self, command: str) -> CommandResult:
        seconds = self._backend.options.command_seconds
        reply = await self._ask(Request("run", "", command.encode(), OUTPUT_BYTES, seconds))
        if reply.error:
            return CommandResult(f"[The command failed: {reply.error}.]", 126)
        output = reply.data.decode(errors="replace").translate(CONTROL_CODES)
        note = KILLED if reply.exit_code == 137 else ""
        return CommandResult(output + note, reply.exit_code, reply.timed_out)

    async def read(self, path: str, limit: int) -> bytes:
        if await self._in_memory():
            return await self._memory.read(path, limit)
        return (await self._transfer(Request("read", path, limit=limit)))[:limit]

    async def write(self, path: str, data: bytes) -> None:
        if await self._in_memory():
            await self._memory.write(path, data)
        else:
            await self._transfer(Request("write", path, data))

    async def close(self) -> None:
        if self._closing is None:
            self._closing = asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        if self._call is not None:
            self._call.cancel()
            await asyncio.wait([self._call])
        await self._discard()
        await self._memory.close()
        self._backend.users.discard(self)

    async def _in_memory(self) -> bool:
        await self._settle()
        return self._sandbox is None

    async def _settle(self) -> None:
        """Wait out the last call, which goes on even if its caller has been cancelled."""
        if self._call is not None and not self._call.done():
            await asyncio.wait([self._call])
        if self._closing is not None:
            raise Flaw(CLOSED)

    async def _transfer(self, request: Request) -> bytes:
        reply = await self._ask(request)
        if reply.error:
            raise Flaw(f"{quote(request.path)}: {reply.error}")
        return reply.data

    async def _ask(self, request: Request) -> Reply:
        await self._settle()
        self._backend.users.add(self)
        self._call = asyncio.create_task(self._exchange(request))
        await self._settle()
        return self._call.result()

    async def _exchange(self, request: Request) -> Reply:
        sandbox = self._sandbox or await self._start()
        try:
            return await sandbox.ask(request)
        except SandboxLost as error:
            log.warning("Replacing a sandbox that was lost: %s", error)
        await self._discard()
        self._memory = MemoryWorkspace(self._first_files)
        await self._start()
        return Reply(error=REPLACED)

    async def _start(self) -> Sandbox:
        # The first sandbox may have died while it waited in the pool.
        for fresh in (False, True):
            sandbox = self._sandbox = await self._backend.take(self._api_key, fresh=fresh)
            try:
                for path, data in self._memory.files.items():
                    if cause := (await sandbox.ask(Request("write", path, data))).error:
                        raise SandboxLost(cause)
            except SandboxLost as error:
                failure = f"the sandbox would not start: {error}"
                await self._discard()
            else:
                return sandbox
        log.error("%s", failure)
        raise WorkspaceFault(failure)

    async def _discard(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox is not None:
            await self._backend.discard(sandbox)
