"""Back ends for tests, which skip where the machine cannot have one."""

import asyncio
import shutil
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache

import docker
import psutil
import pytest
from docker.errors import DockerException

from qgdiscovery.workspace import SandboxOptions, start_backend
from qgdiscovery.workspace.docker import LABEL, owner
from qgdiscovery.workspace.image import ensure_image
from tests.workspace.stand_in import stand_in

LOCAL = ["docker", "bubblewrap"]
KEY = "key-of-a-test"
FILES = {"problem.json": b'{"n": 3}\n'}


@cache
def engine():
    return docker.from_env()


@cache
def _obstacle(name):
    if name == "docker":
        try:
            ensure_image(engine())
        except (DockerException, OSError) as error:
            return f"no Docker engine with the sandbox image: {error}"
        return None
    trial = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]
    if not shutil.which("bwrap") or subprocess.run(trial, capture_output=True).returncode:
        return "bubblewrap is not installed, or may not make namespaces here"
    return None


def require(name):
    """The stand-in for the hosted sandboxes needs bubblewrap."""
    if obstacle := _obstacle("docker" if name == "docker" else "bubblewrap"):
        pytest.skip(obstacle)


@asynccontextmanager
async def running(name, **options):
    require(name)
    async with AsyncExitStack() as stack:
        platform = await stack.enter_async_context(stand_in(KEY)) if name == "openreward" else None
        backend = await start_backend(name, SandboxOptions(**{"warm": 1} | options))
        stack.push_async_callback(backend.stop)
        backend.platform = platform
        yield backend


async def until(condition, seconds=120):
    async with asyncio.timeout(seconds):
        while not await asyncio.to_thread(condition):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


class Remains:
    """The containers and bubblewrap processes of one server, by default this process."""

    def __init__(self, pid=None):
        self._server = psutil.Process(pid)
        self._earlier = set() if pid else set(self._server.children(recursive=True))
        self._seen = set()

    def containers(self):
        if _obstacle("docker"):
            return []
        mine = {"label": f"{LABEL}={owner(self._server.pid)}"}
        return engine().containers.list(all=True, filters=mine, ignore_removed=True)

    def processes(self):
        """Those alive, of all that were ever seen under the server: an orphan leaves its tree."""
        with suppress(psutil.NoSuchProcess):
            self._seen |= set(self._server.children(recursive=True)) - self._earlier
        alive = []
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def sandboxes(self):
        supervisors = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                supervisors += process.cmdline()[:3] == ["python3", "-I", "-S"]
        return supervisors + len(self.containers())

    def left(self):
        return self.containers() + self.processes()

    async def kill(self):
        for each in self.left():
            with suppress(psutil.NoSuchProcess, DockerException):
                each.kill()
