"""The server's memory with 10,000 episodes open, and over 100,000 episodes."""

import asyncio
from collections.abc import Iterator
from itertools import cycle, islice

import psutil

from benchmarks.load import CONCURRENCY, Script, call, client_of
from benchmarks.table import Ratio
from qgdiscovery.authoring.generation import reference
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.harness.local import LocalServer, local_server
from qgdiscovery.registry import WORKBENCH_CATALOGS, Registry
from qgdiscovery.task import Task


def measure() -> Iterator[Ratio]:
    scripts = [_script(task) for task in Registry() if task.catalog not in WORKBENCH_CATALOGS]
    with local_server("--workspace", "disabled") as server:
        held = asyncio.run(_hold(server, scripts))
    yield Ratio("memory of 10,000 open episodes, above idle", "300 MB", held, 300, 1, "MB")
    with local_server("--workspace", "disabled") as server:
        early, late = asyncio.run(_churn(server, scripts))
    yield Ratio("memory after 100,000 episodes", "after the first 10,000", late, early, 0.95, "MB")


def _script(task: Task) -> Script:
    """One paid call, whose certificate and result the episode then holds."""
    certificate = reference(task)
    if task.workflow == "search":
        return Script(task.id, [call("submit_candidate", certificate.as_json())], "accepted")
    rows = Certificate(rows=split_milestones(certificate.rows)[0]).as_json()["rows"]
    return Script(task.id, [call("submit_milestone", {"step": 1, "rows": rows})], "accepted")


async def _hold(server: LocalServer, scripts: list[Script]) -> float:
    idle, queue = _resident_mb(server), islice(cycle(scripts), 10_000)
    async with client_of(server.url) as client:

        async def opener() -> None:
            for script in queue:
                await client.send("/call", await client.begin(script), call("inspect_problem", {}))

        await asyncio.gather(*(opener() for _ in range(CONCURRENCY)))
    return _resident_mb(server) - idle


async def _churn(server: LocalServer, scripts: list[Script]) -> tuple[float, float]:
    async with client_of(server.url) as client:
        await client.play(islice(cycle(scripts), 10_000))
        early = _resident_mb(server)
        await client.play(islice(cycle(scripts), 90_000))
    return early, _resident_mb(server)


def _resident_mb(server: LocalServer) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6
