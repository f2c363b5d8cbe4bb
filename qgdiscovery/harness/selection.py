"""Which of a server's tasks a run plays."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgdiscovery.errors import InputError
from qgdiscovery.harness.records import TaskInfo
from qgdiscovery.selection import matching

DEFAULT_SPLIT = "test"


@dataclass(frozen=True)
class Selection:
    """A task must match each filter that is given, by any one of its values."""

    ids: Sequence[str] = ()
    splits: Sequence[str] = ()
    families: Sequence[str] = ()
    catalogs: Sequence[str] = ()
    levels: Sequence[str] = ()
    limit: int | None = None

    def apply(self, tasks: Sequence[TaskInfo]) -> list[TaskInfo]:
        filters = {
            "id": self.ids,
            "split": self.splits or (() if self.ids else (DEFAULT_SPLIT,)),
            "family": self.families,
            "catalog": self.catalogs,
            "level": self.levels,
        }
        chosen = matching(tasks, filters)
        if not chosen:
            default = f" in the default split, {DEFAULT_SPLIT}; name another with --split"
            hint = "" if self.splits or self.ids else default
            raise InputError(f"no task matches all of these filters{hint}")
        return chosen[: self.limit]
