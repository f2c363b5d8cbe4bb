"""Vertices with random spins and tangents, and their solution in a basis of coupled spins."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from qgdiscovery.authoring.contract import LEVELS, Generator, Planted, WorkbenchTask
from qgdiscovery.authoring.families import su2, tetrahedron
from qgdiscovery.authoring.solvers.intertwiners import Tensors, coordinates, moduli
from qgdiscovery.authoring.solvers.rounding import enclose, round_to
from qgdiscovery.certificate import Certificate, join_milestones, split_milestones
from qgdiscovery.exact.numbers import ONE, Row, Rows
from qgdiscovery.families.geometric_operators import Parameters
from qgdiscovery.physics.spins import Legs
from qgdiscovery.physics.volume import chi_from_matrix, tetrahedron_chi


class _Level(NamedTuple):
    legs: tuple[int, ...]
    largest_spin: int
    dimensions: range
    width: fmpq


_LEVELS = {
    1: _Level((4,), 8, range(3, 6), fmpq(1, 10**6)),
    2: _Level((5,), 5, range(4, 6), fmpq(1, 10**10)),
    3: _Level((5, 6), 5, range(6, 8), fmpq(1, 10**16)),
    4: _Level((6, 7), 5, range(8, 14), fmpq(1, 10**24)),
}
_LONGEST_VECTOR = 112
_STUDY_SPINS = (3, 3, 4, 4)
_TETRAHEDRON_SIGNS = (1, 0, 0, 0)
_TANGENTS = [list(tangent) for tangent in product(range(-2, 3), repeat=3) if any(tangent)]


class GeometricOperators(Generator[Parameters]):
    shipped = dict.fromkeys(LEVELS, (12, 2, 2))

    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        study = Parameters(_STUDY_SPINS, _TETRAHEDRON_SIGNS, fmpq(1, 10**6))
        return (WorkbenchTask("study_tetra_spectrum", "train", study),)

    def plant(self, level: int, rng: Random) -> Planted[Parameters] | None:
        spins = list(rng.choice(_spin_multisets(level)))
        rng.shuffle(spins)
        signs = _TETRAHEDRON_SIGNS if len(spins) == 4 else _draw_signs(len(spins), rng)
        try:
            problem = Parameters(tuple(spins), signs, _LEVELS[level].width)
        except ValueError:  # The signs make K zero on the invariants.
            return None
        certificate = self.solve(problem)
        _, second, third = split_milestones(certificate.rows)
        if fmpq_poly(second[-1]) in _tetrahedron_polynomials():
            return None
        if level > 1 and sum(lo > 0 for _, lo, _ in third[:-1]) < 2:
            return None
        return Planted(problem, certificate)

    def solve(self, problem: Parameters) -> Certificate:
        basis, matrix = _operator(problem)
        chi = chi_from_matrix(matrix)
        values = moduli(chi)
        enclosures = [[fmpq(count), *enclose(q, problem.width)] for q, count in values]
        gram = problem.legs.inner_products(basis, basis)
        state = _top_state(matrix, gram, values[-1][0], enclosures[-1][1])
        return join_milestones(basis, [*matrix.tolist(), chi.coeffs()], [*enclosures, state])

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        states, size = problem.legs.states(problem.legs.middle), problem.legs.dimension
        units = [[fmpq(int(i == n)) for n in range(len(states))] for i in range(size)]
        alternating = [
            [fmpq((-1) ** (sum(state[: i % len(state) + 1]) + i // len(state))) for state in states]
            for i in range(size)
        ]
        one = _operator(problem)[0][0]
        attempts = {
            "unit vectors": units,
            "alternating signs": alternating,
            "one invariant": [one],
            "one invariant rescaled": [[(i + 1) * entry for entry in one] for i in range(size)],
        }
        return {name: [join_milestones(rows, [], [])] for name, rows in attempts.items()}

    def identity(self, problem: Parameters) -> Hashable:
        chi = chi_from_matrix(_operator(problem)[1])
        even = chi.coeffs()[::-2]
        # From five legs on, closure lets different signs give multiples of one operator.
        scale = ONE if len(problem.twice_spins) == 4 else -2 * even[1]
        return chi.degree(), *(str(c / scale**power) for power, c in enumerate(even))

    def kin(self, problem: Parameters) -> Hashable:
        return tuple(sorted(problem.twice_spins))

    def opening(self, problem: Parameters) -> Hashable:
        return problem.twice_spins


@cache
def _spin_multisets(level: int) -> list[tuple[int, ...]]:
    """Those of a level, without the SU(2) tasks' own, whose answers would be milestone 1."""
    counts, largest, dimensions, _ = _LEVELS[level]
    taken = {tuple(sorted(task.problem.twice_spins)) for task in su2.AUTHOR.workbench()}
    return [
        spins
        for count in counts
        for spins in combinations_with_replacement(range(1, largest + 1), count)
        if (legs := Legs(spins)).length <= _LONGEST_VECTOR
        and legs.dimension in dimensions
        and spins not in taken
    ]


@cache
def _tetrahedron_polynomials() -> list[fmpq_poly]:
    taken = [task.problem.twice_spins for task in tetrahedron.AUTHOR.workbench()]
    return [tetrahedron_chi(spins) for spins in (*taken, _STUDY_SPINS)]


def _draw_signs(count: int, rng: Random) -> tuple[int, ...]:
    tangents = [rng.choice(_TANGENTS) for _ in range(count)]
    volumes = (fmpz_mat(list(triple)).det() for triple in combinations(tangents, 3))
    return tuple((volume > 0) - (volume < 0) for volume in volumes)


def _operator(problem: Parameters) -> tuple[Rows, fmpq_mat]:
    """An orthogonal basis of the invariants, and the matrix of K in it."""
    tensors = Tensors(problem.legs)
    basis = [tensors.row(tensor) for tensor in tensors.invariants()]
    return basis, coordinates(problem.legs, problem.apply(fmpq_mat(basis)).tolist(), basis)


def _top_state(matrix: fmpq_mat, gram: fmpq_mat, top: fmpq, least: fmpq) -> Row:
    """Short coordinates of a state that K stretches by at least `least`, which is below `top`."""
    size = matrix.nrows()
    # Just above its top eigenvalue, the resolvent of Q^2 is nearly a multiple of the projector.
    shift = round_to(top**2, fmpq(1, 10**40)) + fmpq(1, 10**40)
    shifted = matrix * matrix
    for i in range(size):
        shifted[i, i] += shift
    resolvent = shifted.inv()
    accurate = resolvent.tolist()[max(range(size), key=lambda i: resolvent[i, i])]
    step = max(map(abs, accurate))
    while True:
        state = fmpq_mat([[round_to(entry / step, ONE) for entry in accurate]])
        image = state * matrix
        stretched, norm = ((v * gram * v.transpose())[0, 0] for v in (image, state))
        if stretched >= least**2 * norm:
            return state.entries()
        step /= 10


AUTHOR = GeometricOperators()
