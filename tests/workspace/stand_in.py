"""A stand-in on loopback for OpenReward's sandbox service, written from the SDK's source.

Each of its sandboxes is a bubblewrap sandbox, so no command runs on the host.
"""

import base64
import json
import uuid
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from qgdiscovery.workspace import SandboxOptions, start_backend
from qgdiscovery.workspace.sandbox import Request, SandboxLost


def events(result):
    text = json.dumps(result)
    chunks = (f"event: chunk\ndata: {text[at : at + 4096]}\n\n" for at in range(0, len(text), 4096))
    body = f"event: task_id\ndata: {uuid.uuid4()}\n\n{''.join(chunks)}event: end\ndata: \n\n"
    return web.Response(text=body, content_type="text/event-stream")


class Platform:
    def __init__(self, bubblewrap, key):
        self.bubblewrap, self.key = bubblewrap, key
        self.sandboxes = {}
        #: The settings of every sandbox that was asked for.
        self.created = []

    async def create(self, request):
        if (key := request.headers.get("X-API-Key")) != self.key:
            raise web.HTTPUnauthorized(text=f"unknown key {key}")
        self.created.append(await request.json())
        sid = str(uuid.uuid4())
        self.sandboxes[sid] = self.bubblewrap.launch("")
        return events({"sid": sid})

    async def run(self, request):
        body = await request.json()
        limit = body["max_bytes"]
        command = Request("run", "", body["cmd"].encode(), 2 * limit, body["timeout_s"])
        try:
            reply = await self.sandboxes[request.headers["X-Session-ID"]].ask(command)
        except (KeyError, SandboxLost):
            raise web.HTTPGone from None
        output = base64.b64encode(reply.data[:limit]).decode()
        return events(
            {"output": output, "return_code": reply.exit_code, "timed_out": reply.timed_out}
        )

    async def ping(self, request):
        return web.json_response({"status": "ok"})

    async def delete(self, request):
        if sandbox := self.sandboxes.pop(request.headers["X-Session-ID"], None):
            await sandbox.stop()
        return web.json_response({})

    async def evict(self):
        while self.sandboxes:
            await self.sandboxes.popitem()[1].stop()


@asynccontextmanager
async def stand_in(key):
    """Points the SDK at a new stand-in that accepts `key`."""
    bubblewrap = await start_backend("bubblewrap", SandboxOptions(warm=0))
    platform = Platform(bubblewrap, key)
    app = web.Application()
    app.router.add_post("/create_sandbox", platform.create)
    app.router.add_post("/run", platform.run)
    app.router.add_post("/ping", platform.ping)
    app.router.add_post("/delete_session", platform.delete)
    async with TestServer(app, host="127.0.0.1") as server:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("OPENREWARD_SESSION_URL", f"http://127.0.0.1:{server.port}")
                yield platform
        finally:
            await platform.evict()
            await bubblewrap.stop()
