"""Textbook optimisers run on a task's stated objective, for about a CPU second.

They do real work but use no insight, so they show which levels need any.
"""

import math
from collections.abc import Callable
from random import Random
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from qgdiscovery.authoring.solvers.cheap_graphs import whole_target
from qgdiscovery.authoring.solvers.cut_space import Integers, cut_space
from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.exact.numbers import parse_number
from qgdiscovery.families import spectral_repair
from qgdiscovery.families.graph_realization import Realization

S = TypeVar("S")

_GRAPH_STEPS = 120_000
_GRAPH_BULK = 3
_GRAPH_TEMPERATURE = 6
_RESTARTS = 20


def metropolis(
    state: S,
    move: Callable[[S], S],
    cost: Callable[[S], float],
    heat: float,
    steps: int,
    rng: Random,
) -> S:
    """The cheapest state of a walk that cools from `heat` to half of it. It stops at cost 0."""
    best = state
    least = current = cost(state)
    for step in range(steps):
        if not least:
            break
        proposed = cost(moved := move(state))
        if proposed <= current + heat * 0.5 ** (step / steps) * rng.expovariate(1):
            state, current = moved, proposed
            if current < least:
                best, least = state, current
    return best


def walk_graph(problem: Realization, rng: Random) -> Certificate:
    """From a star, shift whole weights between edges, to lower the total absolute error."""
    if (whole := whole_target(problem)) is None:
        return Certificate()
    target, scale = whole[0] // 2, whole[1] // 2
    parties = problem.parties
    space = cut_space(parties, min(problem.max_bulk_vertices, _GRAPH_BULK))
    legs = [*target[:parties].tolist(), int(target[-1])]
    star = [legs[u] if v == parties + 1 else 0 for u, v in space.pairs]

    def move(state: tuple[list[int], Integers]) -> tuple[list[int], Integers]:
        weights, table = list(state[0]), state[1]
        used = [edge for edge, weight in enumerate(weights) if weight] or [0]
        amount = rng.choice((1, 1, 2, 3))
        for edge, change in [
            (rng.choice(used), -amount),
            (rng.randrange(len(weights)), amount),
            (rng.choice(used), rng.choice((-1, 1))),
        ]:
            if rng.random() < 0.7 and weights[edge] + change >= 0:
                weights[edge] += change
                table = table + change * space.crosses[edge]
        return weights, table

    def cost(state: tuple[list[int], Integers]) -> float:
        allowed = len(state[0]) - state[0].count(0) <= problem.max_edges
        return float(abs(state[1].min(axis=0) - target).sum()) if allowed else math.inf

    start = star, space.table(np.array(star))
    best, _ = metropolis(start, move, cost, _GRAPH_TEMPERATURE, _GRAPH_STEPS, rng)
    return space.graph(np.array(best), scale).certificate()


def descend_to_witness(problem: spectral_repair.Parameters, rng: Random) -> Certificate:
    """BFGS on milestone 1's own bound, in floats, from random starts."""
    size = problem.order + 1
    data, errors = (np.array(list(map(float, row))) for row in (problem.data, problem.errors))

    def signed_root_of_bound(point: NDArray[np.float64]) -> float:
        a, b = point[:size], point[size:]
        polynomial = np.convolve(a, a) + np.convolve(np.convolve(b, b), [0, 1, -1])
        return float(polynomial @ data / np.linalg.norm(polynomial * errors))

    starts = [[rng.gauss() for _ in range(2 * size - 1)] for _ in range(_RESTARTS)]
    best = min((minimize(signed_root_of_bound, start) for start in starts), key=lambda fit: fit.fun)
    row = [parse_number(f"{value:.20f}", 40) for value in best.x / abs(best.x).max()]
    return join_milestones([row[:size], row[size:]], [], [])
