"""The generalised entropy of one island end point in JT gravity with a flat bath.

Entropies are in units of c/6. Each model has the form area(x) + log(matter(x)), with rational
functions of the end point's position x, and has one stationary point, which is its minimum.
"""

from functools import cached_property
from typing import TypeVar

from flint import arb, ctx, fmpq, fmpq_poly

from qgdiscovery.exact.logarithms import LogSum, root_balls
from qgdiscovery.exact.numbers import ONE, ZERO

Number = TypeVar("Number", fmpq, arb)

ZERO_TEMPERATURE = "z(a; k, b) = k/a + log((a + b)^2 / a), for a > 0"
THERMAL = "h(x; k, B) = k (x^2 + 1)/(x^2 - 1) + log((B x - 1)^2 / (B (x^2 - 1))), for x > 1"

#: The ranges that a task's parameters may take, so that every answer fits in a certificate.
SCALE_RANGE = (fmpq(1, 100), fmpq(100))
BATH_RANGE = (fmpq(11, 10), fmpq(100))


class EndPoint:
    def __init__(self, edge: fmpq, slope: fmpq_poly) -> None:
        """Positions lie above `edge`. There `slope` has the sign of the entropy's derivative."""
        self.edge = edge
        self._slope = slope
        self._saddles: dict[int, arb] = {}

    def area_and_matter(self, x: Number) -> tuple[Number, Number]:
        raise NotImplementedError

    def entropy_at(self, x: fmpq) -> LogSum:
        return LogSum(*self.area_and_matter(x))

    def saddle_lies_in(self, lo: fmpq, hi: fmpq) -> bool:
        return (lo <= self.edge or self._slope(lo) <= 0) and hi > self.edge and self._slope(hi) >= 0

    @cached_property
    def minimal_polynomial(self) -> fmpq_poly:
        """The monic polynomial of least degree that vanishes at the saddle."""
        # Only the factor with the one root above the edge changes sign from there on.
        factors = self._slope.factor(monic=True)[1]
        return next(factor for factor, _ in factors if factor(self.edge) < 0)

    @cached_property
    def rational_saddle(self) -> fmpq | None:
        return -self.minimal_polynomial[0] if self.minimal_polynomial.degree() == 1 else None

    @cached_property
    def minimum(self) -> LogSum:
        """In closed form where the saddle is rational, so that equalities can be proved."""
        if self.rational_saddle is not None:
            return self.entropy_at(self.rational_saddle)
        return self.entropy_beside_saddle(ZERO)

    def entropy_beside_saddle(self, shift: fmpq) -> LogSum:
        def ball() -> arb:
            area, matter = self.area_and_matter(self._saddle() + shift)
            return area + matter.log()

        return LogSum(others=((1, ball),))

    def _saddle(self) -> arb:
        bits = ctx.prec
        if bits not in self._saddles:
            # In both models every root is real, and the saddle is the largest. The balls that
            # flint returns are disjoint, so their midpoints are in the order of the roots.
            roots = root_balls(self.minimal_polynomial)
            self._saddles[bits] = max((root for root, _ in roots), key=arb.mid)
        return self._saddles[bits]


class ColdEndPoint(EndPoint):
    """Zero temperature, for k > 0 and b > 0."""

    def __init__(self, k: fmpq, b: fmpq) -> None:
        super().__init__(ZERO, fmpq_poly([-k * b, -k - b, 1]))
        self._k, self._b = k, b

    def area_and_matter(self, x: Number) -> tuple[Number, Number]:
        return self._k / x, (x + self._b) ** 2 / x


class ThermalEndPoint(EndPoint):
    """Finite temperature, for k > 0 and bath > 1."""

    def __init__(self, k: fmpq, bath: fmpq) -> None:
        super().__init__(ONE, fmpq_poly([bath, 2 * k - 1, -bath * (1 + 2 * k), 1]))
        self._k, self._bath = k, bath

    def area_and_matter(self, x: Number) -> tuple[Number, Number]:
        excess = x * x - 1
        return self._k * (excess + 2) / excess, (self._bath * x - 1) ** 2 / (self._bath * excess)


def entropy_without_island(y: fmpq) -> LogSum:
    """2 log cosh(2 pi t / beta), where y = exp(2 pi t / beta) > 0."""
    return LogSum(argument=((y + 1 / y) / 2) ** 2)
