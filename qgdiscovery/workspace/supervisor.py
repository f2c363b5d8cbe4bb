"""The program inside a sandbox. It answers each line of JSON on its input with one line.

It is sent as source text, so it uses the standard library alone, and few modules, to start fast.
Its first argument is the settings, as JSON. Given a request as a second, it answers and exits.

In a local sandbox it is process 1, to which the kernel delivers no signal from inside, and the
sandbox ends with it. It exits when its input closes, so a sandbox cannot outlive its server. None
of the agent's processes outlives its command, so nothing races with a read or a write.
"""
# ruff: noqa: PTH101, PTH103, PTH118, PTH120, PTH123, PTH208

from __future__ import annotations

import ctypes
import json
import os
import resource
import select
import signal
import stat
import struct
import sys
import time
from binascii import a2b_base64, b2a_base64
from contextlib import suppress

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, SECCOMP_MODE_FILTER = 4, 22, 36, 2
#: An image may need these to find its programs. No other variable reaches a command.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE")
WATCH_SECONDS = 0.1
INODE_BYTES = 1024

libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, *values: int) -> None:
    if libc.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0)[:4])):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def restrict_system_calls(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    buffer = ctypes.create_string_buffer(header)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(buffer))


def become_shell(command: bytes, output: int, settings: Json) -> None:
    """In a forked child: take on the limits, and execute the command."""
    try:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.setsid()
        os.chdir(settings["folder"])
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these two.
            signal.signal(number, signal.SIG_DFL)
        for name, limit in settings["rlimits"].items():
            hard = resource.getrlimit(getattr(resource, name))[1]
            limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(getattr(resource, name), (limit, limit))
        if settings["one_cpu"]:
            os.sched_setaffinity(0, {libc.sched_getcpu()})
        if settings["seccomp"]:
            restrict_system_calls(a2b_base64(settings["seccomp"]))
        # When memory runs out, the kernel is to kill the command and not the supervisor.
        shell = b'echo 1000 2>&- >/proc/self/oom_score_adj; exec bash -c -- "$0"'
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment.update(settings["environment"])
        os.execve("/bin/sh", [b"sh", b"-c", shell, command], environment)
    except Exception as error:
        os.write(2, f"cannot start a shell: {error}\n".encode())
    finally:
        os._exit(126)


def processes() -> dict[int, tuple[int, int]]:
    """The parent and the resident bytes of each other process."""
    found = {}
    for pid in {int(name) for name in os.listdir("/proc") if name.isdigit()} - {os.getpid()}:
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            found[pid] = int(fields[1]), int(fields[21]) * resource.getpagesize()
    return found


def proportional_size(pid: int, resident: int) -> int:
    """A process's memory, with each shared page divided among those that share it."""
    with suppress(OSError, IndexError), open(f"/proc/{pid}/smaps_rollup", "rb") as file:
        return int(file.read().split(b"\nPss:")[1].split()[0]) * 1024
    return resident


def over_memory(limit: int, folders: list[str]) -> bool:
    """Whether the processes, and the files of these in-memory folders, hold over `limit` bytes."""
    for usage in map(os.statvfs, folders):
        limit -= (usage.f_blocks - usage.f_bfree) * usage.f_frsize
        limit -= (usage.f_files - usage.f_ffree) * INODE_BYTES
    sizes = {pid: resident for pid, (_, resident) in processes().items()}
    # The first sum is cheap, but counts the pages of a forked process twice.
    return (
        sum(sizes.values()) > limit and sum(map(proportional_size, sizes, sizes.values())) > limit
    )


def kill_descendants(shell: int) -> int:
    """Kill and reap all that a command started. Returns the shell's wait status."""
    status = 0
    with suppress(ChildProcessError):
        while True:
            # As a subreaper this process inherits every orphan, one generation at a time.
            me = os.getpid()
            children = (pid for pid, (parent, _) in processes().items() if parent == me)
            for target in [-1] if me == 1 else [-shell, *children]:
                with suppress(ProcessLookupError):
                    os.kill(target, signal.SIGKILL)
            pid, result = os.wait()
            status = result if pid == shell else status
    return status


