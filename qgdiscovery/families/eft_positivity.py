"""The sharp positivity bounds on one forward-limit coefficient of a scalar amplitude."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated

from flint import fmpq, fmpq_poly
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import StagedProblem
from qgdiscovery.errors import Flaw
from qgdiscovery.exact import dense
from qgdiscovery.exact.bounds import check_small
from qgdiscovery.exact.numbers import ONE, ZERO, Row, Rows, height
from qgdiscovery.exact.roots import is_non_negative
from qgdiscovery.physics.amplitudes import MAX_DEGREE, AmplitudeSpace

#: s + t + u, in the units that put the threshold at nu = 1 and so the measure on [0, 1].
TOTAL = fmpq(2)
MOMENTS = 4
MAX_ATOMS = 4
#: For the least and the greatest mu_3: the first of its three rows, and the sign of its p_3.
_ENDS = ((0, 1), (3, -1))
_QUICK_BITS = 2_000


class Parameters(StagedProblem, frozen=True):
    #: From degree 8, some amplitude has any four moments that are asked for.
    degree: Annotated[int, Meta(ge=2 * MOMENTS, le=MAX_DEGREE)]
    moments: tuple[fmpq, fmpq, fmpq]

    def __post_init__(self) -> None:
        check_small("moments", self.moments, 10_000)
        mass, first, second = self.moments
        if not (0 < second < first and first**2 < mass * second):
            raise ValueError(
                "moments: mu_3 has a range only if 0 < mu_2 < mu_1 and mu_1^2 < mu_0 * mu_2"
            )

    @cached_property
    def space(self) -> AmplitudeSpace:
        return AmplitudeSpace(TOTAL, "stu", self.degree)

    def statement(self) -> str:
        return f"""\
A scalar of squared mass 1/2 has a crossing-symmetric polynomial amplitude A(s,t) at low energy. \
For n = 0, 1, 2, 3, let mu_n(A) be the coefficient of nu^(2n+2) in A(1 + nu, 0). In this model a \
dispersion relation makes these the moments of a non-negative measure rho on the closed interval \
[0, 1]: mu_n is the integral of x^n d rho, with 0^0 = 1. The parameter `moments` fixes mu_0, mu_1 \
and mu_2. Find the least and the greatest mu_3 that this allows, attain each, and prove each.

{self.space.describe()}

Milestone 1. A basis b_1, ..., b_d of V, in the shape [["5", "0", "0", "0", "-1/2", ...], ...]. \
The later milestones use your basis in your order, and large entries in it can push them over the \
digit limit.

Milestone 2. Four rows of d entries. Row n is mu_n(b_1), ..., mu_n(b_d).

Milestone 3. Six rows: rows 0 to 2 for the least mu_3, then rows 3 to 5 for the greatest. Each \
group of three is:
- The d coordinates c_i of an amplitude A = sum c_i b_i that has the given mu_0, mu_1 and mu_2.
- A measure whose moments for n = 0..3 equal the four mu_n(A). Write 1 to {MAX_ATOMS} point masses \
end to end as x, weight, x, weight, ..., with 0 <= x <= 1 and weight >= 0. The order is free and \
a point may repeat.
- The coefficients p_0, p_1, p_2, p_3 of a cubic p(x) = sum p_n x^n with p(x) >= 0 on all of \
[0, 1] and sum p_n mu_n(A) = 0. For the least mu_3 it needs p_3 > 0, and for the greatest p_3 < 0. \
Any positive multiple will do.
One group has the shape ["0", "3", "-1/2", ...], ["1/7", "2", "6/7", "1/3"], ["1", "0", "-2", "5"]\
."""

    def is_quick(self, certificate: Certificate) -> bool:
        return height(certificate.rows) <= _QUICK_BITS

    def check_shape(self, step: int, rows: Rows) -> None:
        if step == 1:
            self.space.check_shape(rows)
            return
        count = MOMENTS if step == 2 else 3 * len(_ENDS)
        if len(rows) != count:
            raise Flaw(f"expected {count} rows, but there are {len(rows)}")
        if step == 3:
            for start, sign in _ENDS:
                _check_measure(rows[start + 1], start + 1)
                _check_cubic(rows[start + 2], start + 2, sign)

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 1:
            self.space.verify_basis(rows)
        elif step == 2:
            columns = [self._moments_of(row) for row in earlier[0]]
            for n, row in enumerate(rows):
                _check_count(row, n, len(columns))
                if row != [column[n] for column in columns]:
                    raise Flaw(f"row {n} is not mu_{n} of your basis")
        else:
            for start, _ in _ENDS:
                self._verify_end(rows, start, earlier[1])

    def _moments_of(self, amplitude: Row) -> Row:
        terms = zip(dense.exponents(self.degree), amplitude, strict=True)
        forward = fmpq_poly([value for (_, power_of_t), value in terms if not power_of_t])
        in_nu = forward(fmpq_poly([TOTAL / 2, ONE]))
        return [in_nu[2 * n + 2] for n in range(MOMENTS)]

    def _verify_end(self, rows: Rows, start: int, table: Rows) -> None:
        coordinates, measure, cubic = rows[start : start + 3]
        _check_count(coordinates, start, len(table[0]))
        moments = [_dot(coordinates, row) for row in table]
        if tuple(moments[:-1]) != self.moments:
            raise Flaw(f"row {start}: the amplitude does not have the given mu_0, mu_1 and mu_2")
        points, weights = measure[::2], measure[1::2]
        if moments != [_dot(weights, (x**n for x in points)) for n in range(MOMENTS)]:
            raise Flaw(f"row {start + 1}: the measure does not have your amplitude's four moments")
        if not is_non_negative(fmpq_poly(cubic), ZERO, ONE):
            raise Flaw(f"row {start + 2}: the cubic is negative somewhere in [0, 1]")
        if _dot(cubic, moments):
            raise Flaw(f"row {start + 2}: the sum of p_n * mu_n is not zero")


def _check_measure(row: Row, index: int) -> None:
    if len(row) % 2 or len(row) > 2 * MAX_ATOMS:
        raise Flaw(f"row {index} must be 1 to {MAX_ATOMS} pairs x, weight")
    if not all(0 <= x <= 1 for x in row[::2]):
        raise Flaw(f"row {index}: each x must be in [0, 1]")
    if any(weight < 0 for weight in row[1::2]):
        raise Flaw(f"row {index}: a weight is negative")


def _check_cubic(row: Row, index: int, sign: int) -> None:
    if len(row) != MOMENTS:
        raise Flaw(f"row {index} has {len(row)} entries; it must have {MOMENTS}")
    if sign * row[-1] <= 0:
        raise Flaw(f"row {index}: p_3 must be {'positive' if sign > 0 else 'negative'}")


def _check_count(row: Row, index: int, size: int) -> None:
    if len(row) != size:
        raise Flaw(f"row {index}: wrong count; it needs an entry for each row of your basis")


def _dot(left: Row, right: Iterable[fmpq]) -> fmpq:
    return sum((a * b for a, b in zip(left, right, strict=True)), ZERO)
