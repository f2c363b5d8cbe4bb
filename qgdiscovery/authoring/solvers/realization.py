"""Graphs for an entropy vector: choose a cut for each region, fit the weights, and repeat.

Among weights under which no cut is lighter than its region's target, a linear programme makes the
chosen cuts as light as it can. The excess that is left is zero exactly for a realization.
"""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, milp

from qgdiscovery.authoring.solvers.cheap_graphs import tweak, whole_target
from qgdiscovery.authoring.solvers.cut_space import CutSpace, Integers, cut_space
from qgdiscovery.families.graph_realization import Realization
from qgdiscovery.physics.graphs import Graph

PROGRAMMES = 100
_MAX_BULK = 8  # The arrays double with each bulk vertex.
_TOLERANCE = 1e-6
_SPARSITY = 1e-3
_DENOMINATOR = 6

Reals = NDArray[np.float64]


def find_graph(problem: Realization) -> Graph | None:
    """The best graph within the task's budgets that `PROGRAMMES` linear programmes lead to."""
    whole = whole_target(problem)
    if whole is None:
        return None
    target, scale = whole
    space = cut_space(problem.parties, min(problem.max_bulk_vertices, _MAX_BULK))
    search = _Search(space, target)
    best, most = None, 0
    while search.programmes < PROGRAMMES and most < len(target):
        weights, factor = _round(search.descend(), problem.max_edges)
        weights = tweak(space, weights, target * factor, np.flatnonzero(weights).tolist())
        if (count := space.matches(weights, target * factor)) > most:
            best, most = space.graph(weights, scale * factor), count
    return best


def _round(weights: Reals, max_edges: int) -> tuple[Integers, int]:
    """The heaviest edges in integers, and the factor that made them so."""
    weights = weights.copy()
    weights[np.argsort(-weights)[max_edges:]] = 0
    factor = lcm(*(Fraction(w).limit_denominator(_DENOMINATOR).denominator for w in weights))
    return np.rint(weights * factor).astype(np.int64), factor


class _Search:
    def __init__(self, space: CutSpace, target: Integers) -> None:
        self.programmes = 0
        self._space, self._target = space, target
        self._crosses = space.crosses.astype(float)
        self._regions = np.arange(len(target))
        self._rng = np.random.default_rng(0)
        self._best, self._excess = np.zeros(len(space.pairs)), np.inf

    def descend(self) -> Reals:
        """From a new start, fit until the excess stops falling."""
        weights, excess = self._start(), np.inf
        while self.programmes < PROGRAMMES:
            weights = self._fit(weights)
            before, excess = excess, (self._table(weights).min(axis=0) - self._target).sum()
            if excess > before - _TOLERANCE:
                break
        if excess <= self._excess:
            self._best, self._excess = weights, excess
        return weights

    def _start(self) -> Reals:
        """Random weights, or mostly the best so far with one bulk vertex wired afresh."""
        space, rng = self._space, self._rng
        ends = np.array(space.pairs)
        fresh = rng.random(len(ends)) ** 3 * (ends[:, 1] > space.parties)
        fresh *= self._target[: space.parties].mean() * 3 / (space.bulk + 1)
        if not self._best.any() or rng.random() < 0.3:
            return fresh
        vertex = space.parties + rng.integers(space.bulk + 1)
        return np.where((ends == vertex).any(axis=1), fresh, self._best + fresh / 10)

    def _table(self, weights: Reals) -> Reals:
        return np.tensordot(weights, self._crosses, 1)

    def _fit(self, weights: Reals) -> Reals:
        table = self._table(weights)
        chosen = (table + self._rng.random(table.shape) * _TOLERANCE).argmin(axis=0)
        # The small second term prefers the edges already in use, and so few edges.
        cost = self._crosses[:, chosen, self._regions].sum(axis=1) + _SPARSITY / (weights + 0.1)
        # Few cuts bind, so start from the lightest and add those that come out too light.
        rows = np.zeros(table.shape, dtype=bool)
        rows[np.argsort(table, axis=0)[:3], self._regions] = True
        while True:
            bounds = self._target[rows.nonzero()[1]]
            constraint = LinearConstraint(self._crosses[:, rows].T, bounds)
            weights = milp(cost, constraints=constraint, options={"presolve": False}).x.clip(0)
            self.programmes += 1
            light = (self._table(weights) < self._target - _TOLERANCE) & ~rows
            if not light.any():
                return weights
            rows |= light
