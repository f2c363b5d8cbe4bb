"""Server CPU time for a call, with its share of opening and closing the episode."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, takewhile
from statistics import median

from benchmarks import fresh, stock_server
from benchmarks.load import Script, call, client_of, cpu_seconds
from benchmarks.table import Ratio
from qgdiscovery import families
from qgdiscovery.authoring.generation import Draw
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.harness.local import LocalServer, local_server
from qgdiscovery.task import Task
from qgdiscovery.tools import PROBES

_SECONDS = 1.5
_ROUNDS = 3

THREE_PARTIES = Task(
    "three_parties",
    "entropy_inequality",
    b'{"parties":3,"lhs":{"AB":1,"AC":1,"BC":1},"rhs":{"A":1,"B":1,"C":1,"ABC":1}}',
)
_STAR = {
    "edges": [
        {"u": u, "v": 4, "weight": weight} for u, weight in enumerate(["1", "3/2", "2", "1"])
    ],
    "bulk_vertices": 1,
}
SMALL_GRADED = Script(THREE_PARTIES.id, [call("evaluate_graph", _STAR)] * PROBES)


def measure() -> Iterator[Ratio]:
    easiest = {family: fresh.draws(family, 1) for family in fresh.GENERATED}
    hardest = [draw for family in fresh.GENERATED for draw in fresh.draws(family, 4)]
    mixed = [draw for draws in easiest.values() for draw in draws]
    cases = [
        ("`inspect_problem`, level 1", list(map(_inspection, mixed)), 10),
        ("`inspect_problem`, level 4", list(map(_inspection, hardest)), 10),
        ("`evaluate_graph`, three parties", [SMALL_GRADED], 5),
    ]
    for family, draws in easiest.items():
        search = families.workflow(family) == "search"
        tool, script = ("check_candidate", _checks) if search else ("submit_milestone", _milestones)
        cases.append((f"`{tool}`, {family}, level 1", list(map(script, draws)), 2))
    cases.append(("an episode of one final submission, level 1", list(map(_final, mixed)), 2))
    with (
        fresh.pack_of([THREE_PARTIES, *(draw.task for draw in mixed + hardest)]) as pack,
        local_server("--workspace", "disabled", "--pack", pack) as ours,
        local_server(command=stock_server.COMMAND) as stock,
    ):
        for path, scripts, goal in cases:
            calls = len(scripts[0].calls)
            idle = [Script("idle", [call("nothing", {})] * calls)]
            rounds = [
                (asyncio.run(_cpu_ms(ours, scripts)), asyncio.run(_cpu_ms(stock, idle)))
                for _ in range(_ROUNDS)
            ]
            mine, theirs = map(median, zip(*rounds, strict=True))
            yield Ratio(path, f"stock server, episodes of {calls}", mine, theirs, goal)


async def _cpu_ms(server: LocalServer, scripts: Sequence[Script]) -> float:
    async with client_of(server.url) as client:
        await client.play([*scripts, *scripts[:1] * 16])
        client.latencies.clear()
        before, deadline = cpu_seconds(server), time.monotonic() + _SECONDS
        await client.play(takewhile(lambda _: time.monotonic() < deadline, cycle(scripts)))
        return 1000 * (cpu_seconds(server) - before) / len(client.latencies)


def _inspection(draw: Draw) -> Script:
    return Script(draw.task.id, [call("inspect_problem", {})] * PROBES)


def _checks(draw: Draw) -> Script:
    return Script(draw.task.id, [call("check_candidate", draw.certificate.as_json())] * PROBES)


def _milestones(draw: Draw) -> Script:
    calls = [
        call("submit_milestone", {"step": step, "rows": Certificate(rows=rows).as_json()["rows"]})
        for step, rows in enumerate(split_milestones(draw.certificate.rows), 1)
    ]
    return Script(draw.task.id, calls, "accepted")


def _final(draw: Draw) -> Script:
    return Script(
        draw.task.id, [call("submit_certificate", draw.certificate.as_json())], "accepted"
    )
