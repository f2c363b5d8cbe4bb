"""Moments pushed out of the positive cone along a known normal, so the best repair is known."""

import math
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from qgdiscovery.authoring.contract import LEVELS, Generator, Planted
from qgdiscovery.authoring.solvers import moment_repair
from qgdiscovery.authoring.solvers.cheap_witnesses import cheap_witnesses
from qgdiscovery.authoring.solvers.moment_repair import complete, round_down
from qgdiscovery.authoring.solvers.stock_search import descend_to_witness
from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.exact.moments import moments
from qgdiscovery.exact.numbers import ZERO, Row
from qgdiscovery.families.spectral_repair import Parameters, witness_polynomial

_NODE_UNIT = 10**5
#: A task is kept only if every closed-form witness proves less than this share of min_bound.
CHEAP_SHARE = fmpq(99, 100)


class Shape(NamedTuple):
    order: int
    atoms: int
    #: Error bars are 1 to 9 times 10^-error_digits.
    error_digits: int
    #: The witness and the repair must each be within about 10^-gap_digits of the optimum.
    gap_digits: int


SHAPES = {1: Shape(3, 2, 5, 3), 2: Shape(5, 3, 8, 3), 3: Shape(7, 4, 11, 4), 4: Shape(10, 6, 15, 5)}


class SpectralRepair(Generator[Parameters]):
    shipped = dict.fromkeys(LEVELS, (12, 2, 2))

    def plant(self, level: int, rng: Random) -> Planted[Parameters] | None:
        order, atoms, error_digits, gap_digits = SHAPES[level]
        nodes = _draw_nodes(atoms, rng)
        weights = [fmpq(rng.randint(100, 999), 1000 * atoms) for _ in nodes]
        witness = [_vanishing_on(nodes, length, rng) for length in (order + 1, order)]
        errors = [fmpq(rng.randint(1, 9), 10**error_digits) for _ in range(2 * order + 1)]
        polynomial = witness_polynomial(*witness)
        normal = [polynomial[t] * error for t, error in enumerate(errors)]
        squared_length = sum((entry**2 for entry in normal), ZERO)
        # The distance to the cone is 3 to 9 error bars.
        push = fmpq((rng.randint(9_001, 81_000) / squared_length * 1000).floor().isqrt(), 1000)
        exact = islice(moments(nodes, weights), len(errors))
        data = [
            round_down(fmpq(*moment) - push * entry * error, error_digits + gap_digits + 3)
            for moment, entry, error in zip(exact, normal, errors, strict=True)
        ]
        gap = fmpq(1, 10**gap_digits)
        min_bound = round_down((1 - gap) * push**2 * squared_length, gap_digits + 2)
        problem = Parameters(order, tuple(data), tuple(errors), min_bound, 1 + 2 * gap)
        witness = [[round_down(entry, 30) for entry in row] for row in witness]
        certificate = complete(problem, witness, nodes, weights)
        if certificate is None or problem.bound(*witness) < min_bound:
            return None
        return Planted(problem, certificate)

    def calibrate(self, problem: Parameters, level: int, rng: Random) -> Parameters | None:
        if self.solve(problem).is_empty:
            return None
        tries = (witness for series in cheap_witnesses(problem).values() for witness in series)
        best = max(problem.bound(*witness) for witness in tries)
        return problem if best < CHEAP_SHARE * problem.min_bound else None

    def solve(self, problem: Parameters) -> Certificate:
        return moment_repair.solve(problem)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        return {
            name: [join_milestones(witness, [], []) for witness in series]
            for name, series in cheap_witnesses(problem).items()
        }

    def stock_search(self, problem: Parameters, rng: Random) -> Certificate:
        return descend_to_witness(problem, rng)

    def identity(self, problem: Parameters) -> Hashable:
        return tuple(str(value / problem.errors[0]) for value in (*problem.data, *problem.errors))


def _draw_nodes(count: int, rng: Random) -> Row:
    """Nodes in [0.05, 0.95], at least 0.04 apart."""
    while True:
        nodes = sorted(rng.sample(range(5_000, 95_001), count))
        if all(high - low >= 4_000 for low, high in pairwise(nodes)):
            return [fmpq(node, _NODE_UNIT) for node in nodes]


def _vanishing_on(nodes: Row, length: int, rng: Random) -> Row:
    """The coefficients of a random polynomial that is zero at every node."""
    factor = [rng.choice((-1, 1)) * rng.randint(1, 9) for _ in range(length - len(nodes))]
    product = math.prod((fmpq_poly([-node, 1]) for node in nodes), start=fmpq_poly(factor))
    return list(product.coeffs())


AUTHOR = SpectralRepair()
