"""Plant a sparse encoder, hide most of it, and keep facts about it that guesses tend to miss."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from flint import fmpq
from msgspec.structs import replace

from qgdiscovery.authoring.contract import Generator, Planted
from qgdiscovery.authoring.solvers.encoder_annealing import anneal
from qgdiscovery.authoring.solvers.encoder_fills import (
    Neighbourhoods,
    free_cells,
    greedy_climb,
    greedy_pass,
    patterned_fills,
    random_fills,
)
from qgdiscovery.authoring.solvers.stock_search import metropolis
from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.prime_fields import spans_space
from qgdiscovery.families.encoder_completion import (
    Constraint,
    Matrix,
    Parameters,
    Query,
    as_matrix,
    as_query,
    column_hyperplanes,
    count_nonzero,
)
from qgdiscovery.tools import PROBES


class Size(NamedTuple):
    prime: Literal[2, 3]
    logical: int
    stabilizers: int
    qudits: int
    #: The least and the most non-zero entries in a planted column.
    column_weight: tuple[int, int]
    constraints: int

    @property
    def height(self) -> int:
        return self.logical + self.stabilizers

    def query(self, constraint: Constraint) -> Query:
        return as_query(constraint, self.prime, self.logical, self.height, self.qudits)


SIZES = {
    1: Size(2, 2, 3, 12, (2, 3), 64),
    2: Size(3, 2, 3, 12, (2, 4), 64),
    3: Size(2, 3, 5, 18, (2, 5), 120),
    4: Size(3, 3, 4, 20, (3, 5), 152),
}
_OPERATORS: tuple[Literal["X", "Z"], ...] = ("X", "Z")
_FIXED_PERCENT = 30
_GUESSES = 16
_DRAWS_PER_CONSTRAINT = 60
_FLOOR_FILLS = 200
_FLOOR_CLIMBS = 72
_WALK_STEPS = 15_000
_WALK_TEMPERATURE = 1


class EncoderAuthor(Generator[Parameters]):
    shipped: Mapping[int, tuple[int, int, int]] = {
        1: (50, 7, 7),
        2: (52, 6, 6),
        3: (50, 7, 7),
        4: (52, 6, 6),
    }

    def plant(self, level: int, rng: Random) -> Planted[Parameters] | None:
        size = SIZES[level]
        encoder = _sparse_encoder(size, rng)
        budget = count_nonzero(encoder)
        template: list[list[int | None]] = [[None] * size.qudits for _ in encoder]
        cells = free_cells(template)
        for i, j in rng.sample(cells, len(cells) * _FIXED_PERCENT // 100):
            template[i][j] = encoder[i][j]
        guesses = list(islice(random_fills(size.prime, template, budget, rng), _GUESSES))
        constraints = _telling_constraints(size, encoder, guesses, rng)
        fixed = column_hyperplanes(size.prime, [[x or 0 for x in row] for row in template])
        if constraints is None or all(size.query(c).is_met(fixed) for c in constraints):
            return None
        problem = Parameters(
            prime=size.prime,
            logical=size.logical,
            stabilizers=size.stabilizers,
            qudits=size.qudits,
            template=template,
            max_nonzero=budget,
            constraints=constraints,
            floor=size.constraints - 1,
        )
        return Planted(problem, _certificate(encoder))

    def calibrate(self, problem: Parameters, level: int, rng: Random) -> Parameters | None:
        total, floor = len(problem.constraints), 0
        for matrix in _floor_candidates(problem, rng):
            floor = max(floor, problem.count_met(matrix))
            if 5 * (total - floor) < total:
                return None
        return replace(problem, floor=floor)

    def solve(self, problem: Parameters) -> Certificate:
        return _certificate(anneal(problem))

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        near = Neighbourhoods(problem)
        fills = list(islice(_fills(problem, rng), PROBES))
        starts = [problem.zero_fill(), *fills[1:]]
        attempts: dict[str, Iterable[Matrix]] = {
            "patterned_fill": patterned_fills(problem),
            "random_fill": fills,
            "greedy_pass": (greedy_pass(problem, near, start) for start in starts),
            "greedy_climb": (greedy_climb(problem, near, start) for start in starts),
        }
        return {name: map(_certificate, matrices) for name, matrices in attempts.items()}

    def nudge(self, problem: Parameters, candidate: Certificate, rng: Random) -> Certificate:
        """Change a free cell, or two at once to move budget. Start afresh if that never works."""
        cells = free_cells(problem.template)
        for _ in range(100 if candidate.rows else 0):
            matrix = as_matrix(candidate.rows)
            for i, j in rng.sample(cells, min(rng.randint(1, 2), len(cells))):
                matrix[i][j] = (matrix[i][j] + rng.randrange(1, problem.prime)) % problem.prime
            try:
                problem.admit(matrix)
            except Flaw:
                continue
            return _certificate(matrix)
        return _certificate(next(_fills(problem, rng)))

    def stock_search(self, problem: Parameters, rng: Random) -> Certificate:
        def unmet(candidate: Certificate) -> int:
            return len(problem.constraints) - problem.count_met(as_matrix(candidate.rows))

        start = _certificate(next(_fills(problem, rng)))
        move = partial(self.nudge, problem, rng=rng)
        return metropolis(start, move, unmet, _WALK_TEMPERATURE, _WALK_STEPS, rng)

    def identity(self, problem: Parameters) -> Hashable:
        """For each column, how many constraints of each kind and size contain it."""
        profiles = (
            Counter(
                (constraint.operator, constraint.reconstructable, len(constraint.region))
                for constraint in problem.constraints
                if column in constraint.region
            )
            for column in range(problem.qudits)
        )
        columns = sorted(tuple(sorted(profile.items())) for profile in profiles)
        return problem.prime, problem.logical, problem.stabilizers, tuple(columns)


def _certificate(matrix: Matrix) -> Certificate:
    return Certificate(rows=[list(map(fmpq, row)) for row in matrix])


def _fills(problem: Parameters, rng: Random) -> Iterator[Matrix]:
    return random_fills(problem.prime, problem.template, problem.max_nonzero, rng)


def _floor_candidates(problem: Parameters, rng: Random) -> Iterator[Matrix]:
    """The strongest come first, so that a problem that is too easy is dropped early."""
    near = Neighbourhoods(problem)
    for start in problem.zero_fill(), *islice(_fills(problem, rng), _FLOOR_CLIMBS):
        yield greedy_climb(problem, near, start)
    yield from patterned_fills(problem)
    yield from islice(_fills(problem, rng), _FLOOR_FILLS)


def _sparse_encoder(size: Size, rng: Random) -> Matrix:
    while True:
        matrix = [[0] * size.qudits for _ in range(size.height)]
        for j in range(size.qudits):
            for i in rng.sample(range(size.height), rng.randint(*size.column_weight)):
                matrix[i][j] = rng.randrange(1, size.prime)
        if spans_space(column_hyperplanes(size.prime, matrix)):
            return matrix


def _telling_constraints(
    size: Size, encoder: Matrix, guesses: list[Matrix], rng: Random
) -> list[Constraint] | None:
    """True facts about the encoder, equally many of each kind, that half the guesses miss."""
    planted = column_hyperplanes(size.prime, encoder)
    guessed = [column_hyperplanes(size.prime, guess) for guess in guesses]
    kept: list[Constraint] = []
    kinds: Counter[tuple[str, bool]] = Counter()
    regions: dict[tuple[str, int, bool], list[frozenset[int]]] = {}
    for _ in range(_DRAWS_PER_CONSTRAINT * size.constraints):
        operator, index = rng.choice(_OPERATORS), rng.randrange(size.logical)
        region = frozenset(rng.sample(range(size.qudits), rng.randint(2, size.qudits - 2)))
        constraint = Constraint(operator, index, tuple(sorted(region)), True)
        verdict = size.query(constraint).is_met(planted)
        alike = regions.setdefault((operator, index, verdict), [])
        if 4 * kinds[operator, verdict] == size.constraints:
            continue
        # Of two nested regions with the same verdict, one says nothing new.
        if any(region <= other or other <= region for other in alike):
            continue
        constraint = replace(constraint, reconstructable=verdict)
        if 2 * sum(map(size.query(constraint).is_met, guessed)) > len(guessed):
            continue
        if verdict and _is_minimal(size, constraint, planted):
            continue
        kept.append(constraint)
        kinds[operator, verdict] += 1
        alike.append(region)
        if len(kept) == size.constraints:
            rng.shuffle(kept)
            return kept
    return None


def _is_minimal(size: Size, constraint: Constraint, planted: list[int]) -> bool:
    """Over F_2, knowing that every column of a region is needed gives away linear equations."""
    region = constraint.region
    smaller = (region[:at] + region[at + 1 :] for at in range(len(region)))
    return not any(size.query(replace(constraint, region=part)).is_met(planted) for part in smaller)


AUTHOR = EncoderAuthor()
