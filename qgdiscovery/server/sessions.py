"""The table of open sessions: opening, idling out, closing and draining."""

import asyncio
import time
from typing import Any

from qgdiscovery.episode import Episode, Result
from qgdiscovery.server.settings import Settings
from qgdiscovery.server.telemetry import Telemetry
from qgdiscovery.server.wire import Refusal
from qgdiscovery.server.workers import Workers
from qgdiscovery.task import Task
from qgdiscovery.workspace.base import Backend

MAX_PENDING_CALLS = 128
REPLAY_SECONDS = 60.0
_SWEEP_SECONDS = 2.0
_SWEEP_BATCH = 200
#: A live client pings every 10 s, so a draining server need not wait the whole idle timeout.
_DRAINING_IDLE_SECONDS = 30.0


class Session:
    __slots__ = ("calls", "episode", "last_call", "last_seen", "orphan", "requests")

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.last_seen = self.last_call = episode.started
        #: How many requests /call has had.
        self.requests = 0
        #: Recent calls by ID, for replay: the events of the result, or the task that is running.
        self.calls: dict[bytes, bytes | asyncio.Task[Result]] = {}
        #: The body and ID of the latest call, if its connection dropped while it ran.
        self.orphan: tuple[bytes, bytes] | None = None

    def remember(self, call_id: bytes, outcome: bytes | asyncio.Task[Result]) -> None:
        self.calls[call_id] = outcome
        if len(self.calls) > MAX_PENDING_CALLS:
            del self.calls[next(iter(self.calls))]


class Sessions:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._open: dict[bytes, Session] = {}
        self._backend = backend
        self._settings = settings
        self._workers = Workers()
        self._closing: set[asyncio.Task[None]] = set()
        self.telemetry = Telemetry(self.__len__, lambda: backend.live)
        self.draining = False

    def __len__(self) -> int:
        return len(self._open)

    def create(self, sid: bytes, task: Task, reward_mode: Any, api_key: str) -> None:
        if sid in self._open:
            raise Refusal(400, "Session already exists")
        if self.draining:
            raise Refusal(503, "This server is stopping; open a new session")
        if len(self._open) >= self._settings.max_episodes:
            raise Refusal(503, f"This server is at its limit of {len(self._open):,} open episodes")
        episode = Episode(
            task,
            backend=self._backend,
            reward_mode=self._settings.reward_mode if reward_mode is None else reward_mode,
            time_limit=self._settings.time_limit,
            api_key=api_key,
            grader=self._workers.grade,
        )
        self._open[sid] = Session(episode)

    def get(self, sid: bytes) -> Session:
        session = self._open.get(sid)
        if session is None:
            raise Refusal(
                404,
                "Active environment not found: the session was never created here, or was "
                "deleted, idled out or lost with its server",
            )
        session.last_seen = time.monotonic()
        return session

    async def delete(self, sid: bytes) -> None:
        if episode := self._remove(sid, "deleted"):
            await episode.close()

    async def reap_forever(self) -> None:
        while True:
            await asyncio.sleep(min(_SWEEP_SECONDS, self._settings.idle_timeout / 2))
            for index, sid in enumerate(list(self._open)):
                self._sweep(sid)
                if index % _SWEEP_BATCH == 0:
                    await asyncio.sleep(0)

    async def stop(self) -> None:
        for sid in list(self._open):
            self._abandon(sid, "server_stopped")
        await asyncio.gather(*self._closing)
        self._workers.stop()

    def _sweep(self, sid: bytes) -> None:
        session = self._open.get(sid)
        if session is None:
            return
        now, idle = time.monotonic(), self._settings.idle_timeout
        session.episode.check_clock()
        if now - session.last_seen > (min(idle, _DRAINING_IDLE_SECONDS) if self.draining else idle):
            self._abandon(sid, "idle")
        elif now - session.last_call > REPLAY_SECONDS and not session.episode.pending:
            session.calls.clear()
            session.orphan = None

    def _abandon(self, sid: bytes, cause: str) -> None:
        if episode := self._remove(sid, cause):
            closing = asyncio.create_task(episode.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    def _remove(self, sid: bytes, cause: str) -> Episode | None:
        session = self._open.pop(sid, None)
        if session is None:
            return None
        self.telemetry.episode(session.episode, session.episode.end_reason or cause)
        return session.episode
