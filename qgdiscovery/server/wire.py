"""Request bodies in, JSON and event streams out, in plain ASGI."""

import json
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Send

from qgdiscovery import strict_json
from qgdiscovery.episode import Result
from qgdiscovery.errors import Flaw

BODY_BYTES = 2**20
JSON = [(b"content-type", b"application/json")]
EVENTS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]
KEEP_ALIVE = b": ping\n\n"

_CHUNK_BYTES = 60_000  # aiohttp, under the SDK's client, refuses a very long line.

T = TypeVar("T")

encode = msgspec.json.Encoder().encode


class Disconnected(Exception):
    """The client left before its request was whole."""


class Refusal(HTTPException):
    """An error reply. As in FastAPI, the detail of a 422 is a list."""

    def __init__(self, status: int, detail: Any) -> None:
        super().__init__(status, detail)


async def read_body(receive: Receive, declared_length: bytes | None) -> bytes:
    parts: list[bytes] = []
    size = 0
    too_long = declared_length is not None and int(declared_length) > BODY_BYTES
    while not too_long:
        message = await receive()
        if message["type"] != "http.request":
            raise Disconnected
        parts.append(message.get("body", b""))
        size += len(parts[-1])
        too_long = size > BODY_BYTES
        if not too_long and not message.get("more_body"):
            return b"".join(parts)
    raise Refusal(413, f"The request body is over the limit of {BODY_BYTES:,} bytes")


def parse(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.convert(strict_json.loads(body), shape, strict=False)
    except (strict_json.BadSyntax, msgspec.ValidationError, UnicodeError) as error:
        detail = [{"type": "value_error", "loc": ["body"], "msg": str(error)[:400]}]
        raise Refusal(422, detail) from None
    except Flaw as flaw:
        raise Refusal(400, f"The request body cannot be parsed: {flaw}") from None


async def reply(
    send: Send, body: bytes, headers: list[tuple[bytes, bytes]] = JSON, status: int = 200
) -> None:
    await send(start([*headers, (b"content-length", b"%d" % len(body))], status))
    await send({"type": "http.response.body", "body": body})


def start(headers: list[tuple[bytes, bytes]], status: int = 200) -> Message:
    return {"type": "http.response.start", "status": status, "headers": headers}


def more(body: bytes) -> Message:
    return {"type": "http.response.body", "body": body, "more_body": True}


def event(name: bytes, data: bytes) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name, data)


def text_blocks(text: str) -> list[dict[str, Any]]:
    return [{"text": text, "detail": None, "type": "text"}]


def result_events(result: Result) -> bytes:
    output = {
        "blocks": text_blocks(result.text),
        "metadata": result.metadata,
        "reward": result.reward,
        "finished": result.finished,
    }
    reply = {"ok": True, "output": output}
    data = encode(reply)
    if len(data) <= _CHUNK_BYTES:
        return event(b"end", data)
    # The client decodes each chunk alone and drops the white space that starts it.
    if not data.isascii():
        data = json.dumps(reply, separators=(",", ":")).encode()
    chunks = [data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES)]
    *body, last = (rb"\u0020" + chunk[1:] if chunk[:1] == b" " else chunk for chunk in chunks)
    return b"".join([*(event(b"chunk", chunk) for chunk in body), event(b"end", last)])
