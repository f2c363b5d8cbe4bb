"""Which of a server's tasks a run plays."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from qgdiscovery.errors import InputError, quote
from qgdiscovery.harness.records import TaskInfo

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
        chosen = list(tasks)
        for name, wanted in filters.items():
            known = sorted({str(getattr(task, name)) for task in tasks})
            for value in sorted(set(wanted) - set(known)):
                hints = difflib.get_close_matches(value[:128], known) if name == "id" else known
                hint = f"; try {', '.join(hints)}" if hints else ""
                raise InputError(
                    f"the server has no task whose {name} is {quote(value, 128)}{hint}"
                )
            chosen = [task for task in chosen if not wanted or str(getattr(task, name)) in wanted]
        if not chosen:
            hint = "" if self.splits or self.ids else f" in the default split, {DEFAULT_SPLIT}"
            raise InputError(f"no task matches all of these filters{hint}")
        return chosen[: self.limit]
