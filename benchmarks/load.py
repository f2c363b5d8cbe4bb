"""Whole episodes over HTTP, with the requests and headers that the SDK's client sends."""

import asyncio
import base64
import json
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
import psutil

from qgdiscovery.defaults import DEPLOYMENT
from qgdiscovery.harness.local import LocalServer

CONCURRENCY = 16
_NO_KEY = {"value": "", "allowed_domains": []}
_SECRETS = base64.b64encode(
    json.dumps({"api_key": _NO_KEY, "OPENREWARD_API_KEY": _NO_KEY}).encode()
)


@dataclass(frozen=True)
class Script:
    """An episode. Every call must come back with `status`, so that no refusal is timed."""

    task_id: str
    calls: Sequence[bytes]
    status: str = "ok"


def call(tool: str, arguments: dict[str, Any]) -> bytes:
    return json.dumps({"name": tool, "input": arguments}).encode()


class Client:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http = http
        self.latencies: list[float] = []

    async def send(self, path: str, sid: str = "", body: bytes | None = None) -> bytes:
        headers = {"X-API-Key": "", "X-Deployment": DEPLOYMENT, "Content-Type": "application/json"}
        if sid:
            headers["X-Session-ID"] = sid
        if path.startswith("/create"):
            headers["X-Secrets"] = _SECRETS.decode()
        method = "GET" if path in ("/prompt", "/health") else "POST"
        async with self._http.request(method, path, headers=headers, data=body) as reply:
            return await reply.read()

    async def begin(self, script: Script) -> str:
        """Play a script, and leave its session open."""
        sid = (await self.send("/create_session", body=b"{}")).split()[3].decode()
        await self.send("/create", sid, json.dumps({"task_spec": {"id": script.task_id}}).encode())
        await self.send("/ping", sid)
        await self.send("/prompt", sid)
        for body in script.calls:
            began = time.perf_counter()
            reply = await self.send("/call", sid, body)
            self.latencies.append(time.perf_counter() - began)
            assert f'"status":"{script.status}"'.encode() in reply, reply[:500]
        return sid

    async def end(self, sid: str) -> None:
        await self.send("/delete", sid)
        await self.send("/delete_session", sid)

    async def play(self, scripts: Iterable[Script], concurrency: int = CONCURRENCY) -> None:
        queue = iter(scripts)

        async def player() -> None:
            for script in queue:
                await self.end(await self.begin(script))

        await asyncio.gather(*(player() for _ in range(concurrency)))


@asynccontextmanager
async def client_of(url: str) -> AsyncIterator[Client]:
    async with aiohttp.ClientSession(url, raise_for_status=True) as http:
        client = Client(http)
        for _ in range(100):
            try:
                await client.send("/health")
                break
            except aiohttp.ClientConnectionError:
                await asyncio.sleep(0.1)
        yield client


def cpu_seconds(server: LocalServer) -> float:
    """User and system time of the server and its workers."""
    root = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))
