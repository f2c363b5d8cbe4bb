"""The two kinds of bad input: an agent's, and a user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Flaw(ValueError):
    """Something is wrong with an agent's input. The message is shown to the agent."""


class InputError(ValueError):
    """Something is wrong with a user's file, option or task ID. The message names the cause."""


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Report a failure to open, read or write `path` as the user's error."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def quote(value: object, limit: int = 40) -> str:
    """A short, ASCII-only description of an untrusted JSON value."""
    if isinstance(value, str):
        return ascii(value[:limit]) + ("..." if len(value) > limit else "")
    if value is None:
        return "null"
    kinds = {bool: "a boolean", int: "an integer", float: "a float", list: "a list"}
    return "an object" if isinstance(value, dict) else kinds.get(type(value), "not JSON")
