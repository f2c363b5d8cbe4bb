"""JSON from outside: UTF-8, no duplicate keys, and errors that name the cause."""

import codecs
import json
from collections import Counter
from typing import Any

from qgdiscovery.errors import Flaw, quote


class BadSyntax(Flaw):
    """The text is not JSON at all, as opposed to JSON that is refused."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Flaw(f"duplicate key {quote(key)}")
    return result


_decode = json.JSONDecoder(object_pairs_hook=_object).decode


def loads(data: bytes) -> Any:
    """Parse UTF-8 JSON, with or without a byte-order mark. Raises Flaw."""
    try:
        return _decode(data.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        raise Flaw(f"not UTF-8 at byte {error.start} (UTF-16?); save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise BadSyntax(
            f"not valid JSON at line {error.lineno}, column {error.colno}: {_cause(error)}"
        ) from None
    except RecursionError:
        raise Flaw("brackets are nested too deeply") from None
    except Flaw:
        raise
    except ValueError:
        raise Flaw("a JSON integer has too many digits") from None


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 3]
    if after == "```":
        return "remove the Markdown fence"
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "remove the trailing comma"
    if "\0" in after:
        return "a NUL character (UTF-16?); save it as UTF-8"
    return error.msg if error.doc.strip() else "it is empty"
