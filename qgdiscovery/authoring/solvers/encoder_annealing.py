"""Simulated annealing for an encoder, redrawing one whole column at a time."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from random import Random

import numpy as np

from qgdiscovery.authoring.solvers.encoder_fills import Neighbourhoods, random_fills
from qgdiscovery.exact.prime_fields import Vector, hyperplane, level_sets, spans_space
from qgdiscovery.families.encoder_completion import (
    Matrix,
    Parameters,
    column_hyperplanes,
    count_nonzero,
)

#: The work allowed for any task: a step costs one unit for each constraint.
BUDGET = 3_000_000
_STEPS_PER_COLUMN = 60
_HOT, _COLD = 1.3, 0.5
_OVERSPEND_PENALTY = 0.3


def anneal(problem: Parameters) -> Matrix:
    """The best admissible encoder seen within the budget, or the zero fill if there was none."""
    best, most = problem.zero_fill(), -1
    for met, columns in islice(_Annealer(problem).walk(), BUDGET // len(problem.constraints)):
        if met > most:
            matrix = [list(row) for row in zip(*columns, strict=True)]
            within_budget = count_nonzero(matrix) <= problem.max_nonzero
            if within_budget and spans_space(column_hyperplanes(problem.prime, matrix)):
                best, most = matrix, met
                if met == len(problem.constraints):
                    break
    return best


class _Choices:
    """Every value that the template allows for a column."""

    def __init__(self, problem: Parameters, column: int) -> None:
        cells = [row[column] for row in problem.template]
        self.vectors = list(product(*(range(problem.prime) if x is None else [x] for x in cells)))
        self.position = {vector: at for at, vector in enumerate(self.vectors)}
        table = np.array(self.vectors)
        self.bits = table @ problem.prime ** np.arange(problem.height)
        self.nonzero = np.count_nonzero(table, axis=1)


class _Annealer:
    def __init__(self, problem: Parameters) -> None:
        self.problem = problem
        self.rng = Random(0)
        self.near = Neighbourhoods(problem)
        self.choices = [_Choices(problem, column) for column in range(problem.qudits)]

    def walk(self) -> Iterator[tuple[int, list[Vector]]]:
        """The count met and the columns after each step, over ever slower coolings."""
        problem = self.problem
        steps = _STEPS_PER_COLUMN * problem.qudits
        for start in random_fills(problem.prime, problem.template, problem.max_nonzero, self.rng):
            yield from self._cool(start, steps)
            steps += steps * 3 // 10

    def _cool(self, start: Matrix, steps: int) -> Iterator[tuple[int, list[Vector]]]:
        problem = self.problem
        columns: list[Vector] = list(zip(*start, strict=True))
        hyperplanes = column_hyperplanes(problem.prime, start)
        met, excess = problem.count_met(start), count_nonzero(start) - problem.max_nonzero
        for step, temperature in enumerate(np.geomspace(_HOT, _COLD, steps)):
            j = step % problem.qudits
            choices = self.choices[j]
            old = choices.position[columns[j]]
            counts = self._counts(j, hyperplanes)
            excesses = choices.nonzero + (excess - choices.nonzero[old])
            merit = counts - _OVERSPEND_PENALTY * np.maximum(excesses, 0)
            odds = np.exp((merit - merit.max()) / temperature).cumsum()
            new = odds.searchsorted(self.rng.random() * odds[-1])
            met, excess = met + int(counts[new] - counts[old]), int(excesses[new])
            columns[j] = choices.vectors[new]
            hyperplanes[j] = hyperplane(problem.prime, columns[j])
            yield met, columns

    def _counts(self, column: int, hyperplanes: list[int]) -> np.ndarray:
        """The constraints met with each choice for the column, up to a constant."""
        prime, height = self.problem.prime, self.problem.height
        demands = self.near.demands(column, hyperplanes)
        packed = b"".join([_avoiders(prime, height, left) for left, _ in demands])
        table = np.frombuffer(packed, np.uint8).reshape(len(demands), _bytes(prime, height))
        avoids = np.unpackbits(table, axis=1, bitorder="little")[:, self.choices[column].bits]
        signs = np.array([-1 if wanted else 1 for _, wanted in demands], np.float32)
        counts: np.ndarray = signs @ avoids
        return counts


def _bytes(prime: int, height: int) -> int:
    return int(prime**height) // 8 + 1


@lru_cache(maxsize=2**14)
def _avoiders(prime: int, height: int, flat: int) -> bytes:
    """The set of columns that are orthogonal to no member of a non-empty affine subspace.

    Such a column has one non-zero product with all members, so an affine basis is enough to try.
    One basis is the last member, with the last before each block of p^t vectors that holds it.
    """
    last = flat.bit_length() - 1
    basis = {(flat & (1 << last - last % prime**t) - 1).bit_length() - 1 for t in range(height)}
    by_value = level_sets(prime, _vector(prime, height, last))[1:]
    for member in basis - {-1}:
        sets = level_sets(prime, _vector(prime, height, member))[1:]
        by_value = tuple(map(int.__and__, by_value, sets))
    return sum(by_value).to_bytes(_bytes(prime, height), "little")


@lru_cache(maxsize=4096)
def _vector(prime: int, height: int, bit: int) -> Vector:
    return tuple(bit // prime**t % prime for t in range(height))
