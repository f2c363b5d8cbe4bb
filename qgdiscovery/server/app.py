"""The application: session routes in plain ASGI, in front of FastAPI's own routing."""

import base64
import hmac
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from qgdiscovery.defaults import ENVIRONMENT
from qgdiscovery.errors import InputError, quote
from qgdiscovery.registry import Registry
from qgdiscovery.server import wire
from qgdiscovery.server.calls import Calls
from qgdiscovery.server.catalogue import TOOL_LIST, add_catalogue, task_at
from qgdiscovery.server.sessions import Sessions
from qgdiscovery.server.wire import Refusal

_Headers = dict[bytes, bytes]
_Route = Callable[[_Headers, bytes], Awaitable[bytes]]

_PREFIX = re.compile(f"/{ENVIRONMENT}(?=/)", re.IGNORECASE)
_SESSION_ID_BYTES = 256


class _Create(msgspec.Struct, forbid_unknown_fields=True):
    env_name: str | None = None
    task_spec: dict[Any, Any] | None = None
    split: str | None = None
    index: int | None = None
    toolset_name: str | None = None

    def __post_init__(self) -> None:
        if not (self.task_spec is not None) == (self.split is None) == (self.index is None):
            raise ValueError("Give either task_spec, or both split and index")


class _Secret(msgspec.Struct):
    value: str


_decode_secrets = msgspec.json.Decoder(dict[str, _Secret]).decode


class Application(FastAPI):
    def __init__(self, registry: Registry, sessions: Sessions, api_key: str = "") -> None:
        super().__init__(
            openapi_url=None, redirect_slashes=False, telemetry={"auto_configure": False}
        )
        add_catalogue(self, registry, sessions.telemetry)
        self._registry = registry
        self._sessions = sessions
        self._api_key = api_key.encode()
        self._calls = Calls(sessions)
        self._json_routes: dict[str, tuple[str, _Route]] = {
            "/create": ("POST", self._create),
            "/ping": ("POST", self._ping),
            "/delete": ("POST", self._delete),
            "/delete_session": ("POST", self._delete_session),
            "/prompt": ("GET", self._prompt),
            "/messages": ("GET", self._messages),
            "/task_tools": ("GET", self._task_tools),
            "/score_group": ("POST", self._score_group),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, method, headers = scope["path"], scope["method"], dict(scope["headers"])
        if prefix := _PREFIX.match(path):
            path = scope["path"] = path[prefix.end() :]
        try:
            if self._api_key and path != "/health":
                self._authenticate(headers)
            body = await wire.read_body(receive, headers.get(b"content-length"))
            if path == "/call":
                _require(method, "POST")
                await self._calls(_session_id(headers), body, receive, send)
            elif route := self._json_routes.get(path):
                _require(method, route[0])
                await wire.reply(send, await route[1](headers, body))
            elif path == "/create_session":
                _require(method, "POST")
                # A lone server must go on: the client opens a session even to list tasks.
                if self._sessions.draining and b"x-has-replicas" in headers:
                    raise Refusal(503, "This replica is stopping; try another")
                events = wire.event(b"task_id", os.urandom(16).hex().encode())
                await wire.reply(send, events + wire.event(b"end", b""), wire.EVENTS)
            else:
                scope["body"] = body
                await super().__call__(scope, receive, send)
        except Refusal as refusal:
            detail = wire.encode({"detail": refusal.detail})
            await wire.reply(send, detail, status=refusal.status_code)
        except wire.Disconnected:
            pass

    def _authenticate(self, headers: _Headers) -> None:
        if not hmac.compare_digest(headers.get(b"x-api-key", b""), self._api_key):
            raise Refusal(401, "This server needs its own API key in the X-API-Key header")

    async def _create(self, headers: _Headers, body: bytes) -> bytes:
        sid, asked = _session_id(headers), wire.parse(body, _Create)
        if asked.env_name is not None and asked.env_name.lower() != ENVIRONMENT:
            raise Refusal(404, f"unknown environment {quote(asked.env_name)}")
        if asked.toolset_name is not None:
            raise Refusal(400, "This environment takes no toolset: it has its own sandbox tools")
        spec = asked.task_spec or {}
        try:
            if asked.split is not None and asked.index is not None:
                task = task_at(self._registry, asked.split, asked.index)
            elif isinstance(spec.get("id"), str):
                task = self._registry[spec["id"]]
            else:
                raise InputError("task_spec needs an id, as a string")
            self._sessions.create(sid, task, spec.get("reward_mode"), _sandbox_key(headers))
        except InputError as error:
            raise Refusal(400, str(error)) from None
        return _echo(sid)

    async def _ping(self, headers: _Headers, _: bytes) -> bytes:
        self._sessions.get(_session_id(headers))
        return b'{"status":"ok"}'

    async def _delete(self, headers: _Headers, _: bytes) -> bytes:
        sid = _session_id(headers)
        await self._sessions.delete(sid)
        return _echo(sid)

    async def _delete_session(self, headers: _Headers, _: bytes) -> bytes:
        return _echo(_session_id(headers))

    async def _prompt(self, headers: _Headers, _: bytes) -> bytes:
        episode = self._sessions.get(_session_id(headers)).episode
        return wire.encode(wire.text_blocks(episode.prompt))

    async def _messages(self, headers: _Headers, body: bytes) -> bytes:
        return b'[{"role":"user","blocks":%b,"detail":null}]' % await self._prompt(headers, body)

    async def _task_tools(self, headers: _Headers, _: bytes) -> bytes:
        self._sessions.get(_session_id(headers))
        return TOOL_LIST

    async def _score_group(self, headers: _Headers, _: bytes) -> bytes:
        self._sessions.get(_session_id(headers))
        raise Refusal(404, f"Environment {ENVIRONMENT!r} does not implement score_group")


def _require(method: str, allowed: str) -> None:
    if method != allowed:
        raise Refusal(405, "Method Not Allowed")


def _session_id(headers: _Headers) -> bytes:
    sid = headers.get(b"x-session-id", b"").strip()
    if not 0 < len(sid) <= _SESSION_ID_BYTES:
        raise Refusal(400, f"X-Session-ID header is required, of up to {_SESSION_ID_BYTES} bytes")
    return sid


def _echo(sid: bytes) -> bytes:
    return wire.encode({"sid": sid.decode("latin-1")})


def _sandbox_key(headers: _Headers) -> str:
    """The OpenReward key that the session brings, for hosted sandboxes."""
    if not (encoded := headers.get(b"x-secrets")):
        return ""
    try:
        secret = _decode_secrets(base64.b64decode(encoded)).get("api_key")
    except (ValueError, RecursionError):
        raise Refusal(400, "X-Secrets must be base64 of {name: {value}} in JSON") from None
    return secret.value if secret else ""
