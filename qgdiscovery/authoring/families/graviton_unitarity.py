"""The study of the unitarity bound on graviton exchange."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from flint import fmpq
from sympy import Matrix, Poly, Symbol, eye, legendre_poly, zeros

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.symbolic import dense_row, to_row, to_sympy
from qgdiscovery.authoring.solvers.tensors import contract
from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.exact.numbers import ZERO, Rows
from qgdiscovery.families.graviton_unitarity import Parameters
from qgdiscovery.physics.gravitons import Scalar


class UnitarityAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        problem = Parameters(
            couplings=(ZERO, fmpq(1, 2), fmpq(-1, 3)),
            contact=(
                (fmpq(-1, 4), fmpq(1, 10), ZERO),
                (fmpq(1, 10), fmpq(-1, 8), fmpq(1, 20)),
                (ZERO, fmpq(1, 20), fmpq(-1, 5)),
            ),
        )
        return (WorkbenchTask("study_graviton_unitarity", "test", problem),)

    def solve(self, problem: Parameters) -> Certificate:
        species = [Scalar(coupling=coupling) for coupling in problem.couplings]
        numerators = [contract(4, species[i], species[j]).numerator for i, j in problem.pairs]
        waves = [_project(numerator) for numerator in numerators]
        return join_milestones(
            [dense_row(numerator, 2) for numerator in numerators],
            [to_row(wave) for wave in waves],
            _first_saturation(problem, waves),
        )

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        minimal = dense_row(contract(4, Scalar(), Scalar()).numerator, 2)
        return {"minimal_coupling": [join_milestones([minimal] * len(problem.pairs), [], [])]}


def _project(numerator: Any) -> list[Any]:
    """f0, f1 and f2, by integrating against the Legendre polynomials."""
    z = Symbol("z")
    f = Poly(-numerator.as_expr((z - 1) / 2, 1), z)
    integrals = [(f * legendre_poly(spin, z, polys=True)).integrate() for spin in range(3)]
    return [(2 * spin + 1) * (x.eval(1) - x.eval(-1)) / 2 for spin, x in enumerate(integrals)]


def _first_saturation(problem: Parameters, waves: Sequence[Sequence[Any]]) -> Rows:
    size, half = len(problem.couplings), to_sympy(fmpq(1, 2))
    contact = Matrix([list(map(to_sympy, row)) for row in problem.contact])
    found = []
    for spin, divisor, constant in ((0, 4, contact), (2, 20, zeros(size))):
        slope = zeros(size)
        for (i, j), wave in zip(problem.pairs, waves, strict=True):
            slope[i, j] = slope[j, i] = wave[spin] / divisor
        for sign in (1, -1):
            # The bound is met where 1/g is an eigenvalue of this. It has rank one, so the only
            # candidate is its trace, and any non-zero column is the eigenvector.
            pencil = (sign * half * eye(size) - constant).inv() * slope
            if pencil.trace() > 0:
                found.append([[1 / pencil.trace(), spin, sign], pencil.columnspace()[0]])
    return [to_row(row) for row in min(found, key=lambda rows: rows[0])]


AUTHOR = UnitarityAuthor()
