"""The pack format: a JSON file of tasks."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec

from qgdiscovery import strict_json
from qgdiscovery.certificate import WIDE_LIMITS, Limits
from qgdiscovery.errors import Flaw, InputError, file_errors, quote
from qgdiscovery.task import Task

FORMAT = 1
MAX_BYTES = 256 * 2**20

_NAME = re.compile(r"[!-~]{1,128}")


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    family: str
    split: str
    level: Annotated[int, msgspec.Meta(ge=1, le=4)]
    parameters: msgspec.Raw

    def __post_init__(self) -> None:
        check_name(self.id, "id")
        check_name(self.split, "split")


class _Pack(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    tasks: list[msgspec.Raw]


def check_name(name: str, field: str) -> None:
    """Raise InputError unless a pack could hold `name` as an ID or a split."""
    if not _NAME.fullmatch(name):
        raise InputError(f"{field} {quote(name)} must be 1 to 128 ASCII characters, with no space")


def read_pack(path: Path) -> list[Task]:
    """The tasks of a user's pack, all checked. Raises InputError naming file, task and field."""
    with file_errors(path), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise Flaw(f"it is over the limit of {MAX_BYTES // 2**20} MiB; split it")
        return parse_pack(data, path.stem)
    except (Flaw, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def parse_pack(data: bytes, catalog: str) -> list[Task]:
    document = strict_json.loads(data)
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        raise InputError(f"this version reads only packs whose format is {FORMAT}, as an integer")
    tasks = decode_pack(data.removeprefix(codecs.BOM_UTF8), catalog, WIDE_LIMITS)
    for task in tasks:
        try:
            _ = task.problem
        except (msgspec.MsgspecError, InputError) as error:
            raise InputError(f"task {quote(task.id, 128)}: {str(error)[:400]}") from None
    return tasks


def decode_pack(data: bytes, catalog: str, limits: Limits) -> list[Task]:
    """The tasks of a pack, with their parameters left unchecked until first use."""
    place, tasks = 'not a pack, which is {"format": 1, "tasks": [...]}', []
    try:
        for index, raw in enumerate(msgspec.json.decode(data, type=_Pack).tasks):
            place = f"task {index}"
            entry = msgspec.json.decode(raw, type=_Entry)
            parameters = bytes(entry.parameters)
            tasks.append(
                Task(entry.id, entry.family, parameters, entry.split, entry.level, catalog, limits)
            )
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{place}: {str(error)[:400]}") from None
    return tasks


def encode_task(task: Task) -> bytes:
    parameters = msgspec.Raw(task.parameters_text)
    return msgspec.json.encode(_Entry(task.id, task.family, task.split, task.level, parameters))


def encode_pack(tasks: Iterable[Task]) -> bytes:
    """A pack with one task a line."""
    return b'{"format":%d,"tasks":[\n%b\n]}\n' % (FORMAT, b",\n".join(map(encode_task, tasks)))
