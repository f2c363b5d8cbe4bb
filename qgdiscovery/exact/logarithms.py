"""Real numbers that involve logarithms, compared with rationals rigorously.

Arb's balls are built from exact rationals and always hold the true value, so a comparison is
either proved or left open. Another thread that changes the precision can only widen a ball.
"""

from collections.abc import Callable
from typing import cast

from flint import acb, arb, ctx, fmpq, fmpq_poly

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import ONE, ZERO

_PRECISIONS = (128, 256, 512, 1024, 2048, 4096)

#: Returns a ball that holds one fixed real number, at flint's current precision.
Ball = Callable[[], arb]


def root_balls(polynomial: fmpq_poly) -> list[tuple[arb, int]]:
    """A ball and a multiplicity for each distinct root of a polynomial whose roots are all real."""
    # flint's type stubs leave out the multiplicities.
    roots = cast(list[tuple[acb, int]], polynomial.numer().complex_roots())
    return [(root.real, multiplicity) for root, multiplicity in roots]


class LogSum:
    """rational + log(argument) + the sum of weight x ball over `others`, with argument > 0."""

    def __init__(
        self,
        rational: fmpq = ZERO,
        argument: fmpq = ONE,
        others: tuple[tuple[int, Ball], ...] = (),
    ) -> None:
        self.rational = rational
        self.argument = argument
        self.others = others
        self._balls: dict[int, arb] = {}

    def __add__(self, other: "LogSum") -> "LogSum":
        return LogSum(
            self.rational + other.rational,
            self.argument * other.argument,
            self.others + other.others,
        )

    def __mul__(self, factor: int) -> "LogSum":
        others = tuple((factor * weight, ball) for weight, ball in self.others)
        return LogSum(factor * self.rational, self.argument**factor, others)

    def __sub__(self, other: "LogSum") -> "LogSum":
        return self + other * -1

    def provably_equals(self, other: "LogSum") -> bool:
        """Whether both have the form R + log P, and are equal. Overlapping balls prove nothing.

        The logarithm of a rational other than 1 is irrational, so R and P must both agree.
        """
        if self.others or other.others:
            return False
        return self.rational == other.rational and self.argument == other.argument

    def compare(self, bound: fmpq) -> int:
        """-1, 0 or 1, as this is below, at or above `bound`. Raises Flaw if that stays open."""
        if not self.others and self.argument == 1:
            return (self.rational > bound) - (self.rational < bound)
        for bits in _PRECISIONS:
            with ctx.workprec(bits):
                difference = self._ball(bits) - bound
            if difference > 0:
                return 1
            if difference < 0:
                return -1
        raise Flaw(f"a comparison is unresolved at {_PRECISIONS[-1]:,} bits; move the end point")

    def lies_in(self, lo: fmpq, hi: fmpq) -> bool:
        return self.compare(lo) >= 0 and self.compare(hi) <= 0

    def _ball(self, bits: int) -> arb:
        if bits not in self._balls:
            total = arb(self.argument).log() + self.rational
            for weight, ball in self.others:
                total += weight * ball()
            self._balls[bits] = total
        return self._balls[bits]
