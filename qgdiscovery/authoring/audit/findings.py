"""What the audit finds out about each task."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from random import Random

import msgspec

from qgdiscovery.authoring import generation
from qgdiscovery.authoring.audit import policies
from qgdiscovery.authoring.audit.junk import junk
from qgdiscovery.authoring.families import author
from qgdiscovery.certificate import Certificate
from qgdiscovery.processes import parallel_map
from qgdiscovery.task import Task
from qgdiscovery.tools import PROBES

#: How many tasks of each group a stock search is run on.
STOCK_SEARCH_TASKS = 16

_reference = lru_cache(maxsize=4 * PROBES)(generation.reference)


@dataclass(frozen=True)
class Job:
    task: Task
    #: Tasks of the same group, whose solutions are tried on this one.
    others: Sequence[Task]
    #: Whether the policies play it. Duplicates and leaks are looked for in every task.
    played: bool
    solver: bool
    stock_search: bool


@dataclass(frozen=True)
class Finding:
    task: Task
    identity: str
    sides: Sequence[tuple[bool, Mapping[str, int]]]
    reference_reward: float
    reference_bytes: int
    #: The reward of each zero-effort policy, or nothing if the task was not played.
    rewards: Mapping[str, float]
    solver_reward: float | None
    stock_search_reward: float | None


def group_of(task: Task) -> tuple[str, str, int]:
    return task.catalog, task.family, task.level


def plan(tasks: Sequence[Task], sample: int | None, solver: bool) -> list[Job]:
    groups = defaultdict(list)
    for task in tasks:
        groups[group_of(task)].append(task)
    jobs = []
    for _, members in sorted(groups.items()):
        for index, task in enumerate(members):
            others = [members[index - back] for back in range(1, min(PROBES + 1, len(members)))]
            played = sample is None or index < sample
            solved = solver and played
            jobs.append(Job(task, others, played, solved, solved and index < STOCK_SEARCH_TASKS))
    return jobs


def play(jobs: Sequence[Job]) -> Iterator[Finding]:
    return parallel_map(examine, jobs)


def examine(job: Job) -> Finding:
    return asyncio.run(_examine(job))


async def _examine(job: Job) -> Finding:
    task, maker, solution = job.task, author(job.task.family), _reference(job.task)
    found = (
        maker.stock_search(task.problem, Random(f"search {task.id}")) if job.stock_search else None
    )
    return Finding(
        task,
        generation.identity(task),
        () if solution.is_empty else maker.sides(task.problem, solution),
        await policies.submit_final(task, solution),
        len(msgspec.json.encode(solution.as_json())),
        await _zero_effort(job, solution) if job.played else {},
        await policies.submit(task, [maker.solve(task.problem)]) if job.solver else None,
        await policies.submit(task, [found]) if found else None,
    )


async def _zero_effort(job: Job, shape: Certificate) -> dict[str, float]:
    task, rng = job.task, Random(f"audit {job.task.id}")
    attempts = junk(task, shape, rng)
    shortcuts = {
        name: list(islice(series, PROBES))
        for name, series in author(task.family).shortcuts(task.problem, rng).items()
    }
    starts = [*chain.from_iterable(shortcuts.values()), *attempts["ones"], *attempts["zeros"]]
    attempts |= shortcuts | {"another task's solution": list(map(_reference, job.others))}
    rewards = {name: await policies.submit(task, series) for name, series in attempts.items()}
    if starts := [start for start in starts if not start.is_empty]:
        rewards["hill-climbing"] = await policies.climb(task, starts, rng)
    return rewards
