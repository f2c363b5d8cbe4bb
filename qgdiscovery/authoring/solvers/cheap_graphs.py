"""What can be matched of an entropy vector without finding its bulk: the source of the floor.

Everything here is in integers and draws no random numbers, so a floor is the same everywhere.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from qgdiscovery.authoring.solvers.cut_space import CutSpace, Integers, cut_space
from qgdiscovery.exact.numbers import over_common_denominator
from qgdiscovery.families.graph_realization import Realization
from qgdiscovery.physics.graphs import Graph
from qgdiscovery.physics.regions import regions

_SWEEPS = 4
_FAR = 2**50  # Heavier than any cut.
_LARGEST = 2**36


def whole_target(problem: Realization) -> tuple[Integers, int] | None:
    """The target in even integers, and the factor. None if that is too long for an array."""
    numerators, common = over_common_denominator(problem.target)
    values, scale = [2 * int(numerator) for numerator in numerators], 2 * int(common)
    return (np.array(values), scale) if max(values) < _LARGEST else None


def cheap_graphs(problem: Realization) -> Iterator[tuple[str, Graph, int]]:
    """Graphs of at most one bulk vertex, each with the name of its recipe and its matches.

    They may have more edges than the task allows, which can only raise the floor.
    """
    whole = whole_target(problem)
    if whole is None:
        return
    target, scale = whole
    space = cut_space(problem.parties, 1)
    for name, weights in _recipes(space, target):
        yield name, space.graph(weights, scale), space.matches(weights, target)


def _recipes(space: CutSpace, target: Integers) -> Iterator[tuple[str, Integers]]:
    ends = space.parties + 1
    entropy = np.zeros(1 << ends, dtype=np.int64)
    masks = np.array(list(regions(space.parties).values()))
    entropy[masks] = entropy[~masks] = target  # A region and its complement agree.
    bits = 1 << np.arange(ends)
    u, v = np.array(space.pairs[:-ends]).T
    singles = entropy[bits]
    shared = np.maximum(singles[u] + singles[v] - entropy[bits[u] | bits[v]], 0) // 2
    rest = singles - space.crosses[:-ends, 0, [*range(space.parties), -1]].T @ shared

    star = np.concatenate([0 * shared, singles])
    starts = {
        "star": star,
        "boundary_edges": np.concatenate([shared, 0 * singles]),
        "boundary_edges_and_star": np.concatenate([shared, np.maximum(rest, 0)]),
    }
    yield from starts.items()
    yield "tuned_star", tweak(space, star, target, range(len(shared), len(star)))
    for start in starts.values():
        for weights in start, _reroute(space, start, target):
            yield "greedy_tweaks", tweak(space, weights, target, range(len(star)))


def tweak(space: CutSpace, start: Integers, target: Integers, edges: range | list[int]) -> Integers:
    """Give one edge after another the weight that matches most, and then misses by least."""
    weights, table = start.copy(), space.table(start)
    for _ in range(_SWEEPS):
        before = weights.copy()
        for edge in edges:
            crosses = space.crosses[edge]
            table -= weights[edge] * crosses
            through = (table + _FAR * (1 - crosses)).min(axis=0)
            around = (table + _FAR * crosses).min(axis=0)
            options = np.array([weights[edge], *sorted(set((target - through).clip(0).tolist()))])
            weights[edge] = options[_best(np.minimum(through + options[:, None], around), target)]
            table += weights[edge] * crosses
        if (weights == before).all():
            break
    return weights


def _reroute(space: CutSpace, start: Integers, target: Integers) -> Integers:
    """Move weight between a boundary edge and its two spokes, which keeps single entropies."""
    ends = space.parties + 1
    weights = start.copy()
    for _ in range(_SWEEPS):
        before = weights
        for u, v in combinations(range(ends), 2):
            edge, move = space.pairs.index((u, v)), np.zeros_like(weights)
            move[[edge, u - ends, v - ends]] = 1, -1, -1
            low, high = -weights[edge], min(weights[u - ends], weights[v - ends])
            table, change = space.table(weights), space.table(move)
            hits = ((target - table) // np.where(change, change, 1)).clip(low, high)
            options = np.array([0, *sorted(set(hits.ravel().tolist()))])
            entropies = (table + options[:, None, None] * change).min(axis=1)
            weights = weights + options[_best(entropies, target)] * move
        if (weights == before).all():
            break
    return weights


def _best(entropies: Integers, target: Integers) -> int:
    misses = np.abs(entropies - target)
    return int(((misses > 0).sum(axis=1) * _FAR + misses.sum(axis=1)).argmin())
