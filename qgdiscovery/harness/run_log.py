"""A run on disk: an append-only JSON Lines log. Transcripts are read only when asked for."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec
from msgspec.structs import asdict

from qgdiscovery.errors import InputError, quote
from qgdiscovery.harness.records import FORMAT, Header, Outcome, Transcript

LOG_NAME = "run.jsonl"

_HEADER_START = b'{"format":'

T = TypeVar("T")
Key = tuple[str, int]


class _Versioned(msgspec.Struct):
    format: int


@dataclass
class Run:
    path: Path
    header: Header
    #: The latest attempt at each episode. Only a fault is ever followed by another.
    outcomes: dict[Key, Outcome] = field(default_factory=dict)
    _offsets: dict[Key, int] = field(default_factory=dict)

    @property
    def planned(self) -> int:
        return len(self.header.tasks) * self.header.settings.samples

    def in_order(self) -> list[Outcome]:
        """By task and sample, whatever order the episodes ended in."""
        places = {task.id: place for place, task in enumerate(self.header.tasks)}
        return sorted(self.outcomes.values(), key=lambda each: (places[each.task_id], each.sample))

    def transcripts(self, outcomes: Iterable[Outcome] | None = None) -> Iterator[Transcript]:
        with self.path.open("rb") as file:
            for outcome in self.in_order() if outcomes is None else outcomes:
                file.seek(self._offsets[outcome.key])
                place = f"{self.path}, sample {outcome.sample} of {quote(outcome.task_id, 128)}"
                yield _decode(file.readline(), Transcript, place)

    def enter(self, outcome: Outcome, offset: int) -> None:
        self.outcomes[outcome.key] = outcome
        self._offsets[outcome.key] = offset


def log_path(path: Path) -> Path:
    return path / LOG_NAME if path.is_dir() else path


def read_run(path: Path) -> Run:
    """The run in a folder or a log, which may still be growing."""
    path = log_path(path)
    with path.open("rb") as file:
        run, _ = _scan(path, file)
    if run is None:
        raise InputError(f"{path} holds no episodes")
    return run


class Writer:
    def __init__(self, run: Run, file: BinaryIO) -> None:
        self.run = run
        self._file = file

    def append(self, transcript: Transcript) -> None:
        # The header waits for an episode, so a run that fails at once leaves nothing to clash with.
        if not self._file.seek(0, os.SEEK_END):
            self._file.write(msgspec.json.encode(self.run.header) + b"\n")
        offset, line = self._file.tell(), msgspec.json.encode(transcript)
        self._file.write(line + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self.run.enter(msgspec.json.decode(line, type=Outcome), offset)


@contextmanager
def open_run(folder: Path, header: Header) -> Iterator[Writer]:
    """Start a run, or take up the one that is in the folder, as its only writer."""
    path = folder / LOG_NAME
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another eval is writing {path}; wait, or change --output") from None
        file.seek(0)
        run, whole = _scan(path, file)
        if run and (changes := _differences(run.header, header)):
            raise InputError(
                f"{path} is a run with other settings: {'; '.join(changes)}. "
                "Resume it with its own, or change --output"
            )
        file.truncate(whole)
        yield Writer(run or Run(path, header), file)


def _scan(path: Path, file: BinaryIO) -> tuple[Run | None, int]:
    """The run, and the length of its whole lines. A last line with no end is a write cut short."""
    first = file.readline()
    if not _HEADER_START.startswith(first[: len(_HEADER_START)]):
        raise InputError(f"{path} is not a run log")
    if not first.endswith(b"\n"):
        return None, 0
    if (found := _decode(first, _Versioned, f"{path}, line 1").format) != FORMAT:
        raise InputError(f"{path} has format {found}; this version reads only format {FORMAT}")
    run, offset = Run(path, _decode(first, Header, f"{path}, line 1")), len(first)
    task_ids = {task.id for task in run.header.tasks}
    for number, line in enumerate(file, 2):
        if not line.endswith(b"\n"):
            break
        place = f"{path}, line {number}"
        outcome = _decode(line, Outcome, place)
        if outcome.task_id not in task_ids or not 0 <= outcome.sample < run.header.settings.samples:
            raise InputError(f"{place}: this episode is not one of the run's")
        if outcome.key in run.outcomes and run.outcomes[outcome.key].scored:
            raise InputError(f"{place}: this episode has already been scored")
        if not 0 <= outcome.reward <= 1:
            raise InputError(f"{place}: the reward is not between 0 and 1")
        run.enter(outcome, offset)
        offset += len(line)
    return run, offset


def _decode(line: bytes, shape: type[T], place: str) -> T:
    try:
        return msgspec.json.decode(line, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{place}: damaged, or not a run log: {error}") from None


def _differences(logged: Header, wanted: Header) -> list[str]:
    now = asdict(wanted.settings)
    changes = [
        f"{name} was {value!r}, not {now[name]!r}"
        for name, value in asdict(logged.settings).items()
        if value != now[name]
    ]
    if set(logged.tasks) != set(wanted.tasks):
        changes.append(f"its {len(logged.tasks)} tasks are not the {len(wanted.tasks)} now chosen")
    if logged.tools != wanted.tools:
        changes.append("the environment's tools have changed")
    return changes
