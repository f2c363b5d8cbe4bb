"""Sandboxes hosted by OpenReward, each paid for by the key of the session that uses it."""

import asyncio
import importlib
import logging
import os
import shlex
from types import ModuleType
from typing import TYPE_CHECKING

from qgdiscovery.defaults import deployment
from qgdiscovery.workspace.pool import SandboxBackend
from qgdiscovery.workspace.sandbox import (
    GRACE_SECONDS,
    Reply,
    Request,
    Sandbox,
    SandboxLost,
    Settings,
    as_json,
    parse_reply,
    supervisor_command,
)

if TYPE_CHECKING:
    from openreward.api.sandboxes.client import AsyncSandboxesAPI

#: The image of the SDK's own sandbox template.
DEFAULT_IMAGE = "generalreasoning/python-ds:3.12-tools"
DEFAULT_CAP = 1_024
START_SECONDS = 600
#: The platform's time limit is this much later than the supervisor's, which keeps the output.
BACKSTOP_SECONDS = 3

log = logging.getLogger(__name__)


class HostedBackend(SandboxBackend):
    name = "openreward"
    needs_key = True

    async def prepare(self) -> int:
        if self.options.image is None:
            log.warning(
                "Hosted sandboxes will run %s. For known versions of SymPy, NumPy and SciPy, "
                "publish this project's sandbox image and name it with --sandbox-image.",
                DEFAULT_IMAGE,
            )
        os.environ.setdefault("OPENREWARD_DISABLE_UPDATE_CHECK", "1")
        # The import takes seconds, for which neither the start nor the event loop should wait.
        self._sdk = asyncio.create_task(asyncio.to_thread(importlib.import_module, "openreward"))
        return DEFAULT_CAP

    def launch(self, api_key: str) -> Sandbox:
        return HostedSandbox(self._sdk, self.options.image or DEFAULT_IMAGE, api_key)


class HostedSandbox:
    """The platform offers no stream, so each request runs the supervisor afresh."""

    def __init__(self, sdk: asyncio.Task[ModuleType], image: str, api_key: str) -> None:
        self._api_key = api_key
        self._box: AsyncSandboxesAPI | None = None
        self._started = asyncio.create_task(self._start(sdk, image))

    async def ask(self, request: Request) -> Reply:
        command = "exec " + shlex.join([*supervisor_command(Settings()), as_json(request)])
        seconds = request.seconds + (BACKSTOP_SECONDS if request.seconds else GRACE_SECONDS)
        try:
            box = await asyncio.shield(self._started)
            async with asyncio.timeout(seconds + GRACE_SECONDS):
                result = await box.run(command, timeout=seconds, max_bytes=request.reply_bytes)
        except Exception as error:
            # Not chained: the SDK's errors hold the request's headers, and so the key.
            cause = f"{type(error).__name__}: {error}".replace(self._api_key, "[key]")
            raise SandboxLost(cause[:300]) from None
        if (reply := parse_reply(result.output.encode())) is not None:
            return reply
        # Here the supervisor is not process 1, so a command can stop or kill it.
        if request.action == "run":
            return Reply(exit_code=124 if result.timed_out else 137, timed_out=result.timed_out)
        return Reply(error="the sandbox cannot run python3")

    async def stop(self) -> None:
        # A sandbox can be deleted only once the platform has named it.
        await asyncio.wait([self._started], timeout=GRACE_SECONDS)
        self._started.cancel()
        await asyncio.gather(self._started, return_exceptions=True)
        if self._box is not None:
            try:
                await asyncio.wait_for(self._delete(self._box), GRACE_SECONDS)
            except Exception as error:
                log.warning("A hosted sandbox could not be deleted: %s", type(error).__name__)

    async def _delete(self, box: "AsyncSandboxesAPI") -> None:
        """The SDK's `stop` deletes too, with retries, but hides a failure."""
        try:
            if box.sid:
                headers = {"X-API-Key": self._api_key, "X-Session-ID": box.sid}
                async with box.client.post("/delete_session", headers=headers) as reply:
                    reply.raise_for_status()
                box.sid = None
        finally:
            await box.stop()

    async def _start(self, sdk: asyncio.Task[ModuleType], image: str) -> "AsyncSandboxesAPI":
        await asyncio.shield(sdk)
        from openreward import AsyncOpenReward, SandboxSettings

        settings = SandboxSettings(
            environment=deployment(),
            image=image,
            machine_size="1:2",
            block_network=True,
        )
        client = AsyncOpenReward(api_key=self._api_key)
        self._box = client.sandbox(settings, creation_timeout=START_SECONDS)
        await self._box.start()
        return self._box
