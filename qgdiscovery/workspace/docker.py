"""Sandboxes as Docker containers."""

import asyncio
import os
import socket
import struct
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import LogConfig

from qgdiscovery.workspace import seccomp
from qgdiscovery.workspace.image import ensure_image
from qgdiscovery.workspace.pool import SandboxBackend
from qgdiscovery.workspace.sandbox import (
    MAX_PROCESSES,
    MEMORY_BYTES,
    NOBODY,
    WRITABLE,
    Sandbox,
    SandboxLost,
    Settings,
    supervisor_command,
)
from qgdiscovery.workspace.stream import START_SECONDS, Stream, StreamSandbox

#: On each container: the server that made it, as `owner` gives it.
LABEL = "qgdiscovery.server"
STALE_SECONDS = 3_600


def owner(pid: int) -> str:
    """A process, named so that one of another machine or PID namespace cannot be taken for it."""
    return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').resolve().name}/{pid}"


def _has_died(server: str) -> bool:
    pid = server.rpartition("/")[2]
    if pid.isdecimal() and server == owner(int(pid)):
        try:
            os.kill(int(pid), 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False


class DockerBackend(SandboxBackend):
    name = "docker"

    async def prepare(self) -> int:
        try:
            memory = await asyncio.to_thread(self._connect)
        except (DockerException, OSError) as error:
            raise SandboxLost(str(error)) from error
        return memory // MEMORY_BYTES

    def launch(self, api_key: str) -> Sandbox:
        return StreamSandbox(self._start_container)

    def _connect(self) -> int:
        self._client = docker.from_env(max_pool_size=64, timeout=START_SECONDS)
        self._image = ensure_image(self._client, self.options.image)
        self._sweep()
        return int(self._client.info()["MemTotal"])

    def _sweep(self) -> None:
        """Remove containers whose server died before it started them. The rest end themselves."""
        unstarted = {"label": LABEL, "status": "created"}
        for container in self._client.api.containers(all=True, filters=unstarted):
            age = time.time() - container["Created"]
            if _has_died(container["Labels"][LABEL]) or age > STALE_SECONDS:
                self._remove(container["Id"])

    def _start_container(self, cleanup: ExitStack) -> Stream:
        options = f"rw,exec,nosuid,nodev,nr_inodes=32k,mode=700,uid={NOBODY},gid={NOBODY}"
        # By name and first, since a creation that times out may still make the container.
        name = f"qgdiscovery-{os.urandom(8).hex()}"
        cleanup.callback(self._remove, name)
        container = self._client.containers.create(
            self._image,
            name=name,
            entrypoint=supervisor_command(Settings(seccomp=seccomp.program())),
            labels={LABEL: owner(os.getpid())},
            # Attached like this, its input closes with our socket, and then it removes itself.
            stdin_open=True,
            detach=False,
            auto_remove=True,
            init=False,
            healthcheck={"test": ["NONE"]},
            log_config=LogConfig(type=LogConfig.types.NONE),
            use_config_proxy=False,
            hostname="sandbox",
            working_dir="/",
            user=f"{NOBODY}:{NOBODY}",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            network_mode="none",
            ipc_mode="none",
            read_only=True,
            tmpfs={folder: f"{options},size={size}" for folder, size in WRITABLE.items()},
            mem_limit=MEMORY_BYTES,
            memswap_limit=MEMORY_BYTES,
            nano_cpus=10**9,
            pids_limit=MAX_PROCESSES,
        )
        attached = container.attach_socket(
            params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        )
        # Except over TLS, the SDK hands back a read-only wrapper of the socket.
        connection = getattr(attached, "_sock", attached)
        cleanup.callback(connection.close)
        cleanup.callback(attached._response.close)
        frames = cleanup.enter_context(connection.makefile("rb"))
        container.start()

        def receive() -> bytes:
            # The SDK's own reader of these frames would ignore the socket's timeout.
            header = frames.read(8)
            return bytes(frames.read(struct.unpack(">4xI", header)[0])) if header else b""

        return Stream(connection, receive)

    def _remove(self, container: str) -> None:
        with suppress(NotFound):
            try:
                self._client.api.remove_container(container, force=True, v=True)
            except APIError as error:
                if error.status_code != 409:
                    raise
                # The engine is already removing it.
                self._client.api.wait(container, timeout=60, condition="removed")
