"""Scripted players. Each sees only what an Episode returns, and reports what it was paid."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from random import Random

from flint import fmpq
from msgspec.structs import replace

from qgdiscovery.authoring.contract import Generator
from qgdiscovery.authoring.families import author
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.episode import Episode, Result
from qgdiscovery.task import Task
from qgdiscovery.tools import PROBES

_COUNT = re.compile(r"\[\w+\] (\d+) of \d+")
_PLACE = re.compile(r"\b(?:rows?|entry|entries) (\d+)", re.IGNORECASE)


async def submit(task: Task, attempts: Iterable[Certificate]) -> float:
    """What an episode earns by offering each attempt in turn, as far as its probes go."""
    attempts = list(islice(attempts, PROBES))
    if task.workflow == "binary":
        # Probes would tell the valid attempt from the rest, so each may be the final one.
        return max([await submit_final(task, attempt) for attempt in attempts], default=0.0)
    episode = Episode(task)
    reached = 0
    for attempt in attempts:
        if task.workflow == "search":
            await _call(episode, "submit_candidate", attempt)
        elif attempt.rows:
            for rows in split_milestones(attempt.rows)[reached:]:
                result = await _call(
                    episode, "submit_milestone", Certificate(rows=rows), reached + 1
                )
                if result.status != "accepted":
                    break
                reached += 1
    if attempts:
        await _call(episode, "submit_certificate", attempts[-1])
    return episode.total_reward


async def submit_final(task: Task, certificate: Certificate) -> float:
    return (await _call(Episode(task), "submit_certificate", certificate)).reward


async def climb(task: Task, starts: Sequence[Certificate], rng: Random) -> float:
    """Spend every probe on a small change, kept if the diagnostic is no worse.

    The best of `starts` is found for free, which only flatters the policy.
    """
    heights = [await _height(Episode(task), start) for start in starts]
    height, best = max(zip(heights, starts, strict=True), key=lambda pair: pair[0])
    episode, maker = Episode(task), author(task.family)
    while episode.probes_left and not episode.complete:
        if task.workflow == "search" and isinstance(maker, Generator):
            candidate = maker.nudge(task.problem, best, rng)
        else:
            candidate = _nudge(task, best, height, rng)
        if (reached := await _height(episode, candidate)) >= height:
            height, best = reached, candidate
    await _call(episode, "submit_certificate", best)
    return episode.total_reward


async def _height(episode: Episode, candidate: Certificate) -> float:
    """How far a probe says that a candidate got: its count, or the row of its first failure."""
    step = 0
    if episode.task.workflow == "staged":
        tool, step = "submit_milestone", {0.0: 1, 0.2: 2}.get(episode.total_reward, 3)
        candidate = Certificate(rows=split_milestones(candidate.rows)[step - 1])
    elif episode.task.workflow == "search":
        tool = "check_candidate"
    elif candidate.edges:
        result = await _call(episode, "evaluate_graph", candidate)
        slack = re.search(r"Slack[^:]*: (-?\d+(?:/\d+)?)", result.text)
        return -float(fmpq(slack[1])) if slack else -float("inf")
    else:
        tool = "check_contraction" if candidate.mapping else "check_calculation"
    result = await _call(episode, tool, candidate, step)
    if result.status == "invalid":
        return -float("inf")
    if count := _COUNT.match(result.text):
        return int(count[1])
    if result.status != "rejected":
        return float("inf")
    place = _PLACE.search(result.text)
    return int(place[1]) if place and tool != "check_candidate" else -1


def _nudge(task: Task, candidate: Certificate, height: float, rng: Random) -> Certificate:
    """Change a weight, or an entry of the row that the diagnostic names."""
    if candidate.edges:
        edges = list(candidate.edges)
        u, v, weight = edges.pop(rng.randrange(len(edges)))
        return replace(candidate, edges=[*edges, (u, v, abs(weight + rng.choice((-1, 1))))])
    header = task.workflow == "staged"
    size = len(candidate.mapping or candidate.rows) - header
    index = header + (int(height) if 0 <= height < size else rng.randrange(size))
    if candidate.mapping:
        mapping = list(candidate.mapping)
        width = len(mapping[index])
        mapping[index] = f"{int(mapping[index], 2) ^ 1 << rng.randrange(width):0{width}b}"
        return replace(candidate, mapping=mapping)
    rows = [list(row) for row in candidate.rows]
    rows[index][rng.randrange(len(rows[index]))] += fmpq(rng.choice((-1, 1)), rng.choice((1, 1, 2)))
    return replace(candidate, rows=rows)


async def _call(episode: Episode, tool: str, certificate: Certificate, step: int = 0) -> Result:
    arguments = {key: value for key, value in certificate.as_json().items() if value}
    result = await episode.apply(tool, arguments | {"step": step} if step else arguments)
    if result.status == "fault":
        raise AssertionError(f"the verifier of {episode.task.id} failed on {tool}")
    return result
