"""The three tasks on graviton exchange."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import fmpq

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.symbolic import MANDELSTAM, S, T, dense_row, to_row, to_sympy
from qgdiscovery.authoring.solvers.tensors import contract, vertex_constants
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact.numbers import ONE, ZERO
from qgdiscovery.families.exchange import Parameters
from qgdiscovery.physics.gravitons import VERTEX, Scalar


class ExchangeAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        return (
            WorkbenchTask("exchange_4d", "train", Parameters(4, (ONE, fmpq(4)))),
            WorkbenchTask("exchange_identical_6d", "validation", Parameters(6, (ONE, ONE), True)),
            WorkbenchTask("exchange_5d", "test", Parameters(5, (fmpq(2), fmpq(5)))),
        )

    def solve(self, problem: Parameters) -> Certificate:
        found = contract(problem.dimension, *map(Scalar, problem.masses_squared))
        n = found.numerator
        rows = [
            to_row([found.trace_weight]),
            to_row(vertex_constants()),
            *(to_row([x.coeff(1), x.coeff(T)]) for x in (found.trace_a, found.trace_b)),
            dense_row(found.product, 2),
            dense_row(n, 2),
        ]
        if problem.identical:
            u = MANDELSTAM(4 * to_sympy(problem.masses_squared[0])) - S - T
            channels = ((S, T, u), (S, u, T), (T, S, u))
            total = sum(x * z * n.compose([(S, x), (T, y)]) for x, y, z in channels)
            rows.append(dense_row(total, 4))
        return Certificate(rows=rows)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        constants = [[fmpq(1, problem.dimension - 2)], VERTEX]
        lengths = [2, 2, 6, 6] + [15] * problem.identical
        return {"constants_only": [Certificate(rows=constants + [[ZERO] * n for n in lengths])]}


AUTHOR = ExchangeAuthor()
