"""A back end's sandboxes: a cap on how many are alive, and a few that are started ahead."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Coroutine, Mapping

from qgdiscovery.workspace import SandboxOptions
from qgdiscovery.workspace.base import Workspace, WorkspaceFault
from qgdiscovery.workspace.disabled import MemoryWorkspace
from qgdiscovery.workspace.sandbox import Request, Sandbox, SandboxLost
from qgdiscovery.workspace.sandboxed import SandboxedWorkspace

PROBE = Request("run", data=b"exit 0", limit=400, seconds=30)


class SandboxBackend(ABC):
    name: str
    #: Such a sandbox cannot be started before its session is known.
    needs_key = False

    def __init__(self, options: SandboxOptions) -> None:
        self.options = options
        #: The workspaces that hold a sandbox or have asked for one.
        self.users: set[Workspace] = set()
        self._held: set[Sandbox] = set()
        self._warm: deque[Sandbox] = deque()
        self._stopping: set[asyncio.Task[None]] = set()
        self._stopped = False

    @abstractmethod
    async def prepare(self) -> int:
        """Get ready to launch, or raise SandboxLost. Returns the default cap."""

    @abstractmethod
    def launch(self, api_key: str) -> Sandbox: ...

    @property
    def live(self) -> int:
        return len(self._held)

    async def start(self) -> None:
        """Raises SandboxLost unless a sandbox works."""
        default_cap = await self.prepare()
        self._cap = self.options.max_sandboxes or max(1, default_cap)
        self._slots = asyncio.Semaphore(self._cap)
        if self.needs_key:
            return
        self._warm.append(self.launch(""))
        try:
            reply = await self._warm[0].ask(PROBE)
            if reply.exit_code or reply.error:
                raise SandboxLost(f"its shell failed: {reply.error or reply.data!r}")
        except BaseException:
            await self.stop()
            raise
        self._refill()

    async def stop(self) -> None:
        self._stopped = True
        warm, self._warm = self._warm, deque()
        await asyncio.gather(
            *(user.close() for user in self.users),
            *(sandbox.stop() for sandbox in warm),
            *self._stopping,
        )

    def has_shell(self, api_key: str) -> bool:
        return bool(api_key) or not self.needs_key

    def open(self, files: Mapping[str, bytes], api_key: str) -> Workspace:
        if not self.has_shell(api_key):
            return MemoryWorkspace(files)
        return SandboxedWorkspace(self, files, api_key)

    async def take(self, api_key: str, *, fresh: bool) -> Sandbox:
        """Wait for a slot, and fill it with a sandbox that no episode has used."""
        await self._slots.acquire()
        if self._stopped:
            self._slots.release()
            raise WorkspaceFault("the server is stopping")
        # Whatever ended one warm sandbox, such as a restart of the engine, has ended the rest.
        stale, self._warm = (self._warm, deque()) if fresh else (deque(), self._warm)
        sandbox = self._warm.popleft() if self._warm else self.launch(api_key)
        self._held.add(sandbox)
        for unused in stale:
            self._in_background(unused.stop())
        self._refill()
        return sandbox

    async def discard(self, sandbox: Sandbox) -> None:
        """Stop a sandbox and free its slot, even if the caller is cancelled meanwhile."""
        await asyncio.shield(self._in_background(self._free(sandbox)))

    async def _free(self, sandbox: Sandbox) -> None:
        await sandbox.stop()
        self._held.remove(sandbox)
        self._slots.release()
        self._refill()

    def _in_background(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._stopping.add(task)
        task.add_done_callback(self._stopping.remove)
        return task

    def _refill(self) -> None:
        if not self._stopped and not self.needs_key:
            wanted = min(self.options.warm, self._cap - self.live) - len(self._warm)
            self._warm.extend(self.launch("") for _ in range(wanted))
