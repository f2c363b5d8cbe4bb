"""The tools that act on a workspace: their arguments in, the text of their reply out."""

from typing import Any

from qgdiscovery.certificate import FILE_BYTES
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import parse_integer
from qgdiscovery.tools import text_argument
from qgdiscovery.workspace.base import COMMAND_SECONDS, Workspace, resolve_path

READ_BYTES = 2**20


def path_argument(given: dict[str, Any]) -> str:
    return resolve_path(text_argument(given["path"], "path").decode())


async def read(workspace: Workspace, given: dict[str, Any]) -> str:
    offset = parse_integer(given.get("offset", 0), "offset", 0, 10**9)
    limit = parse_integer(given.get("limit", READ_BYTES), "limit", 1, 10**9)
    data = await workspace.read(path_argument(given), READ_BYTES + 1)
    rest = data[:READ_BYTES].split(b"\n", offset)[offset:] or [b""]
    shown = rest[0][: FILE_BYTES + 1]
    *lines, after = shown.split(b"\n", limit)
    if len(lines) == limit:
        shown = shown[: len(shown) - len(after)]
    text = shown[:FILE_BYTES].decode(errors="replace")
    if len(shown) > FILE_BYTES:
        return f"{text}\n[cut at {FILE_BYTES:,} bytes; use offset and limit, or bash]"
    if len(data) > READ_BYTES and len(lines) < limit:
        return f"{text}\n[read sees only a file's first {READ_BYTES:,} bytes; use bash]"
    return text or "[no lines]"


async def write(workspace: Workspace, given: dict[str, Any]) -> str:
    path, data = path_argument(given), text_argument(given["content"], "content")
    await workspace.write(path, data)
    return f"Wrote {len(data):,} bytes."


async def bash(workspace: Workspace, given: dict[str, Any]) -> str:
    command = text_argument(given["command"], "command").decode()
    if "\0" in command:
        raise Flaw("command has a NUL character")
    result = await workspace.run(command)
    if result.timed_out:
        return f"Stopped at the limit of {COMMAND_SECONDS:g} s. Output so far:\n{result.output}"
    return f"Exit code {result.exit_code}.\n{result.output}"
