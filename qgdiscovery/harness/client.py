"""The environment through the SDK's own client."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from openreward import AsyncOpenReward
from openreward.api.environments.client import AsyncEnvironment

from qgdiscovery.server import DEPLOYMENT


@asynccontextmanager
async def connect(
    base_url: str | None = None, api_key: str | None = None
) -> AsyncIterator[AsyncEnvironment]:
    """The server at `base_url`, or else the one that the SDK's settings name: the hosted one."""
    os.environ.setdefault("OPENREWARD_DISABLE_UPDATE_CHECK", "1")
    client = AsyncOpenReward(api_key=api_key)
    if base_url:
        # The constructor's own base_url would gain "api." and "sessions." in front of its host.
        client.base_url = client.session_base_url = base_url.rstrip("/")
    async with client.environments as environments:
        yield environments.get(name=DEPLOYMENT)
