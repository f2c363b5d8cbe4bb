"""The shipped tasks and any packs, by ID and by split."""

import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path

from qgdiscovery import families
from qgdiscovery.certificate import WIDE_LIMITS, WORKBENCH_LIMITS
from qgdiscovery.errors import InputError, quote
from qgdiscovery.packs import decode_pack, read_pack
from qgdiscovery.selection import matching
from qgdiscovery.task import Task

DATA = Path(__file__).with_name("data")
SPLITS = ("train", "validation", "test")
WORKBENCH_CATALOGS = ("foundation", "studies")


class Registry:
    """A read-only set of tasks. A pack's tasks follow the shipped ones, in their own order."""

    def __init__(self, packs: Iterable[Path | str] = ()) -> None:
        self._by_id = {task.id: task for task in _shipped()}
        for path in map(Path, packs):
            for task in read_pack(path):
                if task.id in self._by_id:
                    other = self._by_id[task.id].catalog
                    raise InputError(
                        f"{path}: task {quote(task.id, 128)}: duplicate id, also in {other}"
                    )
                self._by_id[task.id] = task
        self.splits: dict[str, list[Task]] = {name: [] for name in SPLITS}
        for task in self._by_id.values():
            self.splits.setdefault(task.split, []).append(task)

    def __iter__(self) -> Iterator[Task]:
        return (task for tasks in self.splits.values() for task in tasks)

    def __len__(self) -> int:
        return len(self._by_id)

    def __contains__(self, task_id: str) -> bool:
        return task_id in self._by_id

    def __getitem__(self, task_id: str) -> Task:
        if task_id not in self._by_id:
            raise InputError(f"unknown task ID {quote(task_id, 128)}{self._suggest(task_id)}")
        return self._by_id[task_id]

    def _suggest(self, task_id: str) -> str:
        named = [task.id for task in self._by_id.values() if task.catalog in WORKBENCH_CATALOGS]
        close = difflib.get_close_matches(task_id[:128], named, n=1, cutoff=0.8)
        return f"; did you mean {close[0]}?" if close else "; a task from a pack needs --pack"

    def select(self, **filters: str | int | list[str]) -> list[Task]:
        """The tasks that match every filter, as in `level=1` or `family=["eft", "su2"]`."""
        lists = {key: one if isinstance(one, list) else [one] for key, one in filters.items()}
        return matching(list(self), lists)


def _shipped() -> list[Task]:
    """Every shipped task, with the files evenly interleaved within each split."""
    files = [
        decode_pack(path.read_bytes(), catalog, WORKBENCH_LIMITS)
        for catalog in WORKBENCH_CATALOGS
        if (path := DATA / f"{catalog}.json").exists()
    ]
    for family in families.names():
        if (path := DATA / f"{family}.json").exists():
            catalog = "search" if families.workflow(family) == "search" else "generated"
            files.append(decode_pack(path.read_bytes(), catalog, WIDE_LIMITS))
    placed = []
    for tasks in files:
        for split in SPLITS:
            members = [task for task in tasks if task.split == split]
            placed += [((rank + 0.5) / len(members), task) for rank, task in enumerate(members)]
    return [task for _, task in sorted(placed, key=lambda pair: pair[0])]
