"""A local sandbox: a supervisor at the other end of a socket that stays open."""

import asyncio
import logging
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import NamedTuple

from qgdiscovery.workspace.sandbox import (
    GRACE_SECONDS,
    Reply,
    Request,
    SandboxLost,
    as_json,
    parse_reply,
)

#: A burst of containers on a busy engine can take this long to start.
START_SECONDS = 120.0

log = logging.getLogger(__name__)


class Stream(NamedTuple):
    socket: socket.socket
    #: Blocks for the next bytes of the supervisor's output, and returns none at its end.
    receive: Callable[[], bytes]


class StreamSandbox:
    """Does all its blocking work, in order, on a thread of its own.

    So an exchange whose caller is cancelled still consumes its own reply.
    """

    def __init__(self, launch: Callable[[ExitStack], Stream]) -> None:
        """`launch` starts the supervisor, and leaves on the stack whatever undoes that."""
        self._cleanup = ExitStack()
        self._thread = ThreadPoolExecutor(1, "sandbox")
        self._stream = self._thread.submit(launch, self._cleanup)
        self._grace = START_SECONDS

    async def ask(self, request: Request) -> Reply:
        return await asyncio.wrap_future(self._thread.submit(self._exchange, request))

    async def stop(self) -> None:
        self._stream.cancel()
        self._stream.add_done_callback(lambda _: self._hang_up())
        done = self._thread.submit(self._cleanup.close)
        self._thread.shutdown(wait=False)
        try:
            await asyncio.shield(asyncio.wrap_future(done))
        except Exception as error:
            log.warning("A sandbox could not be removed: %s", error)

    def _hang_up(self) -> None:
        """Wakes an exchange in progress, and tells the supervisor to exit."""
        if not self._stream.cancelled() and self._stream.exception() is None:
            with suppress(OSError):
                self._stream.result().socket.shutdown(socket.SHUT_RDWR)

    def _exchange(self, request: Request) -> Reply:
        line = b""
        try:
            stream = self._stream.result()
            stream.socket.settimeout(request.seconds + self._grace)
            # If the supervisor never started, its last words are there to read all the same.
            with suppress(BrokenPipeError):
                stream.socket.sendall(as_json(request).encode() + b"\n")
            while not line.endswith(b"\n") and len(line) <= request.reply_bytes:
                if not (chunk := stream.receive()):
                    break
                line += chunk
        except Exception as error:
            raise SandboxLost(str(error)) from error
        if len(line) > request.reply_bytes or (reply := parse_reply(line)) is None:
            raise SandboxLost(f"it said {line[:300]!r}" if line else "it exited")
        self._grace = GRACE_SECONDS
        return reply
