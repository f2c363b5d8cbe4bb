"""Prove that noisy moments have no positive spectrum, repair them cheaply, and give a spectrum."""

from collections.abc import Sequence
from typing import Annotated

from flint import fmpq, fmpq_poly
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.moments import hausdorff_sequences, indefinite_pivot, moments
from qgdiscovery.exact.numbers import ZERO, Row, Rows, decimal, height

#: A spectrum's moments may differ from the repair by one part in this.
RESOLUTION = 10**30
#: Repairs have a mass below twice this, so 40 digits can write their weights finely enough.
_MASS = 10**6
_PARAMETER_BITS = 200
_QUICK_WORK = 45_000
_X_TIMES_ONE_MINUS_X = fmpq_poly([0, 1, -1])

_STATEMENT = """\
In a unitary theory a Euclidean correlator is a sum of decaying exponentials with non-negative \
weights: its values at the times t = 0, 1, ... are moments m_t = sum_j w_j x_j^t of a spectrum \
with nodes x_j = exp(-E_j) in [0, 1] and weights w_j >= 0 (0^0 = 1; the mass m_0 is free). The \
measured values y_t = data[t], for t = 0..{top}, are the moments of no such spectrum. Their error \
bars are s_t = errors[t]. Prove how far the data are from positivity, repair them at nearly that \
cost, and give a spectrum for your repair. The cost of a repair m is
    chi2 = sum_t ((m_t - y_t) / s_t)^2.
All checks are exact, and the margins may be too fine for floats.

Milestone 1, a witness (2 rows). Row 0: the {size} coefficients of a polynomial A. Row 1: the \
{order} coefficients of a polynomial B. Both run from the constant term up, padded with zeros. \
Then P(x) = A(x)^2 + x (1 - x) B(x)^2 = sum_t P_t x^t is non-negative on [0, 1]. Define
    L = sum_t P_t y_t,    b = L^2 / sum_t (s_t P_t)^2.
You need L < 0 and b >= min_bound. By Cauchy-Schwarz, every repair then costs at least b.

Milestone 2, a repair (1 row): the {count} numbers m_0..m_{top}. Both the {size} x {size} matrix \
H[i][j] = m_(i+j) and the {order} x {order} matrix K[i][j] = m_(i+j+1) - m_(i+j+2), with i and j \
from 0, must be positive semidefinite; singular is allowed. You also need chi2 <= ratio * b, with \
the b of your own witness. Rounding moments can break semidefiniteness, so check what you submit.

Milestone 3, a spectrum (2 rows of equal length, 1 to {size}). Row 0: nodes, 0 <= x_j <= 1. Row 1: \
their weights, w_j >= 0. You need |sum_j w_j x_j^t - m_t| <= 10^-30 for t = 0..{top}, with the m_t \
of your own repair.

Answers are not unique: any that meet these conditions are accepted. The shapes, if `order` were 1:
    milestone 1: [["1", "-2"], ["1/3"]]
    milestone 2: [["1", "0.4", "0.3"]]
    milestone 3: [["1/5", "7/8"], ["1/2", "1/4"]]"""


class Parameters(StagedProblem, frozen=True):
    order: Annotated[int, Meta(ge=1, le=12)]
    data: tuple[fmpq, ...]
    errors: tuple[fmpq, ...]
    min_bound: fmpq
    ratio: fmpq

    def __post_init__(self) -> None:
        for name, values in (("data", self.data), ("errors", self.errors)):
            if len(values) != 2 * self.order + 1:
                raise ValueError(f"{name} must have 2 * order + 1 entries")
        numbers = (*self.data, *self.errors, self.min_bound, self.ratio)
        if max(number.height_bits() for number in numbers) > _PARAMETER_BITS:
            raise ValueError("data, errors, min_bound and ratio are limited to 60 digits a number")
        if min(self.errors) <= 0:
            raise ValueError("errors must be positive")
        if self.min_bound <= 0:
            raise ValueError("min_bound must be positive")
        if not 1 < self.ratio <= 2:
            raise ValueError("ratio must be over 1 and at most 2")
        # b is at most the cost of the repair m = 0, which bounds every accepted |m_0 - y_0|.
        most = self.ratio * self.cost([ZERO] * len(self.data))
        if most * self.errors[0] ** 2 > _MASS**2:
            raise ValueError("data and errors allow repairs too large to write a spectrum for")

    def statement(self) -> str:
        n = self.order
        return _STATEMENT.format(order=n, size=n + 1, top=2 * n, count=2 * n + 1)

    def is_quick(self, certificate: Certificate) -> bool:
        bits = height((*certificate.rows, self.data, self.errors))
        return self.order * bits <= _QUICK_WORK

    def check_shape(self, step: int, rows: Rows) -> None:
        size = self.order + 1
        if step < 3:
            check_lengths(rows, (size, self.order) if step == 1 else (len(self.data),))
            return
        if len(rows[0]) > size:
            raise Flaw(f"row 0 has {len(rows[0])} nodes; the limit is {size}")
        check_lengths(rows, (len(rows[0]),) * 2)
        for entry, (node, weight) in enumerate(zip(*rows, strict=True)):
            if not 0 <= node <= 1:
                raise Flaw(f"row 0, entry {entry}: a node must be in [0, 1]")
            if weight < 0:
                raise Flaw(f"row 1, entry {entry}: the weight is negative")

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 1:
            bound = self.bound(*rows)
            if not bound:
                raise Flaw("rows 0 and 1 give an L that is not negative")
            if bound < self.min_bound:
                raise Flaw(f"rows 0 and 1 give b = {decimal(bound, 12)}, which is below min_bound")
        elif step == 2:
            self.verify_repair(rows[0], self.bound(*earlier[0]))
        else:
            pairs = zip(earlier[1][0], moments(rows[0], rows[1]), strict=False)
            for time, (value, (total, scale)) in enumerate(pairs):
                if abs(total * value.q - value.p * scale) * RESOLUTION > scale * value.q:
                    raise Flaw(f"rows 0 and 1: moment {time} is not within 10^-30 of your repair")

    def verify_repair(self, repair: Row, bound: fmpq) -> None:
        """Return only if `repair` is valid after a witness whose b is `bound`."""
        for name, sequence in zip("HK", hausdorff_sequences(repair), strict=True):
            pivot = indefinite_pivot(sequence)
            if pivot is not None:
                raise Flaw(f"row 0: {name} is not positive semidefinite; it fails at pivot {pivot}")
        cost = self.cost(repair)
        if cost > self.ratio * bound:
            raise Flaw(f"row 0 has chi2 = {decimal(cost, 12)}, which is above ratio * b")

    def bound(self, a: Row, b: Row) -> fmpq:
        """The least cost that a witness proves: its b if L < 0, else 0."""
        coefficients = witness_polynomial(a, b).coeffs()
        value = sum((p * y for p, y in zip(coefficients, self.data, strict=False)), ZERO)
        if value >= 0:
            return ZERO
        return value**2 / sum((p * s) ** 2 for p, s in zip(coefficients, self.errors, strict=False))

    def cost(self, repair: Sequence[fmpq]) -> fmpq:
        triples = zip(repair, self.data, self.errors, strict=True)
        return sum((((m - y) / s) ** 2 for m, y, s in triples), ZERO)


def witness_polynomial(a: Row, b: Row) -> fmpq_poly:
    return fmpq_poly(a) ** 2 + _X_TIMES_ONE_MINUS_X * fmpq_poly(b) ** 2
