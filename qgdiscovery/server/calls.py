"""The /call route: run a tool once, and get its result to the client however long that takes."""

import asyncio
import time
from typing import Any

import msgspec
from starlette.types import Receive, Send

from qgdiscovery.episode import Result
from qgdiscovery.errors import quote
from qgdiscovery.server import wire
from qgdiscovery.server.sessions import MAX_PENDING_CALLS, Session, Sessions
from qgdiscovery.tools import TOOLS

#: The client gives a stream up after 30 s of silence.
KEEP_ALIVE_SECONDS = 10.0


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    input: dict[Any, Any]
    task_id: str | None = None


class Calls:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    async def __call__(self, sid: bytes, body: bytes, receive: Receive, send: Send) -> None:
        session = self._sessions.get(sid)
        call = wire.parse(body, _Call)
        orphan, session.orphan = session.orphan, None
        session.last_call = session.last_seen
        session.requests = number = session.requests + 1
        if call.task_id is not None:
            call_id = call.task_id.encode(errors="replace")
        elif orphan and orphan[0] == body:
            # The client never got the ID, and can only send the same request again.
            call_id = orphan[1]
        else:
            call_id = self._begin(session, call)
        outcome = session.calls.get(call_id)
        if outcome is None:
            await wire.reply(send, wire.event(b"error", b"unknown task_id"), wire.EVENTS)
        elif isinstance(outcome, bytes):
            await wire.reply(send, wire.event(b"task_id", call_id) + outcome, wire.EVENTS)
        else:
            sent = await _stream(session, call_id, outcome, receive, send)
            # A later request may have resumed this call, and a reward must not be reported twice.
            if not sent and call.task_id is None and session.requests == number:
                session.orphan = body, call_id

    def _begin(self, session: Session, call: _Call) -> bytes:
        if session.episode.pending >= MAX_PENDING_CALLS:
            raise wire.Refusal(429, f"An episode may have {MAX_PENDING_CALLS} calls in flight")
        # An ID is looked up only within its own session, so it need not be secret.
        call_id, name, began = b"%d" % session.requests, call.name, session.last_call
        if name not in TOOLS:
            error = f"{quote(name)} is not a valid tool"
            refusal = wire.encode({"ok": False, "error": error, "reason": "not_found"})
            session.remember(call_id, wire.event(b"end", refusal))
            self._sessions.telemetry.call("unknown", "not_found", 0)
            return call_id
        outcome = session.episode.dispatch(name, call.input)
        if isinstance(outcome, Result):
            session.remember(call_id, wire.result_events(outcome))
            self._finish(session, name, began, outcome)
        else:
            session.remember(call_id, outcome)
            outcome.add_done_callback(
                lambda done: self._finish(session, name, began, done.result())
            )
        return call_id

    def _finish(self, session: Session, tool: str, began: float, result: Result) -> None:
        session.last_call = time.monotonic()
        self._sessions.telemetry.call(tool, result.status, session.last_call - began)


async def _stream(
    session: Session, call_id: bytes, running: asyncio.Task[Result], receive: Receive, send: Send
) -> bool:
    """Send the ID at once, then keep-alives, then the result. False if the client left first."""
    await send(wire.start(wire.EVENTS))
    await send(wire.more(wire.event(b"task_id", call_id)))
    gone = asyncio.ensure_future(receive())
    try:
        while True:
            await asyncio.wait(
                [running, gone], timeout=KEEP_ALIVE_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if gone.done():
                return False
            if running.done():
                break
            session.last_seen = time.monotonic()
            await send(wire.more(wire.KEEP_ALIVE))
    finally:
        gone.cancel()
    await send({"type": "http.response.body", "body": wire.result_events(running.result())})
    return True
