"""JSON Lines of certificates in, a line of verdict out for each, in constant memory."""

import io
import string
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import BinaryIO

import msgspec

from qgdiscovery import strict_json
from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import Flaw, InputError
from qgdiscovery.grading import Submission, Verdict, grade
from qgdiscovery.registry import Registry

LINE_BYTES = 2**20
_CHUNK_BYTES = 2**19
_CHUNK_LINES = 2_000

#: One registry for each process: it is too large to send with every chunk.
_registries: dict[tuple[Path, ...], Registry] = {}


def certificate_line(task_id: str, certificate: Certificate) -> bytes:
    return msgspec.json.encode({"id": task_id, "certificate": certificate.as_json()}) + b"\n"


def verdict_line(task_id: str | None, verdict: Verdict) -> bytes:
    line = {
        "id": task_id,
        "status": verdict.status,
        "score": float(verdict.score),
        "complete": verdict.complete,
        "message": verdict.message,
    }
    return msgspec.json.encode(line) + b"\n"


def grade_lines(registry: Registry, packs: Sequence[Path], source: BinaryIO) -> Iterator[bytes]:
    """A line that cannot be graded is `invalid`, and the rest go on."""
    from qgdiscovery.processes import parallel_map

    _registries[tuple(packs)] = registry
    return parallel_map(partial(_grade_chunk, tuple(packs)), _chunks(_lines(source)))


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Each line, cut just past the limit, except for blank ones at the end."""
    # Latin-1 keeps each byte as it is, so this only brings every kind of line end to one.
    text, blanks = io.TextIOWrapper(source, "latin-1"), 0
    while line := text.readline(LINE_BYTES + 1):
        if line.startswith(("\xff\xfe", "\xfe\xff")):
            raise InputError("the batch is in UTF-16; save it as UTF-8")
        rest = line
        while len(rest) > LINE_BYTES and not rest.endswith("\n"):
            rest = text.readline(LINE_BYTES + 1)
        if line.strip(string.whitespace) or len(line) > LINE_BYTES:
            yield from repeat(b"", blanks)
            yield line.encode("latin-1")
            blanks = 0
        else:
            blanks += 1


def _chunks(lines: Iterator[bytes]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for line in lines:
        chunk.append(line)
        size += len(line)
        if size >= _CHUNK_BYTES or len(chunk) >= _CHUNK_LINES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _grade_chunk(packs: tuple[Path, ...], lines: list[bytes]) -> bytes:
    if packs not in _registries:
        _registries[packs] = Registry(packs)
    return b"".join(_grade_line(_registries[packs], line) for line in lines)


def _grade_line(registry: Registry, line: bytes) -> bytes:
    task_id = None
    try:
        if len(line) > LINE_BYTES:
            raise Flaw(f"the line is over the limit of {LINE_BYTES:,} bytes")
        entry = strict_json.loads(line)
        if isinstance(entry, dict) and isinstance(entry.get("id"), str):
            task_id = entry["id"].encode(errors="replace").decode()
        if task_id is None or "certificate" not in entry:
            raise Flaw('a line must be an object with a string "id" and a "certificate"')
        verdict = grade(registry[task_id], Submission("final", entry["certificate"]))
    except (Flaw, InputError) as error:
        verdict = Verdict("invalid", str(error))
    return verdict_line(task_id, verdict)
