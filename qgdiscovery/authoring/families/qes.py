"""The quantum extremal surface tasks, solved numerically."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import fmpq

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.islands import cold_saddle, thermal_saddle
from qgdiscovery.authoring.solvers.rounding import MP, Real, enclose, to_rational, to_real
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact.numbers import ONE, Rows
from qgdiscovery.families.qes import (
    BRACKET_WIDTH,
    WIDTH,
    IntervalTransition,
    Parameters,
    Thermal,
    ZeroTemperature,
)


class QESAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        cold = ZeroTemperature(s0=fmpq(5), k=fmpq(3), b=ONE)
        thermal = Thermal(s0=fmpq(3), k=fmpq(3, 4), B=fmpq(2))
        interval = IntervalTransition(s0=fmpq(1, 2), k=ONE, b1=ONE)
        return (
            WorkbenchTask("qes_zero_temperature", "train", cold),
            WorkbenchTask("qes_thermal", "train", thermal),
            WorkbenchTask("qes_interval_transition", "validation", interval),
        )

    def solve(self, problem: Parameters) -> Certificate:
        k = problem.k
        if isinstance(problem, IntervalTransition):
            return Certificate(rows=_transition(problem))
        if isinstance(problem, Thermal):
            polynomial = [problem.B, 2 * k - 1, -problem.B * (1 + 2 * k), ONE]
            position, least = thermal_saddle(k, problem.B)
        else:
            polynomial = [-k * problem.b, -k - problem.b, ONE]
            position, least = cold_saddle(to_real(k), to_real(problem.b))
        values = to_rational(position), problem.s0 + to_rational(least)
        return Certificate(rows=[polynomial, *(enclose(value, WIDTH) for value in values)])

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        rows = self.solve(problem).rows
        wide = [[row[0] - 1, row[1] + 1] if len(row) == 2 else row for row in rows]
        return {"wide enclosures": [Certificate(rows=wide)]}


def _transition(problem: IntervalTransition) -> Rows:
    s0, k, b1 = map(to_real, (problem.s0, problem.k, problem.b1))
    near = s0 + cold_saddle(k, b1)[1]

    def delta(b: Real) -> Real:
        return 2 * MP.log(b - b1) - near - s0 - cold_saddle(k, b)[1]

    # Against the logarithm of the interval's length, the slope of Delta is between 1 and 2.
    length = MP.exp(MP.findroot(lambda u: delta(b1 + MP.exp(u)), near, maxsteps=100))
    bracket = enclose(to_rational(b1 + length), BRACKET_WIDTH)
    ends = [to_rational(delta(to_real(b))) for b in bracket]
    signed = [enclose(value, min(WIDTH, abs(value))) for value in ends]
    return [enclose(to_rational(near), WIDTH), bracket, *signed]


AUTHOR = QESAuthor()
