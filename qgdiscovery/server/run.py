"""Run the server under uvicorn, from the listening socket to the last sandbox freed."""

import asyncio
import gc
import ipaddress
import logging
import os
import resource
import signal
import socket
import threading
import time
from contextlib import suppress
from types import FrameType

import uvicorn
import uvloop

from qgdiscovery.defaults import deployment
from qgdiscovery.errors import InputError
from qgdiscovery.registry import Registry
from qgdiscovery.server.app import Application
from qgdiscovery.server.logs import background_logging
from qgdiscovery.server.sessions import Sessions
from qgdiscovery.server.settings import Settings
from qgdiscovery.workspace import BackendName, SandboxOptions, start_backend

_BACKLOG = 4096

_log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    """The first SIGTERM lets open episodes finish. A second one, or Ctrl-C, stops now."""

    def __init__(self, app: Application, sessions: Sessions, drain_seconds: float) -> None:
        config = uvicorn.Config(
            app,
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._sessions = sessions
        self._drain_seconds = drain_seconds
        self._deadline = 0.0

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if sig == signal.SIGTERM and not self._sessions.draining:
            self._deadline = time.monotonic() + self._drain_seconds
            _log.info("Stopping once %d open episodes have ended.", len(self._sessions))
        else:
            self.should_exit = True
        self._sessions.draining = True

    def stop_at_eof(self) -> None:
        while os.read(0, 4096):
            pass
        self.handle_exit(signal.SIGINT, None)

    async def on_tick(self, counter: int) -> bool:
        drained = not len(self._sessions) or time.monotonic() > self._deadline
        return await super().on_tick(counter) or (self._sessions.draining and drained)


def serve(
    registry: Registry,
    address: tuple[str, int],
    workspace: BackendName,
    sandbox: SandboxOptions,
    settings: Settings,
) -> None:
    # Thousands of episodes need more connections than the usual soft limit allows.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with _listen(*address) as listener, background_logging():
        _check_exposure(listener, workspace, settings)
        uvloop.run(_serve(registry, listener, workspace, sandbox, settings))


async def _serve(
    registry: Registry,
    listener: socket.socket,
    workspace: BackendName,
    sandbox: SandboxOptions,
    settings: Settings,
) -> None:
    backend = await start_backend(workspace, sandbox)
    sessions = Sessions(backend, settings)
    reaper = asyncio.create_task(sessions.reap_forever())
    try:
        _check_exposure(listener, backend.name, settings)
        app = Application(registry, sessions, settings.api_key)
        server = _Server(app, sessions, settings.time_limit)
        if settings.until_eof:
            threading.Thread(target=server.stop_at_eof, daemon=True).start()
        # Calls make almost no cycles, and scanning what was built so far only adds pauses.
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        # Ours for good, so that no later signal cuts short the freeing of sandboxes.
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, server.handle_exit)
        print(
            f"Serving {deployment()} at {url}: {len(registry):,} tasks, "
            f"workspace {backend.name}, reward mode {settings.reward_mode}",
            flush=True,
        )
        await server.serve([listener])
    finally:
        reaper.cancel()
        await sessions.stop()
        await backend.stop()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. See --host and --port"
        ) from None


def _check_exposure(listener: socket.socket, workspace: str, settings: Settings) -> None:
    host = listener.getsockname()[0]
    exposed = not ipaddress.ip_address(host).is_loopback and not settings.api_key
    if exposed and workspace in ("docker", "bubblewrap"):
        raise InputError(
            f"with the {workspace} workspace, anyone who can reach {host} could run code on this "
            "machine. Set QGDISCOVERY_API_KEY to a secret, and give clients the same value as "
            "OPENREWARD_API_KEY; or use --host 127.0.0.1 or --workspace disabled"
        )
