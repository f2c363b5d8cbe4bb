"""The deployment check: run each check against a server, and report what happened."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

import aiohttp
from msgspec import Struct
from openreward.api._session.http import AuthenticationError
from openreward.api.errors import MaxRetriesError

from qgdiscovery import __version__
from qgdiscovery.authoring.generation import reference
from qgdiscovery.defaults import deployment
from qgdiscovery.errors import InputError, quote
from qgdiscovery.harness import smoke_checks, smoke_workspace
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.smoke_episodes import CheckFailed, Example, quick_tasks
from qgdiscovery.registry import Registry

_KEY = "OPENREWARD_API_KEY"
_BASE_URL = re.compile(r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?/?", re.IGNORECASE)
_ERROR_CHARACTERS = 600
#: A shorter key is a placeholder, and hiding it would garble ordinary words.
_SHORTEST_SECRET = 8

_Check = Callable[[], Awaitable[dict[str, Any]]]


class Outcome(Struct, frozen=True):
    name: str
    ok: bool
    seconds: float
    details: dict[str, Any] = {}
    error: str | None = None


class Report(Struct, frozen=True):
    ok: bool
    target: str
    #: The version that the server was compared with.
    version: str
    time: datetime
    checks: list[Outcome]


async def run(
    base_url: str | None, workspace: bool, seconds: float, show: Callable[[Outcome], None]
) -> Report:
    """Check the server at `base_url`, or the hosted one, giving each check `seconds`."""
    if base_url is not None and not _BASE_URL.fullmatch(base_url):
        raise InputError(
            f"--base-url must be like http://127.0.0.1:8080, with no path; "
            f"it is {quote(base_url, 100)}"
        )
    key, registry = os.environ.get(_KEY, "").strip(), Registry()
    outcomes: list[Outcome] = []

    async def attempt(name: str, check: _Check) -> bool:
        outcomes.append(await _attempt(name, check, seconds, key))
        show(outcomes[-1])
        return outcomes[-1].ok

    async with connect(base_url, key) as environment:

        async def connection() -> dict[str, Any]:
            if base_url is None and not key:
                raise CheckFailed(
                    f"the hosted environment needs a key: set {_KEY}, or name your own server "
                    "with --base-url"
                )
            return {"splits": await environment.list_splits()}

        if await attempt("connection", connection):
            await attempt("splits", partial(smoke_checks.splits, environment, registry))
            await attempt("tools", partial(smoke_checks.tools, environment))
            examples = [
                Example(environment, task, reference(task)) for task in quick_tasks(registry)
            ]
            for example in examples:
                await attempt(example.task.workflow, partial(smoke_checks.rewards, example))
            await attempt("budgets", partial(smoke_checks.budgets, examples[0]))
            if workspace:
                await attempt("workspace", partial(smoke_workspace.check, examples[0]))
    passed = all(outcome.ok for outcome in outcomes)
    return Report(passed, base_url or deployment(), __version__, datetime.now(UTC), outcomes)


async def _attempt(name: str, check: _Check, seconds: float, key: str) -> Outcome:
    began = time.monotonic()
    details: dict[str, Any] = {}
    cause = None
    try:
        async with asyncio.timeout(seconds):
            details = await check()
    except TimeoutError:
        cause = f"no answer within {seconds:g} s"
    except Exception as error:
        # Whatever a broken server makes the client raise is a failure to report.
        cause = _explain(error, key)
        # The server chose some of this text, and it goes to a terminal and into the report.
        cause = cause.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else cause
        cause = " ".join(cause.split())[:_ERROR_CHARACTERS].encode("unicode_escape").decode()
    return Outcome(name, cause is None, round(time.monotonic() - began, 3), details, cause)


def _explain(error: Exception, key: str) -> str:
    if isinstance(error, MaxRetriesError):
        return _explain(error.errors[-1], key)
    if isinstance(error, AuthenticationError):
        return (
            f"the server refused the key in {_KEY}"
            if key
            else f"the server needs a key: set {_KEY}"
        )
    if isinstance(error, aiohttp.ClientConnectorError):
        return (
            f"cannot connect to {error.host}, port {error.port}; is a server up? {error.os_error}"
        )
    if isinstance(error, aiohttp.ClientResponseError):
        return f"HTTP {error.status} from {error.request_info.url.path}: {error.message}"
    return str(error) if isinstance(error, CheckFailed) else f"{type(error).__name__}: {error}"
