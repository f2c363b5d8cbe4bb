"""What the three kinds of sandbox share: their limits, and the messages of the supervisor."""

from functools import cache
from importlib import resources
from typing import Annotated, Literal, Protocol

import msgspec
from msgspec import Meta, Struct, field

from qgdiscovery.workspace.base import FOLDER

MEMORY_BYTES = 2 * 2**30
MAX_PROCESSES = 128
#: The only folders that a command can write to, with their sizes. They are held in memory.
WRITABLE = {FOLDER: 256 * 2**20, "/tmp": 192 * 2**20, "/dev/shm": 64 * 2**20}
NOBODY = 65534
#: How long past a command's limit a sandbox may stay silent before it counts as lost.
GRACE_SECONDS = 15.0

ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    # What a script has printed must not be lost in a buffer when its time runs out.
    "PYTHONUNBUFFERED": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
#: RLIMIT_DATA turns one huge allocation into a MemoryError, which says more than a kill.
RLIMITS = {"RLIMIT_CORE": 0, "RLIMIT_DATA": MEMORY_BYTES, "RLIMIT_NOFILE": 256}


class SandboxLost(Exception):
    """A sandbox would not start, or has stopped answering."""


class Settings(Struct, frozen=True):
    """The limits that the supervisor applies, on top of those of the sandbox around it."""

    folder: str = FOLDER
    environment: dict[str, str] = field(default_factory=ENVIRONMENT.copy)
    rlimits: dict[str, int] = field(default_factory=RLIMITS.copy)
    seccomp: bytes = b""
    one_cpu: bool = False
    #: If not 0, a command is killed once it and `memory_folders` hold more bytes than this.
    watch_memory: int = 0
    memory_folders: tuple[str, ...] = ()


class Request(Struct, frozen=True):
    action: Literal["run", "read", "write"]
    path: str = ""
    #: The command, or the contents to write.
    data: bytes = b""
    #: The most bytes of output or of a file to send back.
    limit: int = 0
    seconds: float = 0.0

    @property
    def reply_bytes(self) -> int:
        """More than any honest reply takes, in base64 and with its other fields."""
        return self.limit * 4 // 3 + 1_024


class Reply(Struct, frozen=True):
    data: bytes = b""
    exit_code: Annotated[int, Meta(ge=0, le=255)] = 0
    timed_out: bool = False
    error: Annotated[str, Meta(pattern=r"^[ -~]{0,200}\Z")] = ""


class Sandbox(Protocol):
    """A sandbox, which begins to start as soon as it is made."""

    async def ask(self, request: Request) -> Reply:
        """Waits for the start, if need be. Raises SandboxLost."""

    async def stop(self) -> None:
        """Free everything, whatever the sandbox is doing. It never raises."""


def supervisor_command(settings: Settings) -> list[str]:
    return ["python3", "-I", "-S", "-X", "utf8", "-c", _source(), as_json(settings)]


def as_json(message: Settings | Request) -> str:
    return msgspec.json.encode(message).decode()


def parse_reply(line: bytes) -> Reply | None:
    try:
        return msgspec.json.decode(line, type=Reply)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None


@cache
def _source() -> str:
    return resources.files("qgdiscovery.workspace").joinpath("supervisor.py").read_text()