class Output:
    """The first and last bytes that come down a pipe."""

    def __init__(self, pipe: int, limit: int) -> None:
        self.pipe, self.half = pipe, limit // 2
        self.head = self.tail = b""
        self.size = 0

    def read(self) -> bool:
        chunk = os.read(self.pipe, 65_536)
        room = self.half - len(self.head)
        self.head += chunk[:room]
        self.tail = (self.tail + chunk[room:])[-self.half :]
        self.size += len(chunk)
        return bool(chunk)

    def kept(self) -> bytes:
        cut = self.size - len(self.head) - len(self.tail)
        return self.head + (f"\n[... {cut:,} bytes cut ...]\n".encode() if cut else b"") + self.tail


def wait_for(shell: int, output: Output, seconds: float, settings: Json, wakeup: int) -> bool:
    """Collect output until the shell exits or uses too much memory. True if time ran out."""
    deadline, next_watch = time.monotonic() + seconds, time.monotonic() + WATCH_SECONDS
    # The server says nothing during a command, so input means that the stream has closed.
    watched = [output.pipe, wakeup, 0] if os.getpid() == 1 else [output.pipe, wakeup]
    while (now := time.monotonic()) < deadline:
        if settings["watch_memory"] and now >= next_watch:
            if over_memory(settings["watch_memory"], settings["memory_folders"]):
                return False
            next_watch = time.monotonic() + WATCH_SECONDS
        ready = select.select(watched, [], [], min(deadline - now, WATCH_SECONDS))[0]
        if 0 in ready:
            sys.exit()
        if output.pipe in ready and not output.read():
            watched.remove(output.pipe)
        if wakeup in ready:
            os.read(wakeup, 4_096)
            while child := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if child.si_pid == shell:
                    return False
                os.waitpid(child.si_pid, 0)  # An orphan, which would count as a live process.
    return True


def run(request: Json, settings: Json, wakeup: int) -> Json:
    pipe, write_end = os.pipe()
    try:
        if (shell := os.fork()) == 0:
            become_shell(a2b_base64(request["data"]), write_end, settings)
        os.close(write_end)
        output = Output(pipe, request["limit"])
        timed_out = wait_for(shell, output, request["seconds"], settings, wakeup)
        code = os.waitstatus_to_exitcode(kill_descendants(shell))
        os.set_blocking(pipe, False)
        with suppress(BlockingIOError):
            while output.read():
                pass
    finally:
        os.close(pipe)
    code = 124 if timed_out else code if code >= 0 else 128 - code
    return {"data": encode(output.kept()), "exit_code": code, "timed_out": timed_out}


def transfer(request: Json, folder: str) -> Json:
    path = os.path.realpath(os.path.join(folder, request["path"]))
    if not path.startswith(folder + "/"):
        return {"error": "it is a link that leads outside the workspace folder"}
    if os.path.lexists(path) and not stat.S_ISREG(mode := os.lstat(path).st_mode):
        return {"error": "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file"}
    if request["action"] == "read":
        with open(path, "rb") as source:
            return {"data": encode(source.read(request["limit"]))}
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as target:
        target.write(a2b_base64(request["data"]))
    return {}


def encode(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def answer(request: Json, settings: Json, wakeup: int) -> Json:
    folder = settings["folder"]
    try:
        # The last command may have removed or locked the folder.
        os.makedirs(folder, exist_ok=True)
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            os.chmod(folder, 0o700)
        if request["action"] == "run":
            return run(request, settings, wakeup)
        return transfer(request, folder)
    except OSError as error:
        return {"error": os.strerror(error.errno or 0).lower()}
    except RecursionError:
        return {"error": "too many levels of links or folders"}


def main() -> None:
    settings = json.loads(sys.argv[1])
    # No tracing of this process, and no way to its memory or descriptors through /proc.
    prctl(PR_SET_DUMPABLE, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    wakeup, write_end = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
    signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
    for line in sys.argv[2:] or sys.stdin:
        print(json.dumps(answer(json.loads(line), settings, wakeup)), flush=True)


if __name__ == "__main__":
    main()
