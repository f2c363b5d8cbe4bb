"""Cheap ways to fill an encoder's template. They set the floor, and so must earn nothing."""

from collections.abc import Iterator, Sequence
from random import Random

from qgdiscovery.exact.prime_fields import hyperplane, spans_space
from qgdiscovery.families.encoder_completion import (
    Matrix,
    Parameters,
    Query,
    column_hyperplanes,
    count_nonzero,
)

Template = Sequence[Sequence[int | None]]

_DRAWS = 100


def free_cells(template: Template) -> list[tuple[int, int]]:
    return [(i, j) for i, row in enumerate(template) for j, x in enumerate(row) if x is None]


def random_fills(prime: int, template: Template, budget: int, rng: Random) -> Iterator[Matrix]:
    """Endless fills that spend the whole budget, of full rank unless such fills are rare."""
    fixed = [[entry or 0 for entry in row] for row in template]
    cells = free_cells(template)
    spare = min(budget - count_nonzero(fixed), len(cells))
    while True:
        for _ in range(_DRAWS):
            matrix = [row.copy() for row in fixed]
            for i, j in rng.sample(cells, spare):
                matrix[i][j] = rng.randrange(1, prime)
            if spans_space(column_hyperplanes(prime, matrix)):
                break
        yield matrix


def patterned_fills(problem: Parameters) -> list[Matrix]:
    """Zeros, ones and repeated identity blocks, with and without regard for the budget."""
    cells = free_cells(problem.template)
    diagonal = [(i, j) for i, j in cells if j % problem.height == i]
    spare = problem.max_nonzero - count_nonzero(problem.zero_fill())
    fills = []
    for ones in [], cells, cells[:spare], diagonal, diagonal[:spare]:
        fills.append(problem.zero_fill())
        for i, j in ones:
            fills[-1][i][j] = 1
    return fills


class Neighbourhoods:
    """What the constraints ask of one column while the others stay as they are."""

    def __init__(self, problem: Parameters) -> None:
        self._queries = [
            [
                Query(among, tuple(other for other in columns if other != column), wanted)
                for among, columns, wanted in problem.queries
                if column in columns
            ]
            for column in range(problem.qudits)
        ]

    def demands(self, column: int, hyperplanes: Sequence[int]) -> list[tuple[int, bool]]:
        """For each constraint that the column can sway: a set, and whether to intersect it."""
        demands = []
        for left, others, wanted in self._queries[column]:
            for other in others:
                left &= hyperplanes[other]
                if not left:
                    break
            else:
                demands.append((left, wanted))
        return demands


def greedy_pass(problem: Parameters, near: Neighbourhoods, start: Matrix) -> Matrix:
    """Give each free cell in turn its best value within the budget. The rank may fall."""
    prime = problem.prime
    columns = [list(column) for column in zip(*start, strict=True)]
    hyperplanes = column_hyperplanes(prime, start)
    spare = problem.max_nonzero - count_nonzero(start)
    for j, column in enumerate(columns):
        demands = near.demands(j, hyperplanes)
        for i, pattern in enumerate(problem.template):
            if pattern[j] is not None:
                continue
            spare += bool(column[i])
            counts = []
            for column[i] in range(prime if spare else 1):
                plane = hyperplane(prime, tuple(column))
                counts.append(sum([bool(left & plane) is wanted for left, wanted in demands]))
            # A tie goes to 0, which frees budget for later cells.
            column[i] = counts.index(max(counts))
            spare -= bool(column[i])
        hyperplanes[j] = hyperplane(prime, tuple(column))
    return [list(row) for row in zip(*columns, strict=True)]


def greedy_climb(problem: Parameters, near: Neighbourhoods, start: Matrix) -> Matrix:
    """Repeat greedy passes for as long as they gain."""
    best = greedy_pass(problem, near, start)
    while True:
        following = greedy_pass(problem, near, best)
        if problem.count_met(following) <= problem.count_met(best):
            return best
        best = following
