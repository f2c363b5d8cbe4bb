"""The environment through the SDK's own client."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies

import aiohttp
from openreward import AsyncOpenReward
from openreward.api.environments.client import AsyncEnvironment

from qgdiscovery.defaults import deployment
from qgdiscovery.errors import InputError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@asynccontextmanager
async def connect(
    base_url: str | None = None, api_key: str | None = None
) -> AsyncIterator[AsyncEnvironment]:
    """The server at `base_url`, or else the one that the SDK's settings name: the hosted one."""
    os.environ.setdefault("OPENREWARD_DISABLE_UPDATE_CHECK", "1")
    client = AsyncOpenReward(api_key=api_key)
    if base_url:
        address = urlsplit(base_url)
        if address.path.strip("/"):
            raise InputError("the environment's URL must have no path, as in http://127.0.0.1:8080")
        if address.hostname in _LOOPBACK:
            # The SDK follows http_proxy, which would be sent the key and cannot reach us.
            direct = getproxies().get("no", "")
            if direct != "*" and address.hostname not in direct.split(","):
                os.environ["no_proxy"] = f"{address.hostname},{direct}".rstrip(",")
        # The constructor's own base_url would gain "api." and "sessions." in front of its host.
        client.base_url = client.session_base_url = base_url.rstrip("/")
    async with client.environments as environments:
        # The SDK would wait for ever on a stalled server. Streams set their own limit.
        environments.timeout = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=120)
        yield environments.get(name=deployment())
