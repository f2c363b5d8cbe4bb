"""Sandboxes as Linux namespaces, made by bubblewrap. They leave nothing on the host's disk."""

import asyncio
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from qgdiscovery.workspace import host_python, seccomp
from qgdiscovery.workspace.pool import SandboxBackend
from qgdiscovery.workspace.sandbox import (
    MAX_PROCESSES,
    MEMORY_BYTES,
    NOBODY,
    RLIMITS,
    WRITABLE,
    Sandbox,
    SandboxLost,
    Settings,
    supervisor_command,
)
from qgdiscovery.workspace.stream import Stream, StreamSandbox

ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", NOBODY, "--gid", NOBODY, "--hostname", "sandbox"),
    *("--as-pid-1", "--new-session", "--die-with-parent", "--chdir", "/"),
    *("--proc", "/proc", "--dev", "/dev"),
)
#: With no control group to lean on, the supervisor applies these limits.
SETTINGS = Settings(
    rlimits=RLIMITS | {"RLIMIT_NPROC": MAX_PROCESSES},
    seccomp=seccomp.program(),
    one_cpu=True,
    watch_memory=MEMORY_BYTES,
    memory_folders=tuple(WRITABLE),
)


class BubblewrapBackend(SandboxBackend):
    name = "bubblewrap"

    async def prepare(self) -> int:
        self._command = await asyncio.to_thread(_command)
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MEMORY_BYTES

    def launch(self, api_key: str) -> Sandbox:
        return StreamSandbox(self._start_process)

    def _start_process(self, cleanup: ExitStack) -> Stream:
        ours, theirs = socket.socketpair()
        with theirs:
            cleanup.enter_context(ours)
            process = subprocess.Popen(
                self._command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                env={},
                cwd="/",
                start_new_session=True,
            )
        cleanup.callback(_end, process)
        return Stream(ours, partial(ours.recv, 65_536))


def _end(process: subprocess.Popen[bytes]) -> None:
    """The stream is closed, so the supervisor exits, and bubblewrap once the sandbox is empty."""
    try:
        process.wait(timeout=5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _command() -> list[str]:
    bwrap = _program("bwrap")
    runtime = host_python.runtime()
    sources = {path: path for path in runtime} | host_python.libraries()
    words: list[object] = []
    if os.geteuid() == 0:
        # Root's sandbox would map to root, whom the kernel exempts from limits. So nobody makes
        # it, and since nobody may not enter root's folders, a first bubblewrap lays them out.
        staged = {source: Path(f"/tmp/{n}") for n, source in enumerate([bwrap, *sources.values()])}
        words += [bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"]
        for source, place in staged.items():
            words += ["--ro-bind", source, place]
        words += [_program("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        bwrap, sources = staged[bwrap], {place: staged[path] for place, path in sources.items()}

    words += [bwrap, *ISOLATION]
    for folder, size in WRITABLE.items():
        words += ["--size", size, "--tmpfs", folder]
    for place, source in sources.items():
        words += ["--ro-bind", source, place]
    for private in host_python.hidden(runtime):
        words += ["--tmpfs", private, "--remount-ro", private]
    for name in ("python", "python3"):
        words += ["--symlink", host_python.interpreter(), f"{host_python.USER_BASE}/bin/{name}"]
    words += ["--remount-ro", "/dev", "--remount-ro", "/"]
    words += ["--setenv", "PATH", f"{host_python.USER_BASE}/bin:/usr/bin:/bin"]
    words += ["--setenv", "PYTHONUSERBASE", host_python.USER_BASE]
    return [*map(str, words), *supervisor_command(SETTINGS)]


def _program(name: str) -> Path:
    if (path := shutil.which(name)) is None:
        raise SandboxLost(f"the program {name} is not installed")
    return Path(path)
