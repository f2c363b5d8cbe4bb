"""The study of positivity bounds."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import fmpq, fmpq_mat, fmpq_poly

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.amplitudes import basis, lazy_bases
from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.exact import dense
from qgdiscovery.exact.numbers import ONE, ZERO, Row, Rows
from qgdiscovery.families.eft_positivity import MOMENTS, TOTAL, Parameters


class PositivityAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        problem = Parameters(degree=8, moments=(ONE, fmpq(2, 5), fmpq(1, 4)))
        return (WorkbenchTask("study_eft_positivity", "train", problem),)

    def solve(self, problem: Parameters) -> Certificate:
        rows = basis(problem.space)
        shifted = [
            dense.polynomial(row, problem.degree).compose(dense.S + TOTAL / 2, dense.T)
            for row in rows
        ]
        table = [[amplitude[2 * n + 2, 0] for amplitude in shifted] for n in range(MOMENTS)]
        return join_milestones(
            rows, table, _extreme(problem, table, ZERO) + _extreme(problem, table, ONE)
        )

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        return {
            name: [join_milestones(rows, [], []) for rows in series]
            for name, series in lazy_bases(problem.space).items()
        }


def _extreme(problem: Parameters, table: Rows, end: fmpq) -> Rows:
    """The measure with one mass inside and one at `end`: 0 for the least mu_3, 1 for the most."""
    mass, first, second = problem.moments
    inner = (second - end * first) / (first - end * mass)
    weight = (first - end * mass) / (inner - end)
    third = weight * inner**3 + (mass - weight) * end**3
    cubic = fmpq_poly([end, 1 - 2 * end]) * fmpq_poly([-inner, 1]) ** 2
    coordinates = _coordinates(table, [*problem.moments, third])
    return [coordinates, [inner, weight, end, mass - weight], cubic.coeffs()]


def _coordinates(table: Rows, moments: Row) -> Row:
    augmented = fmpq_mat([[*row, moment] for row, moment in zip(table, moments, strict=True)])
    coordinates = [ZERO] * len(table[0])
    for *row, value in augmented.rref()[0].tolist():
        coordinates[row.index(ONE)] = value
    return coordinates


AUTHOR = PositivityAuthor()
