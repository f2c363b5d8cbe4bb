"""Filters on a list of tasks, whether the registry's or a server's."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from qgdiscovery.errors import InputError, quote

T = TypeVar("T")


def matching(tasks: Sequence[T], filters: Mapping[str, Iterable[object]]) -> list[T]:
    """The tasks that match each filter by any one of its values. An empty filter matches all.

    A filter is named for an attribute. A value that no task has is an error.
    """
    chosen = list(tasks)
    for name, values in filters.items():
        if not (wanted := set(map(str, values))):
            continue
        known = sorted({str(getattr(task, name)) for task in tasks})
        if unknown := wanted.difference(known):
            value = min(unknown)
            hints = difflib.get_close_matches(value[:128], known) if name == "id" else known
            hint = f"; try {', '.join(hints)}" if hints else ""
            raise InputError(f"there is no task whose {name} is {quote(value, 128)}{hint}")
        chosen = [task for task in chosen if str(getattr(task, name)) in wanted]
    return chosen
