"""The p99 of a small call, with and without another client sending the heaviest legal inputs."""

import asyncio
import multiprocessing
import os
import time
from collections.abc import Iterator
from itertools import combinations, repeat, takewhile
from multiprocessing.synchronize import Event
from random import Random
from statistics import median, quantiles

from benchmarks import fresh
from benchmarks.load import CONCURRENCY, Script, call, client_of
from benchmarks.server import SMALL_GRADED, THREE_PARTIES
from benchmarks.table import Ratio
from qgdiscovery.harness.local import local_server
from qgdiscovery.task import Task

_SECONDS = 3
_ROUNDS = 3
_SEVEN_PARTIES = Task(
    "seven_parties",
    "entropy_inequality",
    b'{"parties":7,"lhs":{"ABC":1,"DEFG":1},"rhs":{"ABCDEFG":1},"max_bulk_vertices":12}',
)


def measure() -> Iterator[Ratio]:
    rng = Random(fresh.SEED)

    def number() -> str:
        return f"{rng.randrange(10**39, 10**40)}/{rng.randrange(10**39, 10**40)}"

    pairs = rng.sample(list(combinations(range(20), 2)), 128)
    graph = {"edges": [{"u": u, "v": v, "weight": number()} for u, v in pairs], "bulk_vertices": 12}
    rows = {"rows": [[number() for _ in range(128)] for _ in range(64)]}
    search = fresh.draws("encoder_completion", 1)[0].task
    heavy = {
        "the largest graph": Script(_SEVEN_PARTIES.id, [call("evaluate_graph", graph)]),
        "the largest rows": Script(search.id, [call("analyze_matrix", rows)], "invalid"),
    }
    with (
        fresh.pack_of([THREE_PARTIES, _SEVEN_PARTIES, search]) as pack,
        local_server("--workspace", "disabled", "--pack", pack) as server,
    ):
        for name, script in heavy.items():
            for clients in 1, CONCURRENCY:
                rounds = [_round(server.url, script, clients) for _ in range(_ROUNDS)]
                beside, alone = map(median, zip(*rounds, strict=True))
                path = f"p99 of a small call beside {name}, {clients} at once"
                yield Ratio(path, "the same alone", beside, alone, 1 / 3)


def _round(url: str, heavy: Script, clients: int) -> tuple[float, float]:
    alone = asyncio.run(_p99_ms(url, clients))
    context = multiprocessing.get_context("spawn")
    warm, stop = context.Event(), context.Event()
    neighbour = context.Process(target=_be_heavy, args=(url, heavy, warm, stop))
    neighbour.start()
    assert warm.wait(60)
    beside = asyncio.run(_p99_ms(url, clients))
    stop.set()
    neighbour.join()
    assert neighbour.exitcode == 0
    return beside, alone


async def _p99_ms(url: str, clients: int) -> float:
    deadline = time.monotonic() + _SECONDS
    async with client_of(url) as client:
        scripts = takewhile(lambda _: time.monotonic() < deadline, repeat(SMALL_GRADED))
        await client.play(scripts, clients)
        return 1000 * quantiles(client.latencies, n=100)[-1]


def _be_heavy(url: str, script: Script, warm: Event, stop: Event) -> None:
    async def send() -> None:
        deadline = time.monotonic() + 60
        async with client_of(url) as client:
            while not stop.is_set() and time.monotonic() < deadline:
                await client.play([script], 1)
                warm.set()

    os.nice(10)  # A real neighbour's own work is done on another machine.
    asyncio.run(send())
